import re

import phonenumbers
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kalbur.text import clean, mask, mask_identifiers
from kalbur.text.batches import matches
from kalbur.text.masking.by_shape import SHAPES

IBAN = "TR33 0006 1005 1978 6457 8413 26"
PERSONAL = {
    "[TCKN]": ["10000000146", "100 000 001 46", "100.000.001.46", "1 0 0 0 0 0 0 0 1 4 6", "１００００００0146",
               "100******46"],
    "[TELEFON]": [
        "05550000000", "5550000000", "0555 000 00 00", "0 (555) 000 00 00", "(0555) 000-00-00", "0555.000.00.00",
        "+90 555 000 00 00", "+905550000000", "0090 555 000 0000", "+90 (0) 555 000 00 00", "(+90) 555 000 00 00",
        "90 555 000 00 00", "555 000 00 00", "(555) 000 0000", "0555\xa0000\xa000\xa000", "0555 – 000 – 00 – 00",
        "0555/000 00 00", "0555,000,00,00", "0555\u200b000\u200b0000", "0555 000\n00 00", "0212 000 00 00",
        "212 000 00 00", "0 5 5 5 0 0 0 0 0 0 0", "55 50 00 00 00", "+49 170 0000000", "0049 170 0000000",
        "+1 (202) 555-0100", "٠٥٥٥٠٠٠٠٠٠٠", "0555000000005550000001",
        "0370 000 00 00", "0380 000 00 00", "0574 000 00 00", "5740000000", "004915100000000", "0555*****00",
        "555 *** ** 00",
    ],
    "[IBAN]": [
        IBAN, IBAN.lower(), IBAN.replace(" ", ""), IBAN.replace(" ", "-"), IBAN.replace("TR", "TR "), IBAN[2:],
        IBAN[:-1] + "7", IBAN[:-1], "DE89 3704 0044 0532 0130 00", "gb82west12345698765432",
        "TR33 0006 1005 1978 6457 84** **", "TR33********************26",
    ],
    "[KART]": [
        "4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "4111.1111.1111.1111", "3782 822463 10005",
        "4111 - 1111 - 1111 - 1111", "4111 1111 1111 9", "6212 0000 0000 0000 19", "4111 11** **** 1111",
        "411111******1111", "**** **** **** 1111", "4111-XXXX-XXXX-1111", "4111 xxxx xxxx xxxx", "5555••••••••4444",
    ],
    "[EPOSTA]": [
        "kisi@example.com", "ad.soyad+x@posta.example.com.tr", "KİŞİ@EXAMPLE.COM", "kisi%40example.com",
        "kisi (at) example.com", "kisi[at]example nokta com", "kisi @ example.com", "kisi @gmail.com", "kisi@gmail",
        "kisi@hotmail,com", "kisi at gmail.com", "o'kisi@example.com", "kisi＠example.com",
        "ad.soyad @example.net", "kisi@@gmail.com", "k*****i@example.com",
    ],
}  # fmt: skip
CASES = [(written, expected) for expected, forms in PERSONAL.items() for written in forms]


