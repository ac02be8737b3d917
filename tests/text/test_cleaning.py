import subprocess
import sys
from random import Random
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbur.text import clean, fold, lower, mask
from kalbur.text.batches import matches
from kalbur.text.masking.by_shape import find_by_shape, pieces_of
from kalbur.text.masking.numbers import _RUN, NUMBER_HINT
from kalbur.text.masking.scan import WordLists, scans_of
from kalbur.text.repair import _is_suspect, _mend_characters, _normalize, _repair_once, repair

SENTENCE = "Şoför İĞNE ÇÖPÜ için ışığı söndürdü"
PIECES = [
    "<", ">", "b", "<b>", "&", "amp;", "lt;", "#64;", "Ã", "§", "Ä", "±", "ý", "\u0307", "i", "\u200d", "👍", "\ufe0f",
    "\ud83d", "\ude00", "\r", " ", "\xa0", "0555", "000", "00", "a@b", ".com", "tel ", "\x00", "(at)", "TR33", "%20",
]  # fmt: skip
messy = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)


def cleaned_plainly(text):
    text = repair(text)
    while (masked := mask(text)) != text:
        text = repair(masked)
    return text


def test_turkish_casing_and_folding():
    assert lower("İADE IŞIK I\u0307yi") == "iade ışık iyi"
    assert lower("İADE".lower()) == "iade"
    assert fold("Çğıöşü İĞÖŞÜ hâlâ millî") == "Cgiosu IGOSU hala milli"
    assert fold(normalize("NFD", SENTENCE)) == "Sofor IGNE COPU icin isigi sondurdu"


@pytest.mark.parametrize(
    ("damaged", "expected"),
    [
        ("Ã§ok kÃ¶tÃ¼ bir Ã¼rÃ¼n", "çok kötü bir ürün"),
        ("ürün kýrýk geldi, deðiþim istiyorum", "ürün kırık geldi, değişim istiyorum"),
        ("doğru ama kÄ±rÄ±k", "doğru ama kırık"),
        (SENTENCE.encode().decode("latin-1"), SENTENCE),
        (SENTENCE.encode().decode("latin-1").encode().decode("latin-1"), SENTENCE),
        (SENTENCE.encode("cp1254").decode("latin-1"), SENTENCE),
        ("güzel 😀 Van’dan".encode().decode("cp1254"), "güzel 😀 Van’dan"),
        (normalize("NFD", SENTENCE), SENTENCE),
        ("&Ccedil;ok g&uuml;zel<br />teşekkürler", "Çok güzel\nteşekkürler"),
        ("&amp;amp;lt;3 &#351;u &#x131;", "<3 şu ı"),
        ("<style>p {x: 1}</style><!-- not --><span class='a'>iyi</span>", "  iyi"),
        ("tamam\ud800", "tamam"),
        ("\ud83d\ude00", "😀"),
        ("\ufeffgü\u200bzel\xad\x00\u200d\u202e", "güzel"),
        ("\u200b", ""),
        ("a\r\nb\xa0c", "a\nb c"),
    ],
)
def test_repair(damaged, expected):
    assert clean([damaged]) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "", "   ", "NA", ":)", "<3", "3<5 ve 7>2", "a<b ve c>d", "<şaka>", "AT&T", "https://example.com/?a=1&copy=2",
        "👨‍👩‍👧 ❤️ 👍🏽 🏳️‍🌈 👩🏽‍💻 1️⃣",
        "🏴\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f", "iki\nsatır\tsekme",
        "“HÂLÂ” hâlâ…” GÜÇ”", "Þórður café", "49,90 TL",
    ],
)  # fmt: skip
def test_readable_text_is_left_alone(text):
    assert clean([text]) == [text]


@given(st.lists(messy, max_size=4))
def test_cleaning_is_idempotent_and_blind_to_the_batch(texts):
    cleaned = clean(texts)
    assert clean(cleaned) == cleaned
    assert [clean([text])[0] for text in texts] == cleaned


@given(messy)
def test_the_batch_filter_skips_no_row_that_needs_work(text):
    [cleaned] = clean([text])
    assert mask(cleaned) == repair(cleaned) == cleaned
    assert cleaned.encode().decode() == normalize("NFC", cleaned)


