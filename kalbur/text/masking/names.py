"""Find people's names: by a listed first name or surname, by a cue before or after them, or by a score."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from kalbur.text.masking.lexicon import lexicon
from kalbur.text.masking.name_pairs import likely_pairs
from kalbur.text.masking.name_scores import adds_up_to_a_name, may_be_a_name
from kalbur.text.masking.name_sieve import ORDINARY, Sieve, Sifted
from kalbur.text.masking.name_words import (
    BUSINESS,
    HONORIFICS,
    PLACE,
    Word,
    last_word,
    surname_after,
    word_after,
    word_at,
    word_before,
)
from kalbur.text.masking.plain import Row
from kalbur.text.masking.scan import Finder, Listed, Scan
from kalbur.text.masking.spans import Span

if TYPE_CHECKING:
    import numpy as np

# After these, a listed name or two unknown words with capitals are a name.
_INTRODUCERS = (
    "ben bendeniz esim oglum kizim annem babam kardesim abim ablam agabeyim dedem amcam dayim teyzem halam yegenim "
    "torunum kuzenim arkadasim komsum komsumuz kiracim kiracimiz sahibim muvekkilim temsilci temsilcisi temsilciniz "
    "yetkili yetkilisi yetkiliniz personel personeli personeliniz calisan calisani calisaniniz gorevli gorevlisi "
    "teknisyen teknisyeni kurye kuryesi sofor soforu muduru memur memuru doktor avukat avukatim sayin sn bay bayan "
    "alici gonderen sahibi"
)
# After these, a word that no list knows is a name too.
_LABELS = (
    "adim ismim soyadim soyismim soyadi soyad soyisim soyismi isim ismi ad adi adsoyad saygilarimla saygilarimizla "
    "saygilar dr av prof doc mr mrs ii iii iv vi vii viii"
)
_NO_OTHER_SENSE = r"(?<!\bbir )(?<!geri )(?<!ilk )(?<!kullanici )(?<!adim )(?<!\d\. )"  # adım is also a step
_OWN_NAME = rf"{_NO_OTHER_SENSE}(?:adim|ismim)(?:,? (?:ve )?soy ?(?:adim|ismim))?"
_FIELD = r"(?:adi?|isim|ismi)[ ,/-]{0,2}(?:ve )?soy ?(?:adi?|isim|ismi)|(?<![a-z] )(?:adi?|isim)(?= ?:)"
_SURNAME = r"soy(?:adim|ismim)|(?<=kizlik )soy(?:adi?|ismi)|soy(?:adi?|isim|ismi)(?= ?:)"
_TITLE = r"(?:dr|av|prof|doc|mrs?|(?<!')(?P<regnal>i[iv]?|iii|vi{1,3}))(?=\.)"
_LABEL = re.compile(
    rf"(?:(?P<surname>{_SURNAME})|(?P<own>{_OWN_NAME}|{_FIELD})|(?P<closing>saygilar[a-z]*)|{_TITLE})"
    r"""(?: ise| de| da)?[\s:;,.="-]{1,4}+(?=[a-z])"""
)
_SIGNATURE_END = re.compile(r"[ .,]{0,3}(?:$|\n|\[|tel\b|tc\b)")
_FAMILIAR = "abi abla amca teyze usta hoca ogretmen efendi pasa"  # these count only after a listed name
_NAMED = "isimli adli adinda adindaki isminde ismindeki"
_HONORIFIC = re.compile(rf"(?:{HONORIFICS.replace(' ', '|')})\b")
_NAMED_PERSON = re.compile(
    rf"(?:{_NAMED.replace(' ', '|')}) (?:[a-z]{{1,15}} )?(?:sahis|sahs|kisi|biri|calisan|personel|temsilci|yetkili"
    r"|gorevli|eleman|kurye|sofor|vatandas|bayan|beyefendi|hanim|kadin|adam|memur|teknisyen|doktor|arkadas|avukat)"
)
_PATH_GOES_ON = r"[\\=]|/\S{0,80}[/.]\w|\.(?:csv|tsv|xlsx?|txt|jsonl?|toml|parquet|py|com)\b"
_THING_GOES_ON = re.compile(f"{PLACE}|{_PATH_GOES_ON}")
_BUSINESS = re.compile(rf" (?!turkcell|vodafone){BUSINESS}")
_PATH_MARKS = frozenset("/\\_@#[=0123456789")