@pytest.mark.parametrize(("written", "expected"), CASES)
def test_personal_data_is_masked_however_it_is_spaced(written, expected):
    assert mask(f"bilgi: {written}, yazın") == f"bilgi: {expected}, yazın"
    assert clean([written]) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("numaram05550000000dır", "numaram[TELEFON]dır"),
        ("0555 000 00 00'dan aradım", "[TELEFON]'dan aradım"),
        ("TC10000000146", "TC[TCKN]"),
        ("ibanımtr330006100519786457841326ya", "ibanım[IBAN]ya"),
        ("kisi@example.com'a yazdım.", "[EPOSTA]'a yazdım."),
        ("(0555 000 00 00)", "([TELEFON])"),
        ("0555 000 00 00 0555 000 00 01", "[TELEFON] [TELEFON]"),
        ("10000000146 05550000000", "[TCKN] [TELEFON]"),
        ("10000000146,5550000000", "[TCKN],[TELEFON]"),
        ("tel 0555 000 00 00 3 gündür kapalı", "tel [TELEFON] 3 gündür kapalı"),
        ("+90 555 000 00 00 3 gündür", "[TELEFON] 3 gündür"),
        ("12.03.2024 0555 000 00 00", "12.03.2024 [TELEFON]"),
        ("555 000 00 00 TL yükledim", "[TELEFON] TL yükledim"),
        ("4111 1111 1111 1111 12/27", "[KART] [SKT]"),
        (f"{IBAN} 250 TL", "[IBAN] 250 TL"),
        ("https://wa.me/905550000000?text=a", "https://wa.me/[TELEFON]?text=a"),
        ("https://example.com/?t=%2B90%20555%20000%2000%2000", "https://example.com/?t=[TELEFON]"),
        ("https://example.com/?e=kisi%40example.com&x=1", "https://example.com/?e=[EPOSTA]&x=1"),
        ("mailto:kisi@example.com?subject=a", "mailto:[EPOSTA]?subject=a"),
        ("0555 000 00 00-kisi@example.com", "[TELEFON]"),
        ("kisi @example.com yazın", "[EPOSTA] yazın"),
        ("Ad <kisi@example.com>", "Ad <[EPOSTA]>"),
        ("T.C. Kimlik No: 12345678901", "T.C. Kimlik No: [TCKN]"),
        ("12345678901 TC kimlik numaralı", "[TCKN] TC kimlik numaralı"),
        ("TELEFON NUMARAM: 000 00 01", "TELEFON NUMARAM: [TELEFON]"),
        ("2120000000 numaralı hattım", "[TELEFON] numaralı hattım"),
        ("kart no 4111 1111 1111 1112", "kart no [KART]"),
        ("0555 000 00 0 yazmışım", "[TELEFON] yazmışım"),
        ("Sipariş: 5550000000 numaralı telefonumdan verdim", "Sipariş: [TELEFON] numaralı telefonumdan verdim"),
        ("tel 555 000 0000 TL yükledim", "tel [TELEFON] TL yükledim"),
        ("Tel: 0555, 000, 00, 00", "Tel: [TELEFON]"),
        ("TC 100, 000, 001, 46", "TC [TCKN]"),
        ("kart no: 4111, 1111, 1111, 1111", "kart no: [KART]"),
        ("0555,000 00 00", "[TELEFON]"),
        ("numaram 2120000000", "numaram [TELEFON]"),
        ("Tel (iş): 2120000000", "Tel (iş): [TELEFON]"),
        ("3120000000 nolu sabit hat", "[TELEFON] nolu sabit hat"),
        ("0555      000   -   00 00", "[TELEFON]"),
        ("kart numaram 4111 1111 1111 1112 12/26", "kart numaram [KART] [SKT]"),
    ],
)
def test_masking_in_context(text, expected):
    assert mask(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1.299,90 TL", "5.321.234.567 TL", "10.000.000.146 TL", "telefon 1.250.000 oldu", "500-750-1000 TL",
        "500, 250, 1000", "12.03.2024 14:30", "02.12.2024 123 kişi", "01.01.2024 - 31.12.2024", "2024-05-03 12:00:00",
        "05.03.2024 10.45", "sipariş 12345678901", "sipariş no: 5321234567", "takip kodu 4111111111111112",
        "barkod 8690000000012", "dosya 2120000000", "GSM 900/1800/2100", "192.168.1.100", "444 0 532",
        "telefonla arayıp 58750000 numaralı başvuruyu sordum", "selam @kullanici.Bugün",
        "3 adet @ 5 TL", "2023 2024 2025", "22.45 - 14.00 - 11.00 - 14.30",
        "00.30 - 19.00 - 19.45 - 00.15", "1.593 - 9.609 - 2.564",

        "telefon 1500-2000 arası", "telefonu 2023-2024 yılında", "irtibat 09.00-18.00",
        "ilgili 1000210, 2000000 ve 3000000",
        "***** 10 numara *****", "**2024 1500 TL**", "sipariş no 202*****868", "selam @kullanici.net yok",
    ],
)  # fmt: skip
def test_prices_dates_and_order_numbers_survive(text):
    assert mask(text) == text


def test_data_hidden_by_damage_is_masked_once_repaired():
    hidden = ["kisi&#64;example.com", "0555&nbsp;000&nbsp;00&nbsp;00", "0555<b>000</b>0000", "1000\ud8000000146"]
    assert clean(hidden) == ["[EPOSTA]", "[TELEFON]", "[TELEFON]", "[TCKN]"]


def test_tags_do_not_glue_two_numbers_together():
    glued = ["<span>10000000146</span><span>5550000000</span>", "<b>05550000000</b>12.03.2024"]
    assert clean(glued) == ["[TCKN] [TELEFON]", "[TELEFON] 12.03.2024"]


@st.composite
def spaced_numbers(draw):
    head = draw(st.text("0123456789", min_size=8, max_size=8))
    d = [1, *map(int, head)]
    d.append((7 * sum(d[::2]) - sum(d[1::2])) % 10)
    identity = "".join(map(str, [*d, sum(d) % 10]))
    digits = draw(st.sampled_from([identity, f"053{head}", f"9054{head}"]))
    cuts = sorted(draw(st.sets(st.integers(1, len(digits) - 1), max_size=5)))
    groups = [digits[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return draw(st.sampled_from([" ", "\xa0", "-", ".", " - "])).join(groups)


@given(st.lists(spaced_numbers(), min_size=1, max_size=3), st.sampled_from([" ", ", ", "/", "\n", " ve "]))
def test_no_digit_of_neighbouring_numbers_is_left(numbers, between):
    assert not re.search(r"\d", mask(f"bana{between.join(numbers)}dan"))


@given(st.lists(st.sampled_from([written for written, _ in CASES] + [" ", "tel ", "1", "@", "+", "."])).map("".join))
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


def test_words_that_pass_the_check_of_an_iban_stay():
    text = "12.03.2024 günü 1234567 kişi Müzesi 1922de Alaeddin Camide kurulmuş"
    assert mask_identifiers(text) == text


FRAGMENTS = ["0555", "00", "34", " ABC ", "123", "**", "*", "xx", ") ", " ", "-", "kisi", "@", "(at)", "gmail", ".net"]


@given(st.lists(st.sampled_from(FRAGMENTS + [written for written, _ in CASES]), max_size=8).map("".join))
@example("(0555) *** ** **")
def test_each_hint_picks_all_that_its_finder_finds(text):
    assert [hint for hint, find in SHAPES.items() if list(find(text)) and not matches([text], hint)[0]] == []


def test_every_range_in_use_is_masked():
    numbers = [f"0{prefix}1234567" for prefix in range(200, 900)]
    in_use = [number for number in numbers if phonenumbers.is_valid_number(phonenumbers.parse(number, "TR"))]
    assert len(in_use) > 100
    assert set(clean(in_use)) == {"[TELEFON]"}