@given(
    messy | st.lists(st.sampled_from([*PIECES, "0555 000 00 00", "٠٥٥٥", "ş", ":", "%3A", "-", "kisi"])).map("".join)
)
def test_a_batch_is_cleaned_as_each_text_would_be_without_hints(text):
    assert clean([text]) == [cleaned_plainly(text)]


def test_a_long_text_is_cleaned_as_if_it_were_not_cut(monkeypatch):
    plain = ["aradım", "numaram", "telefon", "sipariş", "numaralı", "hattım", "kimlik", "gönderildi", "nokta", "com"]
    personal = ["2120000000", "5550000000", "12345678901", "000 00 01", "kişinin @ example", "adresim at gmail"]
    random = Random(0)
    texts = [" ".join(random.choices(plain * 30 + personal * 4 + PIECES, k=3_000)) for _ in range(5)]
    assert min(len(list(pieces_of(text))) for text in texts) > 20
    cleaned = clean(texts)
    monkeypatch.setattr("kalbur.text.masking.by_shape._PIECE_LENGTH", 10**6)
    monkeypatch.setattr("kalbur.text.repair._near_odd_characters", lambda step, text: step(text))
    assert cleaned == list(map(cleaned_plainly, texts))


def test_a_piece_with_no_mask_needs_no_second_reading(monkeypatch):
    plain = ["aradım", "numaram", "telefon", "sipariş no", "numaralı", "hattım", "kimlik", "gönderildi"]
    personal = ["5550000000", "12345678901", "000 00 01", "Ahmet Yılmaz", "şifrem 4821", "a@example.com", "daire no 7"]
    random = Random(0)
    texts = [" ".join(random.choices(plain * 15 + personal, k=3_000)) for _ in range(5)]
    cleaned = clean(texts)
    monkeypatch.setattr(
        "kalbur.text.masking.masker.find_by_shape", lambda texts, **_: find_by_shape(texts, again=False)
    )
    assert clean(texts) == cleaned


def test_words_that_share_a_slot_are_told_apart(monkeypatch):
    monkeypatch.setattr("kalbur.text.masking.scan._SLOT_BITS", 2)
    lists = WordLists({"fruit": ["elma", "armut", "erik", "nar"], "trees": ["erik", "mese", "kavak"]})
    [(_, scan)] = scans_of(["a kavak elma zeytin erik nar"])
    listed = lists.look_up(scan.keys)
    assert listed["fruit"].tolist() == [2, 4, 5]
    assert listed["trees"].tolist() == [1, 4]


def test_what_the_hint_of_repair_passes_needs_no_repair():
    safe = [letter for letter in map(chr, range(0x20000)) if not _is_suspect(letter)]
    marks = [letter for letter in safe if letter < "\u2600" and not (letter.isascii() and letter.isalnum())]
    texts = safe + [
        f"{first}{second}{last}" for first in "&<âğÇ" for second in marks for last in ["’", "–", "b>", "lt;"]
    ]
    passed = [text for text in texts if not _is_suspect(text)]
    assert [text for text in passed if _repair_once(_mend_characters(_normalize(text))) != text] == []


def test_the_hint_of_numbers_knows_the_digits_of_every_script():
    runs = [digit * 7 for digit in map(chr, range(0x20000)) if digit.isdecimal()]
    assert matches(runs, NUMBER_HINT).all()
    assert all(map(_RUN.fullmatch, runs))


@given(st.lists(st.sampled_from([*PIECES, "â", "ğ", "Â", "i\u0307", "\xa0", "‘", "ş"]), max_size=8).map("".join))
def test_the_short_cut_of_repair_changes_no_result(text):
    assert clean([text]) == [cleaned_plainly(text)]


def test_deep_nesting_ends():
    [cleaned] = clean(["<" * 5000 + "b>" * 5000 + " iyi"])
    assert cleaned.endswith(" iyi")
    assert "<" not in cleaned


def test_import_loads_nothing_heavy():
    code = "import sys, kalbur.text; print({'pyarrow', 'numpy', 'scipy', 'simplemma', 'ftfy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
