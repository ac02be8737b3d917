"""Decides, from its name and a sample of its values, how a kept column is masked.

It is decided once for the column, and not for each value: one order number in a hundred looks like a phone number,
and masking that one would break an analyst's join in silence.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from kalbur.data.words import text_key
from kalbur.text import looks_like_name, mask_identifiers
from kalbur.text.masking_rules import MASK

# A decision is one of these, or the mask that stands for each whole value, such as [TELEFON].
PROSE = "prose"
CLEAR = "clear"
KEEP_CLEAR = "keep_clear"

# What stands in for a missing value says nothing of those to come. Java and Python read this pattern alike.
PLACEHOLDER = r"(?i)^(?:[\s0.,*?_/\\-]*|yok|bo[sşŞ]|bilinmiyor|belirtilmedi|nan|null|none|n/?a|unknown|\\N)$"

MOST = 0.6
NEARLY_ALL = 0.9
FEW_VALUES = 5  # with fewer, chance can pass a checksum on all, or make all look like codes
MAX_CATEGORY_WORDS = 8


def _head(words: str) -> re.Pattern[str]:
    """Match a name whose head is one of these words: `cep_tel_no` is a phone's, and `telefon_modeli` is not."""
    return re.compile(rf"\b(?:{'|'.join(words.split())})(?:s?[iu]|l[ae]ri?|s)?(?: {_NUMBER})?$")


def _has_digits(count: int) -> Callable[[str], bool]:
    return lambda value: len(re.findall(r"[\d*]", value)) >= count and len(re.findall(r"[^\W\d]", value)) < 12


_NUMBER = r"(?:no|nosu|nr|num|numara|numarasi|number)"
_NAME = r"(?:ad|adi|isim|ismi|name)"
_PROSE = _head(
    "konu baslik basligi not note aciklama yorum mesaj metin metni sikayet talep cevap cevab yanit ozet detay neden "
    "sebep sebeb icerik icerigi adres imza subject title comment message text body description summary reply detail "
    "reason address"
)
_AMOUNT_OR_DATE = _head("tutar fiyat ucret bakiye matrah amount price total tarih date zaman saat time at")
_KEY = _head(
    "id uuid guid kod code key ref referans reference siparis order takip tracking barkod barcode sku fatura invoice "
    "ticket islem transaction kayit basvuru talep sikayet musteri customer cif abone subscriber hesap account tesisat "
    "sozlesme contract police policy uye dosya seri serial"
)
_CATEGORY = _head(
    "il ilce sehir sehr semt mahalle bolge ulke sube magaza bayi urun marka model kategori birim departman kuyruk "
    "kuyrugu firma sirket kurum kanal durum tur tip etiket kampanya tarife paket city district region country "
    "province branch store product brand category department queue company channel status type label team plan"
)
_PERSON = _head(
    "musteri basvuran basvuru sahib gonderen gonderici alici temsilci personel calisan yetkili sorumlu mudur kullanici "
    "abone kisi uye hasta ogrenci yolcu vatandas anne baba customer client user contact sender recipient agent author "
    "applicant employee patient owner manager lead first last middle given family maiden full"
)
_OWN_NAME = re.compile(rf"^{_NAME}$|(?:soy ?{_NAME}|\b(?:sur|first|last|full|f|l)name)$")
_CODE = re.compile(r"(?:[^\s@]*\d[^\s@]*|[A-Z]{1,3}|[^\w\s]+|\s)++")  # 12,50 TL, SIP-0042, 2026-01-31 10:00

# A mask, the heads that name such a column, and what most of its values must then look like.
_NAMED = [
    (
        "[TELEFON]",
        _head(
            r"tel telefon tlf gsm cep \w*phone mobile? msisdn faks fax irtibat iletisim whatsapp arayan aranan hat "
            r"caller(?:\sid)? contact"
        ),
        _has_digits(7),
    ),
    ("[EPOSTA]", _head("e?posta e?mail"), lambda value: "@" in value),
    ("[TCKN]", _head(r"tc tck tckn (?:tc)?kimlik national\sid identity ssn"), _has_digits(9)),
    ("[NUMARA]", _head(rf"vkn (?:vergi|tax)\s(?:{_NUMBER}|id) pasaport passport"), _has_digits(7)),
    ("[KART]", _head("(?:kredi)?kart (?:credit)?card pan"), _has_digits(12)),
    ("[IBAN]", _head("iban"), _has_digits(12)),
    ("[PLAKA]", _head("plaka plate"), lambda value: re.search(r"\d ?[^\W\d]", value) is not None),
    (
        "[SIFRE]",
        _head(r"sifre parola password pin cvv cvc otp (?:sms|onay|dogrulama|guvenlik|pin|otp|security)\s(?:kod|code)"),
        lambda value: len(value) > 2 and " " not in value,
    ),
]


