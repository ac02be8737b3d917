"""What a column's values look like, and what its name hints at."""

import re
from dataclasses import dataclass

import pandas as pd

from kalbur.data.words import text_key
from kalbur.text import mask, mask_identifiers

# Each is matched against the words of a name, in lower case and without Turkish letters.
HINTS = {
    "id": r"(id|no|nr|numara\w*|number|kimlik|kod\w*|code|key|uuid|guid|ref\w*)",
    "position": r"(sira|satir|index|unnamed|row)",
    "text": r"(text|metin|metni|yorum\w*|aciklama\w*|mesaj\w*|ileti|icerik|icerigi|sikayet\w*|review|comment|body|"
    r"message|description|content|tweet)",
    "title": r"(konu\w*|baslik|basligi|subject|title|ozet|summary)",
    "label": r"(label\w*|etiket\w*|sinif\w*|class|kategori\w*|category|duygu\w*|sentiment|birim\w*|departman\w*|"
    r"department|mudurlu\w*|topic|konu\w*|tur|turu|intent|target)",
    "date": r"(tarih\w*|zaman\w*|date\w*|time\w*|at)",
    "updated": r"(guncel\w*|degis\w*|duzenle\w*|updat\w*|modifi\w*|edited|changed)",
    "person": r"(ad|adi|isim|ismi|soyad\w*|adsoyad\w*|name|surname|musteri\w*|customer|user\w*|kullanici\w*|yazar|"
    r"author|personel\w*|sorumlu\w*|yetkili\w*|basvuran|gonderen|sender|vatandas\w*|abone\w*|kisi|"
    r"temsilci\w*|agent|adres\w*|address|tel|telefon\w*|phone|gsm|e?mail|e?posta|tc|tckn|iban|dogum|birth\w*)",
}
THING = r"(urun|product|ilce|il|sehir|city|district|marka|brand|magaza|store|sube|birim|departman|mudurluk|kategori)"
NAME_WORDS = ("ad", "adi", "isim", "ismi", "name")
NUMBER = r"-?\d+([.,]\d+)?"
JUDGED_VALUES = 300


@dataclass(frozen=True)
class Profile:
    name: str
    values: pd.Series  # those that are not blank
    filled: float  # their share of the rows
    distinct: int
    words: float  # of letters, in an average value
    is_number: bool
    is_date: bool
    is_personal: bool
    may_be_label: bool  # as a column of people's names may: queues are often named after them
    hints: frozenset[str]

    @property
    def unique(self) -> float:
        return self.distinct / len(self.values)


def profile(name: str, column: pd.Series, parses_as_date: bool) -> Profile | None:
    """None for a column with no values."""
    values = column.dropna().astype(str).str.strip()
    values = values[values != ""]
    if values.empty:
        return None
    hints, some = _hints(name), values.iloc[:: max(1, len(values) // JUDGED_VALUES)]
    is_number = bool(some.str.fullmatch(NUMBER).all())
    return Profile(
        name=name,
        values=values,
        filled=len(values) / len(column),
        distinct=values.nunique(),
        words=float(some.str.count(r"(?<!\S)\W*[^\W\d]{2}").mean()),
        is_number=is_number,
        is_date=parses_as_date and (not is_number or bool(hints & {"date", "updated"})),
        is_personal="person" in hints or (some.map(mask) != some).mean() > 0.1,
        may_be_label="person" not in hints and (some.map(mask_identifiers) != some).mean() <= 0.1,
        hints=hints,
    )


def _hints(name: str) -> frozenset[str]:
    words = re.findall(r"[a-z]+", text_key(re.sub(r"(?<=[a-zçğıöşü])(?=[A-ZÇĞİÖŞÜ])", " ", name)))
    hints = {hint for hint, pattern in HINTS.items() if any(re.fullmatch(pattern, word) for word in words)}
    of_a_person = any(re.fullmatch(HINTS["person"], word) for word in words if word not in NAME_WORDS)
    if any(re.fullmatch(THING, word) for word in words) and not of_a_person:  # "ürün adı" names no person
        hints = hints - {"person"} | {"thing"}
    return frozenset(hints)
