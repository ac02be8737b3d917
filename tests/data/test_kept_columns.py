"""How a kept column is masked, and whether two texts are one row's."""

import pytest

from kalbur.data.kept_columns import CLEAR, PROSE, decide
from kalbur.data.similar_texts import Likeness

PHONES = [f"0532 000 00 0{number}" for number in range(6)]
BARE_PHONES = [f"532000000{number}" for number in range(6)]
IDENTITIES = ["10000000146", "10000000214", "10000000382", "10000000450", "10000000528"]
NAMES = ["Ayşe Örnekoğlu", "MEHMET YILMAZ", "zeynep kaya"]


@pytest.mark.parametrize(
    ("name", "values", "decision"),
    [
        ("konu", ["İade", "Kartımdan para çekildi"], PROSE),
        ("subject", ["12"], PROSE),
        ("x", ["acil"], PROSE),
        ("adres", ["Örnek Mah. Deneme Sok. No:12"], PROSE),
        ("durum", ["açık", "müşteri 0532 000 00 00 numarasından arandı"], PROSE),
        ("siparis_notu", ["kapıya bırakın"], PROSE),
        ("x", ["A1", "B2", "0532 000 00 00"], PROSE),
        ("x", PHONES, "[TELEFON]"),
        ("Cep Telefonu", ["2120000", "yok", "(212) 000 00 00"], "[TELEFON]"),
        ("abone_no", PHONES, "[TELEFON]"),
        ("x", ["a@ornek.net", "b@ornek.net"], "[EPOSTA]"),
        ("musteri_no", IDENTITIES, "[TCKN]"),
        ("TCKimlikNo", ["12345678901"], "[TCKN]"),
        ("kart_no", ["4111 11** **** 1111"], "[KART]"),
        ("hesap", ["TR33 0006 1005 1978 6457 8413 26"], "[IBAN]"),
        ("Adı Soyadı", ["Xyz Qwe"], "[AD]"),
        ("customerName", ["John Smith"], "[AD]"),
        ("musteri", NAMES, "[AD]"),
        ("x", NAMES, "[AD]"),
        ("siparis_no", BARE_PHONES, CLEAR),
        ("musteri_no", ["10000000146", "10000000147", "10000000148"], CLEAR),
        ("customer_id", ["C-1", "4111111111111111"], CLEAR),
        ("sikayet_no", ["2026/114"], CLEAR),
        ("x", [f"SIP-004{number}" for number in range(5)], CLEAR),
        *[
            (name, BARE_PHONES, "[TELEFON]")
            for name in ("arayan_no", "hat_no", "numara", "caller_id", "contact_number")
        ],
        ("abone_no", [f"(532) 000 00 0{number}" for number in range(5)], "[TELEFON]"),
        *[(name, NAMES, "[AD]") for name in ("sube_muduru", "firma_yetkilisi", "team_lead")],
        *[(name, ["Xyz", "Ayna"], "[AD]") for name in ("hasta_soyadi", "lname", "musteri_adi", "ad")],
        ("plaka", ["34 ABC 123"], "[PLAKA]"),
        ("sms_kodu", ["481516"], "[SIFRE]"),
        *[(name, BARE_PHONES, CLEAR) for name in ("musterino", "customerid", "cif", "tesisat", "mobil_siparis_no")],
        *[(name, ["123456789012"], CLEAR) for name in ("phone_call_id", "kart_islem_no", "vergi_matrahi")],
        ("sifre_durumu", ["Aktif", "Pasif"], CLEAR),
        ("telefon", ["-", "YOK", "0"], None),
        ("tutar", ["1.250,50 TL", "5320000000"], CLEAR),
        ("created_at", ["2026-01-31 10:00"], CLEAR),
        ("dogum_tarihi", ["01.02.1980"], CLEAR),
        ("ilce", ["Fatih", "Eyüp", "Kartal"], CLEAR),
        ("sube_adi", ["Mehmet Akif Ersoy"], CLEAR),
        ("product_name", ["Arçelik Telve"], CLEAR),
        ("telefon_modeli", ["Galaxy S24", "Redmi 12"], CLEAR),
        ("kart_tipi", ["Visa", "Troy"], CLEAR),
    ],
)
def test_a_column_of_text(name, values, decision):
    assert decide(name, values) == decision


@pytest.mark.parametrize(
    ("name", "values", "decision"),
    [
        ("gsm", BARE_PHONES, "[TELEFON]"),
        ("x", IDENTITIES, "[TCKN]"),
        ("order_no", BARE_PHONES, CLEAR),
        ("musteri", [BARE_PHONES[0], "17", "18"], CLEAR),
        ("puan", ["1", "5"], CLEAR),
        ("mobil", ["0", "1"], None),
    ],
)
def test_a_column_of_numbers(name, values, decision):
    assert decide(name, values, is_text=False) == decision


TEXT = "Üç gündür suyumuz akmıyor, çağrı merkezi de açmıyor"


@pytest.mark.parametrize(
    "new",
    [TEXT.upper(), TEXT.encode("ascii", "replace").decode(), f"Su kesintisi\n{TEXT}. Hâlâ bekliyoruz.", TEXT[:25]],
)
def test_an_edited_or_re_encoded_text_is_similar(new):
    assert Likeness([]).are_similar([TEXT], [new]) == [True]


def test_another_text_is_not_similar_even_inside_the_same_form():
    form = "Bu ileti web sitemizdeki başvuru formundan gönderilmiştir. {} Lütfen bu iletiyi yanıtlamayınız."
    stored = [form.format(text) for text in (TEXT, "Kartım çalındı, hemen kapatın", "Film çok uzundu ve sıkıcıydı")]
    assert Likeness(stored).are_similar(stored, [stored[0], stored[2], stored[1]]) == [True, False, False]
