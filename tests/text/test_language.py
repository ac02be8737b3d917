from kalbur.text import Preparation


def test_english_is_not_understood_for_one_known_word():
    preparation = Preparation.fit("folded", ["İnternet çok yavaş"])
    assert preparation.understands(["internet yok", "the internet is slow", "xq"]).tolist() == [True, False, False]