def name_starts(scan: Scan) -> Iterator[tuple[Finder, np.ndarray]]:
    """Each finder of names, with the words of the batch at which to try it."""
    import numpy as np

    words = Sifted(scan, _sieve())
    listed = words.listed()
    yield _from_first_name, listed["sure first names"]

    second = scan.following(listed["ambiguous first names"])
    both_capitalised = scan.is_capitalised(second) & scan.is_capitalised(second - 1)
    yield _from_ambiguous_name, second[both_capitalised | listed.has(second, "sure first names", "surnames")] - 1
    yield _by_score, _in_a_row(scan, listed, "ambiguous Turkish first names", "word surnames")

    surnames = np.union1d(listed["sure surnames"], words.with_a_surname_ending())
    surnames = surnames[words.kinds[surnames - 1] != ORDINARY]
    yield _from_surname, surnames[~listed.has(surnames - 1, "sure first names") | ~scan.follows_closely(surnames)]

    introduced = scan.following(listed["introducers"])
    yield _after_an_introducer, introduced[scan.is_capitalised(introduced) | listed.has(introduced, "first names")]
    labels = listed["labels"]
    yield _after_a_label, labels[~scan.is_in_brackets(labels)]
    yield _after_a_label, _in_a_row(scan, listed, "the first", "sure first names")
    yield _before_a_cue, listed["followers"]
    yield _before_a_familiar_word, _in_a_row(scan, listed, "first names", "familiar")

    pairs = likely_pairs(words)
    yield _by_score, pairs[~listed.has(pairs, "sure first names")]


def _in_a_row(scan: Scan, listed: Listed, first: str, second: str) -> np.ndarray:
    """The words of one list that a word of the other follows closely."""
    seconds = listed[first] + 1
    seconds = seconds[listed.has(seconds, second)]
    return seconds[scan.follows_closely(seconds)] - 1


@cache
def _sieve() -> Sieve:
    known = lexicon()
    return Sieve(
        {
            "first names": known.turkish_first_names,
            "sure first names": known.first_names - known.ambiguous,
            "ambiguous first names": (known.first_names & known.ambiguous) - {"ben"},
            "ambiguous Turkish first names": known.turkish_first_names & known.ambiguous,
            "surnames": known.surnames - known.stems,
            "word surnames": known.word_surnames | (known.surnames & known.stems),
            "sure surnames": known.surnames - known.ambiguous,
            "introducers": _INTRODUCERS.split(),
            "labels": _LABELS.split(),
            "the first": ["i"],
            "followers": f"{HONORIFICS} {_NAMED}".split(),
            "familiar": _FAMILIAR.split(),
        }
    )


def _from_first_name(row: Row, start: int) -> list[Span]:
    """A first name that is no common word. Some, such as foreign ones, also need a surname."""
    first = word_at(row, start)
    if not first or not first.traits.is_first_name or first.traits.is_ambiguous:
        return []
    last = last_word(row, first)
    if last is first and (not first.traits.stands_alone or _names_a_business(row, first)):
        return []
    return _unless_a_thing(row, first, last)


def _from_ambiguous_name(row: Row, start: int) -> list[Span]:
    """A first name that is a common word too, such as Deniz, before a word that can only be a name."""
    first = word_at(row, start)
    if not first or not first.traits.is_first_name or not (second := word_after(row, first)):
        return []
    is_turkish = first.traits.is_turkish
    if first.is_capitalised and second.is_capitalised:
        is_turkish_surname = second.traits.is_rare or second.traits.is_word_surname
        is_name = second.traits.is_surname or (is_turkish and is_turkish_surname)
    elif is_turkish:
        is_name = second.traits.is_sure_surname or (second.traits.stands_alone and not first.traits.is_common)
    else:
        is_name = second.traits.is_sure_surname and not second.traits.is_ambiguous and not second.traits.is_turkish
    return _unless_a_thing(row, first, last_word(row, first)) if is_name else []


def _from_surname(row: Row, start: int) -> list[Span]:
    """A surname that is no word, after a first name that may be unlisted."""
    surname = word_at(row, start)
    if not surname or not surname.traits.is_sure_surname or surname.traits.is_ambiguous:
        return []
    first = word_before(row, start)
    if not first or not (first.traits.is_rare or first.traits.is_turkish):
        return []
    return _unless_a_thing(row, first, last_word(row, first))


