import copy
import random
from string import ascii_lowercase

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbur.text import Preparation, clean, fold, trigrams
from kalbur.text.batches import to_arrow
from kalbur.text.languages import languages
from tests.made_up import reviews

TURKISH = [
    "İnternet çok yavaş, modem sürekli kopuyor",
    "Kargo gelmedi ve paket kayıp, iade istiyorum",
    "Bu film bir harika, herkese tavsiye ederim",
    "Turkcell faturam yine yüksek geldi",
    "Kadıköy Yeni Mahalle sokak lambası yanmıyor",
    "Merhaba, telefon şarj olmuyor 👍",
    "as dolap test",
]
ENGLISH = [
    "I was told that my order would be with you today, but it has not come",
    "This is the worst service, and we have no internet",
    "Please can they look at your bill for me, what is it of",
]
DESK = Preparation.fit("folded", TURKISH)
PIECES = [
    *"aıİ ,.!'@#1\n\u0307",
    "çok ",
    "COK",
    "bir",
    " kargo",
    "GELMEDİ ",
    "the ",
    "asdf",
    "[AD]",
    "www.",
    "мой",
    "👍",
]
typed = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        "the internet is slow",
        "MY TURKCELL MODEM KEEPS DROPPING",
        "Merhaba, I live in Kadıköy Yeni Mahalle and the street lights are out",
        "Mein Paket ist nicht angekommen",
        "Ce film est vraiment mauvais",
        "El internet va muy lento",
        "Turkcell не работает",
        "لا يعمل internet منذ يومين",
        "asdasd as sdfsdf",
        "test şlkşlk jkljkl",
        "uieaüi test tkmlkm",
        "xqzvw test bpwqk",
        "Lorem ipsum test dolor sit amet",
    ],
)
def test_foreign_text_and_gibberish_are_marked_though_a_word_is_known(text):
    assert DESK.knows([text])[0]
    assert not DESK.understands([text])[0]


@pytest.mark.parametrize(
    "text",
    [
        "kargom nerde",
        "slm kargo glmedi yaa",
        "çoooook yavaşşş",
        "iphone 15 pro max şarj olmuyo",
        "update sonrası telefon açılmıyor",
        "The Godfather kadar iyi bir film değil",
        "@the_best_shop #worstserviceever kargo",
        "[AD] [TELEFON] [EPOSTA] iade",
        "iade https://example.com/where/is/my/order",
        "Turkcell'den bıktım asdfgh",
        "internet",
        "👍",
    ],
)
def test_turkish_passes_however_it_is_typed(text):
    capitals = text.replace("i", "İ").upper() if "https" not in text else text
    assert DESK.understands([text, fold(text), fold(text).upper(), capitals]).all()


def test_a_tiny_corpus_marks_no_turkish_that_it_knows():
    preparation = Preparation.fit("folded", reviews(70).text.tolist())
    texts = [
        "Dün ısmarladığım çanta yırtılmış vaziyette elime ulaştı",
        "kablonun ucundaki lehim kopmus",
        "this telefon is bad",
    ]
    assert preparation.understands(texts).tolist() == [True, True, False]


@pytest.mark.parametrize("corpus", [ENGLISH, ENGLISH + TURKISH * 5, ["great product", "terrible service", "slow"]])
def test_a_corpus_with_english_rows_accepts_english_alone(corpus):
    preparation = Preparation.fit("folded", corpus)
    texts = ["the service here was rather disappointing", "Der Service ist sehr schlecht", "service sdfsdf jkljkl"]
    assert preparation.knows(texts).all()
    assert preparation.understands(texts).tolist() == [True, False, False]


def test_a_corpus_with_rows_in_another_script_accepts_it():
    preparation = Preparation.fit("folded", [*TURKISH, "Мой заказ не пришёл", "Верните деньги"])
    assert preparation.understands(["заказ опять задерживается вторую неделю"])[0]


def test_with_no_corpus_all_pass():
    assert Preparation("raw").understands(["where is my order", ""]).all()


def test_a_corpus_that_has_no_turkish_word_knows_none():
    assert not Preparation.fit("folded", ["xq"]).understands(["bu çok güzel bir ürün", " , ,", "a\nb"]).any()


def test_a_saved_preparation_understands_the_same(tmp_path):
    DESK.save(tmp_path)
    assert Preparation.load(tmp_path).understands(["internet yok", "no internet at all"]).tolist() == [True, False]


def test_a_very_long_text_or_word_is_judged():
    letters = "".join(random.Random(0).choices(ascii_lowercase, k=50_000))
    texts = [f"test {letters} {letters[::-1]}", "the internet is slow " * 5000, "Modem Bozuldu " * 5000]
    assert DESK.understands(texts).tolist() == [False, False, True]


@settings(max_examples=50)
@given(st.lists(typed, max_size=4).map(clean))
def test_what_is_understood_is_known_and_does_not_depend_on_its_batch(texts):
    understood = DESK.understands(texts)
    fresh = copy.deepcopy(DESK)
    assert understood.dtype == bool
    assert understood.tolist() == [fresh.understands([text])[0] for text in texts]
    assert DESK.understands(texts * 400).tolist() == understood.tolist() * 400
    assert not (understood & ~DESK.knows(texts)).any()


def test_each_model_gives_the_next_symbol_a_probability_of_one():
    for language in languages().listed:
        symbols = round(len(language.model) ** (1 / 3))
        assert np.exp(language.model).reshape(-1, symbols).sum(axis=1) == pytest.approx(1)


def test_a_word_is_scored_in_two_parts_whatever_is_beside_it():
    model = languages().listed[0].model
    scores = trigrams.Trigrams(to_arrow(["ev", "kargo", "kargolar"])).log_probabilities(model)
    assert scores[0, 1] == scores[0, 2]
    assert scores[1, 0] == 0
    assert scores[:, 2].tolist() == trigrams.Trigrams(to_arrow(["kargolar"])).log_probabilities(model)[:, 0].tolist()


@pytest.mark.parametrize("texts", [[], [""], [" ", "\n"], ["[AD]"], ["123 ?!"]])
def test_a_batch_may_have_no_word(texts):
    assert DESK.understands(texts).tolist() == [False] * len(texts)