def decide(name: str, values: Sequence[str], is_text: bool = True) -> str | None:
    """Choose how to mask a column, from some of its distinct values. None if they do not tell yet."""
    values = [value for value in values if not re.match(PLACEHOLDER, value)]
    if not values:
        return None
    words = _words_of(name)
    if whole := _identifier_mask(words, values):
        return whole
    if not is_text:
        return None if any(head.search(words) for _, head, _ in _NAMED) else CLEAR
    thing = re.sub(rf" {_NAME}$", "", words)  # sube_adi holds what sube would
    if _holds_names(words, thing, values):
        return "[AD]"
    is_numbered = re.search(rf"\b{_NUMBER}$", words) is not None
    if _PROSE.search(words) and not is_numbered:
        return PROSE
    if is_numbered or any(head.search(thing) for head in (_KEY, _CATEGORY, _AMOUNT_OR_DATE)):
        return CLEAR if all(map(_is_plain, values)) else PROSE
    is_code = len(values) >= FEW_VALUES and all(map(_CODE.fullmatch, values))
    return CLEAR if is_code and _share(values, _is_masked) < 1 - NEARLY_ALL else PROSE


def describe(decision: str) -> str:
    """Put a decision into words."""
    plain = {PROSE: "masked as text", CLEAR: "copied", KEEP_CLEAR: "copied, by keep_clear"}
    return plain.get(decision, f"masked whole, as {decision}")


def _words_of(name: str) -> str:
    """A column's name as folded words: `musterino`, `MusteriNo` and `müşteri_no2` are one."""
    words = text_key(re.sub(r"(?<=[a-zçğıöşü])(?=[A-ZÇĞİÖŞÜ])|[\W\d_]+", " ", name))
    return re.sub(r"(?<=[a-z]{3})(?=(?:no|id|number|kodu)$)", " ", words)


def _identifier_mask(words: str, values: Sequence[str]) -> str | None:
    """The mask for a column of phones, e-mails, identity numbers, cards, IBANs, plates or passwords."""
    if _AMOUNT_OR_DATE.search(words):
        return None
    for mask, head, fits in _NAMED:
        if head.search(words) and _share(values, fits) >= MOST:
            return mask
    found = Counter(masked for masked in map(mask_identifiers, values) if MASK.fullmatch(masked))
    if found.total() < MOST * len(values):
        return None
    [(commonest, _)] = found.most_common(1)
    if not _KEY.search(words) or commonest in ("[EPOSTA]", "[IBAN]"):
        return commonest
    # The name says that analysts join on it. Only a checksum or a phone's layout on nearly all values outweighs that.
    if commonest == "[TELEFON]" and _share(values, _is_written_as_phone) < NEARLY_ALL:
        return None
    return commonest if len(values) >= FEW_VALUES and found.total() >= NEARLY_ALL * len(values) else None


def _holds_names(words: str, thing: str, values: Sequence[str]) -> bool:
    if _OWN_NAME.search(words) or (thing != words and _PERSON.search(thing)):
        return _share(values, lambda value: not re.search(r"\d", value)) >= MOST
    names = _share(values, looks_like_name)
    if _PERSON.search(words):
        return names >= 1 - MOST
    return names >= MOST and not _CATEGORY.search(thing) and not _PROSE.search(thing)  # Fatih is a district too


def _is_written_as_phone(value: str) -> bool:
    return value.startswith(("0", "90")) or not value.isdigit()


def _is_plain(value: str) -> bool:
    """Whether a value is a code or a category, and not a sentence or someone's address."""
    if _CODE.fullmatch(value):
        return True
    return len(value.split()) <= MAX_CATEGORY_WORDS and not _is_masked(value)


def _is_masked(value: str) -> bool:
    return mask_identifiers(value) != value


def _share(values: Sequence[str], holds: Callable[[str], bool]) -> float:
    return sum(map(holds, values)) / len(values)