def _by_score(row: Row, start: int) -> list[Span]:
    """Two words that no list is sure of, where the evidence adds up."""
    first = word_at(row, start) if may_be_a_name(row, start) else None
    if not first or not (second := word_after(row, first)):
        return []
    surname = surname_after(row, second)
    if not surname or not adds_up_to_a_name(row, first, surname):
        return []
    return _unless_a_thing(row, first, last_word(row, first, surname))


def _after_an_introducer(row: Row, start: int) -> list[Span]:
    """The name after "ben", "komşum" or "temsilci"."""
    first = word_at(row, start)
    if not first or not (first.traits.is_turkish or first.traits.is_rare):
        return []
    last = last_word(row, first)
    if first.traits.is_turkish:
        is_name = first.is_capitalised or not first.traits.is_ambiguous or (last is not first and last.traits.is_rare)
    else:
        is_name = last is not first and last.is_capitalised and (last.traits.is_rare or last.traits.is_surname)
    return _unless_a_thing(row, first, last) if is_name else []


def _after_a_label(row: Row, start: int) -> list[Span]:
    """The name after "adım", "Ad Soyad:", a title or a letter's closing."""
    label = _LABEL.match(row.plain, start)
    if not label or not (first := word_at(row, label.end())):
        return []
    last = last_word(row, first)
    is_name = first.traits.is_turkish or first.traits.is_rare
    if label["surname"]:
        is_name = is_name or first.is_capitalised or first.traits.is_surname
    elif label["own"]:
        is_name = is_name or (first.is_capitalised and last is not first)
    elif label["closing"]:
        is_whole = first.traits.is_turkish or last is not first
        is_name = is_name and is_whole and _SIGNATURE_END.match(row.plain, last.end) is not None
    elif label["regnal"]:
        is_name = first.traits.is_first_name and not first.traits.is_common
        first = replace(first, start=start)
    return _unless_a_thing(row, first, last) if is_name else []


def _before_a_cue(row: Row, start: int) -> list[Span]:
    """The name before "Bey" or "isimli çalışan"."""
    cue = _HONORIFIC.match(row.plain, start) or _NAMED_PERSON.match(row.plain, start)
    if not cue or not (last := word_before(row, start)):
        return []
    is_unlisted_name = (last.traits.is_rare or last.traits.is_sure_surname) and cue[0] != "beyin"  # also the brain
    before = word_before(row, last.start)
    if before and before.traits.is_turkish and (last.traits.may_be_surname or cue.re is _NAMED_PERSON):
        return _unless_a_thing(row, before, last)
    if not last.traits.is_turkish and not is_unlisted_name:
        return []
    if before and before.traits.is_rare and before.is_capitalised and not last.traits.is_turkish:
        return _unless_a_thing(row, before, last)
    return _unless_a_thing(row, last, last)


def _before_a_familiar_word(row: Row, start: int) -> list[Span]:
    """The first name before "abla" or "usta"."""
    name = word_at(row, start)
    is_name = name and name.traits.is_turkish and (name.is_capitalised or not name.traits.is_common)
    return _unless_a_thing(row, name, name) if name and is_name else []


def _unless_a_thing(row: Row, first: Word, last: Word) -> list[Span]:
    """The span of a name, unless it names a place or a brand, or is part of a path."""
    text = row.plain
    if _THING_GOES_ON.match(text, last.end) or (first.traits.is_in_a_brand and _is_a_brand(text, first)):
        return []
    if text[first.start - 1 : first.start] in _PATH_MARKS and " " not in text[first.start : last.end]:
        return []
    return [Span(first.start, last.end, "AD")]


def _is_a_brand(text: str, word: Word) -> bool:
    return text.startswith(lexicon().not_names, word.start) or text.endswith(lexicon().not_names, 0, word.end)


def _names_a_business(row: Row, name: Word) -> bool:
    """As in "Orhan İletişim" or "Selçuk şubesi", but not in "Orhan kargo bekliyor"."""
    business = _BUSINESS.match(row.plain, name.end)
    return business is not None and (row.text[name.end + 1].isupper() or business[0].startswith(" sube"))
