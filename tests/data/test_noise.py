from random import Random

from hypothesis import given
from hypothesis import strategies as st

from kalbur.data.noise import NEIGHBOURS, NOISES, add_noise, typos


def test_the_keyboard_is_turkish_q():
    assert (set(NEIGHBOURS["ş"]), set(NEIGHBOURS["ı"])) == (set("lipğç"), set("uojk"))


def test_noises_that_need_no_chance():
    noisy = [add_noise(["Işık iyi"], name)[0] for name in ("capitals", "without_turkish_letters", "nfd")]
    assert noisy == ["IŞIK İYİ", "Isik iyi", "Is\u0327ık iyi"]


def test_typos_are_seeded_and_come_at_their_rate():
    texts = ["teslimat"] * 1000
    noisy = add_noise(texts, "typos", seed=1)
    assert noisy == add_noise(texts, "typos", seed=1) != add_noise(texts, "typos", seed=2)
    assert 120 < sum(text != "teslimat" for text in noisy) < 180


@given(st.integers())
def test_a_typo_is_one_slip_and_spares_placeholders(seed):
    word, *rest = typos("TESLİMAT [TELEFON] @kullanici 120 😀", Random(seed), rate=1).split()
    assert rest == ["[TELEFON]", "@kullanici", "120", "😀"]
    assert word != "TESLİMAT" and word.isupper() and abs(len(word) - 8) <= 1


@given(st.text(), st.sampled_from(sorted(NOISES)))
def test_noise_keeps_the_number_of_words(text, name):
    assert len(add_noise([text], name)[0].split()) == len(text.split())
