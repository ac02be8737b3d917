import copy
import json
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbur.errors import InputError
from kalbur.text import PREPARATIONS, STOP_WORDS, Preparation, batches, clean, fold
from kalbur.text.chunks import lighten
from kalbur.text.familiar import Beginnings
from kalbur.text.stop_words import KEPT_WORDS

CORPUS = ["Kargo çok hızlı geldi, teşekkürler", "faturamı ödedim ama şebeke yok", "Zıpzıpçı mağazası harika"] * 5
FITTED = {name: Preparation.fit(name, CORPUS) for name in PREPARATIONS}
PIECES = [*"aıiIİşSüo .,!'@/1\n", "çok", "www", ".com", "http://", ":D", "👍", "[TCKN]", "ııı", "gelmedi", "4.5g"]
PIECES += [*':;#*-"…_', "--", "::", "t.co", "bit.ly"]
typed = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


def prepare(name, text):
    return FITTED[name].apply(clean([text]))[0]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("raw", "ÇOOOK  iyi\n5", "ÇOOOK  iyi\n5"),
        ("light", " Çoook \n iyi!!!!! ", "Çok iyi!!!"),
        ("light", "@ali bak: https://example.com/a, example.com.tr", "[KISI] bak: [LINK], [LINK]"),
        ("light", "1.299,90 TL, 12.03.2024 100TL", "[SAYI] TL, [SAYI] [SAYI]TL"),
        ("light", "<3 :) :D 👍🏽 10/10 4.5G A101 saat dikkat", "<3 :) :D 👍🏽 10/10 4.5G A101 saat dikkat"),
        ("folded", "İADE Işık 0555 000 00 00'dan 3 gün", "iade isik _telefon_ 'dan _sayi_ gun"),
        ("folded", "https://example.com/a", "_link_"),
        ("restored", "cok kotu, hic begenmedim", "çok kötü, hiç beğenmedim"),
        ("restored", "süüüppeeerr, bayıldm", "süper, bayıldım"),
        ("restored", "ÜRÜN KIRIK GELDİ. İADE 50 TL", "Ürün kırık geldi. İade [SAYI] TL"),
        ("restored", "URUN KIRIK, ISTANBUL'DAN GELMEDI", "Ürün kırık, İstanbul'dan gelmedi"),
        ("restored", "bu ÇOK iyi bir ADSL :D", "bu çok iyi bir ADSL :D"),
        ("restored", "Slm, bi daha almicam gelmiyo", "Selam, bir daha almayacağım gelmiyor"),
        ("restored", "zipzipci zipzipcinin", "zıpzıpçı zıpzıpçının"),
        ("restored", "fatruamı teşekürler hrika", "faturamı teşekkürler harika"),
        ("restored", "su akmıyor, full şarj", "su akmıyor, full şarj"),
        ("full", "cok kotu, hic begenmedim", "çok kötü hiç beğen_değil"),
        ("full", "Bu ürünleri ve kargoyu beğendim! 👍 :)", "ürün kargo beğen ! 👍 :)"),
        ("full", "ANKARA'DAKİ 0555 000 00 00'dan ARADI", "ankara _telefon_ ara"),
        ("full", "ama güzel değilmiş", "ama güzel değil"),
    ],
)
def test_examples(name, text, expected):
    assert prepare(name, text) == expected


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("beğendim", "beğenmedim"), ("beğendim", "beğenmdim"), ("geliyor", "gelmiyor"), ("çalışır", "çalışmaz"),
        ("alın", "almayın"), ("al", "alma"), ("öderim", "ödemem"), ("gidebildim", "gidemedim"), ("olan", "olmayan"),
        ("gelebilir", "gelmeyebilir"), ("sorunlu", "sorunsuz"), ("çekiyo", "çekmiyo"), ("alıcam", "almıcam"),
        ("yapılması", "yapılmaması"), ("okuyor", "okuyamıyor"),
    ],
)  # fmt: skip
def test_opposites_never_become_one_feature(positive, negative):
    assert prepare("full", positive) != prepare("full", negative)


def test_forms_share_a_feature_and_nouns_are_not_negations():
    assert prepare("full", "gelmedi gelmiyor gelmez gelemedim") == "gel_değil gel_değil gel_değil gel_değil"
    assert prepare("full", "gelmesi gelmeye sinemadan uygulamadan") == "gel gel sinema uygulama"


@given(typed)
def test_folded_is_the_same_however_the_letters_are_typed(text):
    variants = [text.replace("i", "İ").upper(), fold(text).upper(), fold(text), normalize("NFD", text)]
    assert {prepare("folded", variant) for variant in variants} == {prepare("folded", text)}


@given(typed)
def test_the_fast_path_of_light_skips_no_chunk_that_needs_work(text):
    assert FITTED["light"].apply([text]) == [" ".join(map(lighten, text.split()))]


