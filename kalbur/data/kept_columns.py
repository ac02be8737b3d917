"""Decides, from its name and a sample of its values, how a kept column is masked.

It is decided once for the column, and not for each value: one order number in a hundred looks like a phone number,
and masking that one would break an analyst's join in silence.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from kalbur.data.same_text import MASK
from kalbur.data.words import text_key
from kalbur.text import looks_like_name, mask_identifiers

# A decision is one of these, or the mask that stands for each whole value, such as [TELEFON].
PROSE = "prose"
CLEAR = "clear"
KEEP_CLEAR = "keep_clear"

MOST = 0.6
NEARLY_ALL = 0.9
MIN_VALUES_FOR_CHECKSUM = 5  # with fewer, chance can pass them all
MAX_CATEGORY_WORDS = 8


def _cue(words: str) -> re.Pattern[str]:
    """Match one of these words in a column's name, with a Turkish possessive or plural, or glued to "no"."""
    return re.compile(rf"\b(?:{'|'.join(words.split())})(?:s?[iu]|l[ae]ri?|s|no|num|numara(?:si)?|number)?\b")


_PROSE = _cue(
    r"konu baslik basligi not note aciklama yorum mesaj metin metni sikayet talep cevap cevab yanit ozet detay "
    r"icerik icerigi adres imza subject title comment message text body description summary reply details? address"
)
_KEY = _cue(
    r"id uuid guid no nr numara number kod code key ref referans siparis order takip tracking barkod barcode sku "
    r"fatura invoice ticket tutar fiyat ucret bakiye amount price total tarih date zaman time saat"
)
_CATEGORY = _cue(
    r"il ilce sehir sehr semt mahalle bolge ulke sube magaza bayi urun marka model kategori birim departman kuyruk "
    r"kuyrugu firma sirket kurum kanal durum tur tip etiket kampanya tarife paket city district region country "
    r"province branch store product brand category department queue company channel status type label team plan"
)
_PERSON = (
    r"(?:musteri|basvuran|basvuru|sahibi|gonderen|gonderici|alici|temsilci|personel|calisan|yetkili|kullanici|abone"
    r"|kisi|uye|vatandas|anne|baba|kizlik|customer|client|user|contact|sender|recipient|agent|author|applicant"
    r"|employee|first|last|middle|given|family|maiden|full|sur)(?:n?[iu]n|s?[iu])?"
)
_NAME = r"(?:(?:soy)?(?:ad|isim|ism)i?|name)"
_NAME_COLUMN = re.compile(rf"(?:{_PERSON} ?)*(?:{_NAME} ?(?:ve )?)+")
_PERSON_COLUMN = re.compile(rf"(?:{_PERSON} ?)+")
_CODE = re.compile(r"(?:[^\s@]*\d[^\s@]*|[A-Z]{1,3}|[^\w\s]+|\s)++")  # 12,50 TL, SIP-0042, 2026-01-31 10:00


def _has_digits(count: int) -> Callable[[str], bool]:
    return lambda value: len(re.findall(r"[\d*]", value)) >= count and len(re.findall(r"[^\W\d]", value)) < 12


# A mask, the words that name such a column, and what most of its values must then look like.
_NAMED = [
    ("[TELEFON]", _cue(r"tel telefon tlf gsm cep \w*phone mobile? msisdn faks fax irtibat whatsapp"), _has_digits(7)),
    ("[EPOSTA]", _cue(r"e?posta e?mail"), lambda value: "@" in value),
    ("[TCKN]", _cue(r"tc tck tckn (?:tc)?kimlik vkn vergi national identity ssn pasaport passport"), _has_digits(7)),
    ("[KART]", _cue(r"(?:kredi)?kart (?:credit)?card pan"), _has_digits(12)),
    ("[IBAN]", _cue(r"iban"), _has_digits(12)),
    ("[SIFRE]", _cue(r"sifre parola password pin cvv cvc otp"), lambda value: len(value) > 2 and " " not in value),
]
_AMOUNT_OR_DATE = _cue(r"tutar fiyat ucret bakiye amount price total tarih date zaman time")


def decide(name: str, values: Sequence[str], is_text: bool = True) -> str:
    """Choose how to mask a column, from some of its distinct values that are not blank."""
    words = text_key(re.sub(r"(?<=[a-zçğıöşü])(?=[A-ZÇĞİÖŞÜ])|[\W\d_]+", " ", name))
    if whole := _identifier_mask(words, values):
        return whole
    if not is_text:
        return CLEAR
    if _holds_names(words, values):
        return "[AD]"
    if _PROSE.search(words.rpartition(" ")[2]):  # the last word is the head: sikayet_no is a number
        return PROSE
    if _KEY.search(words) or _CATEGORY.search(words):
        return CLEAR if all(_is_plain(value) for value in values) else PROSE
    is_code = all(_CODE.fullmatch(value) for value in values) and not _PROSE.search(words)
    return CLEAR if is_code and _share(values, _is_masked) < 1 - NEARLY_ALL else PROSE


def describe(decision: str) -> str:
    """Put a decision into words."""
    plain = {PROSE: "masked as text", CLEAR: "copied", KEEP_CLEAR: "copied, by keep_clear"}
    return plain.get(decision, f"masked whole, as {decision}")


def _identifier_mask(words: str, values: Sequence[str]) -> str | None:
    """The mask for a column of phones, e-mails, identity numbers, cards, IBANs or passwords."""
    if _AMOUNT_OR_DATE.search(words):
        return None
    found = Counter(masked for masked in map(mask_identifiers, values) if MASK.fullmatch(masked))
    commonest = max(found, key=found.__getitem__, default=None)
    for mask, cue, fits in _NAMED:
        if cue.search(words) and _share(values, fits) >= MOST:
            return mask
    if found.total() < MOST * len(values):
        return None
    if not _KEY.search(words) or commonest in ("[EPOSTA]", "[IBAN]"):
        return commonest
    # The name says that analysts join on it. Only a checksum or a dialling prefix on nearly every value outweighs that.
    if commonest == "[TELEFON]" and _share(values, lambda value: value.startswith(("05", "+90", "905"))) < NEARLY_ALL:
        return None
    return commonest if len(values) >= MIN_VALUES_FOR_CHECKSUM and found.total() >= NEARLY_ALL * len(values) else None


def _holds_names(words: str, values: Sequence[str]) -> bool:
    if _NAME_COLUMN.fullmatch(words):
        return _share(values, lambda value: not re.search(r"\d", value)) >= MOST
    names = _share(values, looks_like_name)
    if _PERSON_COLUMN.fullmatch(words):
        return names >= 1 - MOST
    return names >= MOST and not _CATEGORY.search(words) and not _PROSE.search(words)  # Fatih is a district too


def _is_plain(value: str) -> bool:
    """Whether a value is a code or a category, and not a sentence or someone's address."""
    if _CODE.fullmatch(value):
        return True
    return len(value.split()) <= MAX_CATEGORY_WORDS and not _is_masked(value)


def _is_masked(value: str) -> bool:
    return mask_identifiers(value) != value


def _share(values: Sequence[str], holds: Callable[[str], bool]) -> float:
    return sum(map(holds, values)) / len(values)
