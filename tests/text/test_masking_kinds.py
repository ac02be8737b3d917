"""The kinds that words give away. In a case, {AD:text} is text that must become [AD]; all else must stay."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbur import format_1
from kalbur.text import clean, fold, looks_like_name, lower, mask

MARKED = re.compile(r"\{([A-Z]+):(.*?)\}")
EXAMPLES = [json.loads(line) for line in Path(__file__).with_name("masking.jsonl").read_text("utf-8").splitlines()]
TYPINGS = {
    "as written": str,
    "lower case": lower,
    "capitals": lambda text: text.replace("i", "İ").upper(),
    "ASCII": fold,
}
IN_ANY_CASE = """
şifrem {SIFRE:Deneme123!} ile giremiyorum
internet bankacılığı şifresi: {SIFRE:135790}.
parolamı {SIFRE:a1b2c3d4} olarak değiştirdim
kart şifremi {SIFRE:4821} yaptım ama olmadı
kullanıcı adı ve şifrem: {SIFRE:kutu12x} / {SIFRE:Kedi1234}
TC ve şifrem: {TCKN:10000000146} {SIFRE:482913}
{SIFRE:482913} tek kullanımlık şifrenizdir, kimseyle paylaşmayın
kart: {KART:4111111111111111} tarih: {SKT:12/27} kod: {CVV:123}
kartımın son kullanma tarihi {SKT:Aralık 2027}
sonu {KART:4821} olan kartım
doğum yeri ve tarihi: Ankara {DOGUM:12.03.1985}
doğum yeri/tarihi: Ankara / {DOGUM:12.03.1985}
vergi dairesi/no: Kadıköy / {NUMARA:1234567890}
{NUMARA:1234567} abone nolu hattım
ben {AD:Ayşe Kaya} mahallemizde çöpler alınmıyor
komşum {AD:Hasan Çelik} sokağa çöp atıyor
{AD:Hasan Çelik} caddeye moloz döktü
Eyüp Sultan'da su yok, Gazi Osman Paşa'da var
pin kodum {SIFRE:0000} puk kodu {SIFRE:12345678}
yeni şifrem şu şekilde: {SIFRE:9753}
şifrem: {SIFRE:kelebekvadisi}
{SIFRE:4821} olan şifremi kabul etmiyor
telefonuma gelen kod {SIFRE:481 516} geçersizmiş
doğrulama kodu olarak {SIFRE:481516} geldi
{SIFRE:481516} onay kodunu kimseyle paylaşmadım
{SIFRE:481516} kodunu girdim
güvenlik kodu {SIFRE:481516}
güvenlik kodum {CVV:123}, cvc2: {CVV:456}
kartın arkasındaki 3 haneli kod {CVV:123}
kartımın son kullanma tarihi {SKT:08/2029}
{KART:4111 1111 1111 1111} {SKT:12/29} {CVV:123}
sonu {KART:1111} ile biten kredi kartım
müşteri numaram {NUMARA:12345678}'dir
AboneNo:{NUMARA:12345678} arıza var
abonelik numarası {NUMARA:123 456 789}, 250 TL borç
tesisat no {NUMARA:4001234567} ve {NUMARA:4001234568}
hesap no: {NUMARA:0123-4567890-001}
{NUMARA:1234567} no'lu vadesiz hesabımdan 1500 TL çekildi
{NUMARA:12345678} hizmet numarası ile başvurdum
{NUMARA:1234**78} numaralı sayacımız bozuk
{NUMARA:12345678} numaralı ev internetim kesik
vergi numaramız {NUMARA:1234567890}
VKN {NUMARA:1234567890}
pasaport numaram {NUMARA:U 12345678}
kimlik seri no {NUMARA:A12B34567}
doğum tarihi: {DOGUM:1 Şubat 1980}
{DOGUM:01/02/1980} doğumluyum, 03.04.2026 tarihinde başvurdum
{DOGUM:1980} İzmir doğumlu
d.t. {DOGUM:01.02.80}
{PLAKA:06 ho 1234} plakalı otobüs
plakası {PLAKA:34abc123} ve {PLAKA:35 k 1234}
{PLAKA:07 ***14} plakalı araç
aracım {PLAKA:34 abc 12} çekildi
Çankaya {ADRES:Örnek Mahallesi 1817. Sokak No: 11/3}'te su yok
{ADRES:Mehmet Akif Cad. no 5 kat 2 daire 4} Buca İzmir
{ADRES:30 Ağustos Mah. Deneme Sk. 74/27} çöp alınmadı
{ADRES:Deneme Caddesi 333 nolu} binada oturuyorum
{ADRES:Örnek Sitesi B blok daire 19} kapıcı yok
{ADRES:Deneme Sokak Örnek Apartmanı} önünde çukur var
adresim {ADRES:Örnek Mahallesi Deneme Sokak}
{ADRES:kat 3 daire 7} su basıncı düşük
Ben {AD:Ayşe Örnekoğlu}, üç gündür suyumuz yok
adım {AD:Şirvan Denemeci} kargom gelmedi
Ad Soyad: {AD:Deniz Örnekçi}
anne kızlık soyadım {AD:Denemeci}
{AD:Deniz} Hanım yardımcı olmadı
{AD:Şirvan} isimli çalışanınız kaba davrandı
eşim {AD:Can Yılmaz} adına kayıtlı hat
{AD:Mehmet Ali Kaya}'nın faturası
{AD:Zeynep K.} ile görüştüm
{AD:Hüseyin} beni aradı
{AD:Şirvan Denemeoğlu} aradı
{AD:Robert van Ornekdijk} aradı
Saygılarımla, {AD:Umut Örnekçi}
{AD:II. Abdülhamid} dönemi
{AD:I. Süleyman} dönemi
dün {AD:Berivan Kiraz} aradı
dün {AD:Mehmet Oturan} adına açılmış
{AD:Deniz Balıkçı} adına kayıtlı
dün {AD:Muhammed el Hasan} aradı
dün {AD:Khaled Mansour} aradı
dün {AD:Blerta Berisha} aradı
dün {AD:Oksana Denemenko} aradı
dün {AD:Sardor Karimov} aradı
dün {AD:Thorsten Brandhoff} aradı
dün {AD:Giuseppina de Ornellini} aradı
yönetmen {AD:Zdenko Ornekowitz} aradı
bana {SIFRE:902817} şeklinde bir SMS şifresi geldi
kodu istedi ben de {SIFRE:553120} diye söyledim
Müş. No: {NUMARA:5512098}, Kadıköy V.D. {NUMARA:1234567891}
""".strip().splitlines()
BY_CAPITALS = [
    "{PLAKA:34 ABC 123} önümü kesti",
    "{AD:Deniz Örnekçi} aradı",
    "oğlum {AD:Umut} okula gidemedi",
    "Ben {AD:Şirvan Örnekçi}, aboneyim",
    "{AD:Ahmet Güzel} aradı",
    "dün {AD:Tarvo Ornekkinen} aradı",
]
STAY = """
şifre yazıp 2222'ye gönderdim, şifremi 2200'a mesaj atarak aldım
şifrem 6 haneli, şifre 1000 kez soruldu, şifremi 12.03.2024 tarihinde aldım
şifre: gelmiyor
hata kodu 481516 veriyor, gelen sipariş kodu 123456, posta kodu 34000
sütün son kullanma tarihi 05.2024
müşteri hizmetleri numarası 4440532, sipariş numaram 12345678
12345678 numaralı siparişim, 10944 numaralı durak, başvuru no 8704712
hesabımdan 1500000 TL, hesabıma 12.500,00 TL, hesap numarama 15000 TL
doğum günü hediyesi 2024
10 GB 100 TL, 20 TL 150 dakika, aracım 10 ay 20 gün bekledi
Mehmet Akif Ersoy Caddesi 7. durakta, Yunus Emre Mahallesi'nde, Zübeyde Hanım Parkı
1234 sokakta 2 köpek var, Deneme Sokak 3 gündür karanlık
daire 6 aydır boş, 10 numara ürün, 8 numara 40 dakikada geçiyor
bir adım atmadılar, adım adım anlattım, benim adıma fatura geldi
teşekkür edip kapattım, kim bilir, mıknatısı güçlü
Kamil Koç otobüsü, Calvin Klein parfüm, Hacı Şakir sabun
Aras Kargo getirmedi, Selçuk şubesi kapalı, whey protein
power bank aldım, candy crush oynadım, ford fiesta ve galaxy note için uygun
Kadıköy Moda'da, Buca İzmir'de, Düden Şelalesi'nde, New York'ta
dikkat edin derim, üstünde yazan ölçüler, paranızı heba etmeyin, şakır şakır akıyor
can yakar, sevgi dolu, deniz kenarı, güneş alan oda, hale gelir, ben de aldım
Lifebox adlı uygulama, beyin yakan film, ben Turkcell müşterisiyim
""".strip().splitlines()
MESSAGES = [
    'File "/home/ahmet/kalbur/pipelines/train.py", line 34, in run',
    r"C:\Users\Ayşe\mehmet.csv and s3a://lake/zeynep/part-00012-c000.snappy.parquet",
    "Run 20260104-175811-3fa9c2 read 12345 rows, of which 10 of 100 failed in stage 12 at 2026-01-04 17:58:11",
    "Will retry. Max Retries exceeded. Mark Done, then Grant Access to Bill and Frank, as a last Hope",
    "the target price on this page exceeds the current price",
    "password authentication failed; exit code 137; pin the version to 3.5.10; no 5 rows; customer_id=7",
    "Task 12 in stage 34.0 failed 4 times (TID 1234), 04 JAN 2026, s3a://***@bucket.example.com/x",
]


def written(case):
    return MARKED.sub(r"\2", case)


def expected(case, typing=str):
    parts = MARKED.split(case)
    return "".join(
        typing(text) + (f"[{kind}]" if kind else "") for text, kind in zip(parts[::3], [*parts[1::3], ""], strict=True)
    )


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["text"][:30])
def test_the_examples_hide_and_keep_what_they_list(example):
    [cleaned] = clean([example["text"]])
    assert [value for value in example["hidden"] if value in cleaned] == []
    assert [value for value in example["kept"] if value not in cleaned] == []


@pytest.mark.parametrize("case", IN_ANY_CASE + STAY)
def test_each_kind_is_masked_however_it_is_typed(case):
    typed = [typing(written(case)) for typing in TYPINGS.values()]
    assert clean(typed) == [expected(case, typing) for typing in TYPINGS.values()]


@pytest.mark.parametrize("case", BY_CAPITALS)
def test_capitals_tell_what_words_alone_do_not(case):
    assert mask(written(case)) == expected(case)


def test_text_that_format_1_masked_comes_out_as_new_text_does():
    texts = list(map(written, IN_ANY_CASE + BY_CAPITALS))
    assert clean(format_1.clean(texts)) == clean(texts)


@pytest.mark.parametrize("message", MESSAGES)
def test_error_messages_stay_readable(message):
    assert mask(message) == message


WORDS = sorted({word for case in IN_ANY_CASE + BY_CAPITALS for word in written(case).split()})
mixed = st.lists(st.sampled_from([*WORDS, "[AD]", "[KART]", "\n", "😀", "\ud800", ""]), max_size=12).map(" ".join)


@given(st.lists(mixed, max_size=5))
def test_cleaning_settles_and_is_blind_to_the_batch(texts):
    cleaned = clean(texts)
    assert clean(cleaned) == cleaned
    assert [clean([text])[0] for text in texts] == cleaned


@pytest.mark.parametrize("case", IN_ANY_CASE + BY_CAPITALS)
def test_no_cue_reaches_into_the_next_text(case):
    words = written(case).split(" ")
    assert clean(words) == list(map(mask, words))


def test_no_mask_gives_its_neighbour_away_without_end():
    assert mask("daire 1 " * 100 + "son").endswith(" son")
    assert mask("ilk " + "daire 1 " * 100).startswith("ilk ")


def test_a_batch_is_cleaned_the_same_in_several_scans(monkeypatch):
    monkeypatch.setattr("kalbur.text.masking.scan._SCAN_CHARACTERS", 300)
    assert clean(list(map(written, IN_ANY_CASE))) == list(map(expected, IN_ANY_CASE))


@pytest.mark.parametrize(
    "value",
    [
        "Ayşe",
        "DENİZ",
        "mehmet denemeci",
        " Ayse  ORNEKOGLU ",
        "Dr. Can Yılmaz",
        "Yılmaz, Ahmet",
        "Ali K.",
        "John Smith",
    ],
)
def test_a_cell_that_is_a_name(value):
    assert looks_like_name(value)


@pytest.mark.parametrize(
    "value",
    ["", "Kadıköy", "Fatura İtirazı", "Ahmet beni dün aradı", "Mehmet Akif Caddesi", "Can sıkıcı", "A123", "web"],
)
def test_a_cell_that_is_no_name(value):
    assert not looks_like_name(value)