@pytest.mark.parametrize("name", PREPARATIONS)
@given(texts=st.lists(typed | st.text(max_size=10), max_size=4).map(clean))
def test_a_row_does_not_depend_on_its_batch(name, texts):
    fresh = copy.deepcopy(FITTED[name])
    assert FITTED[name].apply(texts) == [fresh.apply([text])[0] for text in texts]


@pytest.mark.parametrize("name", PREPARATIONS)
@settings(max_examples=20)
@given(texts=st.lists(typed | st.sampled_from(["ÇOK KÖTÜ. BU NE", " slm  bidaha "]), max_size=4).map(clean))
def test_each_chunk_keeps_its_place(name, texts):
    rows = FITTED[name].by_chunk(texts).lists()
    assert [len(row) for row in rows] == [len(text.split()) for text in texts]
    assert [" ".join(row).split() for row in rows] == [text.split() for text in FITTED[name].apply(texts)]


def test_a_text_is_known_by_how_its_words_begin():
    preparation = Preparation.fit("folded", ["Şebeke yok 👍 @kargo https://example.com [TELEFON]"])
    known = ["SEBEKESİZ", "xq şebekem, xq", "yok!", "👍"]
    unknown = ["", "yoksa", "şeb", "🙄", "kargo", "@şebeke", "https://example.com/yok", "[TELEFON]", "telefon"]
    assert preparation.knows(known + unknown).tolist() == [True] * len(known) + [False] * len(unknown)


@given(st.lists(typed | st.sampled_from(["kargo", "cok ", " ama, ", "yoksa ", "kargoya "]), max_size=4).map("".join))
def test_the_fast_path_of_knowing_passes_no_unknown_text(text):
    beginnings = Beginnings.learn(CORPUS)
    assert beginnings.found_in([text])[0] == bool({*Beginnings.learn([text]).listed} & {*beginnings.listed})


def inquiries():
    topics = {"su": "musluk", "yol": "asfalt"}
    extras = ["bozuk", "eski", "kirli", "kötü", "berbat"]
    rows = [
        (f"Merhaba {word} çok {extra} olmuyor {'ve' if label == 'su' else 'veya'} bu {extra} saygılarımla", label)
        for label, word in topics.items()
        for extra in extras * 4
    ]
    return [text for text, _ in rows], [label for _, label in rows]


def test_greetings_are_found_and_words_that_predict_a_label_stay():
    preparation = Preparation.fit("full", *inquiries())
    assert set(preparation.stop_words) == (STOP_WORDS | {"merhaba", "saygılarımla"}) - {"ve", "veya"}
    assert preparation.apply(["Merhabalar, bu musluk çok akmıyor. Saygılarımla"]) == ["musluk çok ak_değil"]


def test_an_edited_list_replaces_the_others():
    preparation = Preparation.fit("full", *inquiries(), stop_words=["MUSLUK"])
    assert preparation.stop_words == ["musluk"]
    assert preparation.apply(["merhaba bu musluklar"]) == ["merhaba bu"]
    assert Preparation.fit("light", CORPUS, stop_words=["bu"]).stop_words == []


def test_the_standard_list_has_no_negator_or_intensifier():
    assert {"değil", "yok", "hiç", "çok", "en", "ama"} <= KEPT_WORDS
    assert not STOP_WORDS & KEPT_WORDS


def test_unlabelled_text_teaches_spelling():
    assert Preparation.fit("restored", [], unlabelled=["şıpşıpçı"]).apply(["sipsipci"]) == ["şıpşıpçı"]


@pytest.mark.parametrize("name", PREPARATIONS)
def test_a_saved_preparation_behaves_the_same(name, tmp_path):
    texts = ["zipzipci cok hrika ve 5 KERE gelmedi", ""]
    FITTED[name].save(tmp_path / "model")
    loaded = Preparation.load(tmp_path / "model")
    assert (loaded.name, loaded.stop_words) == (name, FITTED[name].stop_words)
    assert loaded.apply(texts) == FITTED[name].apply(texts)
    assert loaded.knows(texts).tolist() == [True, False]


def test_another_dictionary_is_reported(tmp_path):
    state = {"name": "full", "counts": {}, "stop_words": [], "beginnings": [], "dictionary": "simplemma 0.1"}
    (tmp_path / "preparation.json").write_text(json.dumps(state))
    with pytest.warns(UserWarning, match=r"simplemma 0\.1"):
        Preparation.load(tmp_path)


def test_errors_name_the_fix(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'light'"):
        Preparation.fit("ligt", [])
    with pytest.raises(InputError, match="train again"):
        Preparation.load(tmp_path)


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(batches, "_MAX_WORDS", 2)
    memo = batches.Memo(str.upper)
    assert list(batches.split(["a b c", "d " + "e" * 99]).rewritten(memo)) == ["A B C", "D " + "E" * 99]
    assert len(memo) <= 2
