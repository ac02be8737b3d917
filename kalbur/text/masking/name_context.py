"""What the words around a possible name say of it."""

import re

_ROLE_BEFORE = re.compile(
    r"\b(?:oyuncu|yazar|yonetmen|baskan|basbakan|bakan|sarkici|muzisyen|sanatci|futbolcu|besteci|yapimci|sair|ressam"
    r"|aktor|aktris|direktor|antrenor|kaptan|komutan|general|kral|kralice|prens|prenses|imparator|vali|lider|profesor"
    r"|uzman|mudur|doktor|avukat|musteri|abone|hasta|ogrenci|ogretmen|temsilci|kiraci|komsu|arkadas|kardes|anne|baba"
    r"|oglu|kizi|esi|karisi|kocasi|adi|sayin)(?:s?[iu]|[iu]?m(?:[iu]z)?|l[ae]ri?)? $"
)
_CUE_AFTER = re.compile(
    r"(?:'[a-z]{1,6})? (?:tarafindan|adina|adli|adinda|adiyla|isimli|isminde|rolunde|ile (?:gorus|konus|evl|birlikte))"
    r"| ?\( ?(?:d\.|dogum)"
)
# Small words and endings that English has not.
_TURKISH = re.compile(
    r"\b(?:ve|bir|bu|ile|icin|d[ae]|ama|cok|gibi|ise|daha|ben|beni|bana|dun|sonra|eski|var|yok|ol[ad][a-z]{1,12})\b"
    r"|[a-z]{2}(?:[iu]yor|l[ae]r[iu]|[iu]nd[ae]|[dt][iu]g[iu]|m[iu]st[iu]r|(?:[dlst]i|[dl]u|[dt]ir|n[iu]n|[dt]an)\b)"
    r"|'(?:n?[iu]n|y?[aeiu]|[dt][ae]n?|y?l[ae])\b"
)
_ENGLISH = re.compile(
    r"\b(?:is|are|was|be|been|to|not|with|for|from|that|this|each|has|have|cannot|must|should|and|or|if|it|its)\b(?=\W)"
)
_ROLE_REACH = 20
_TURKISH_REACH = 60
_ENGLISH_REACH = 20


def has_a_cue(text: str, start: int, end: int) -> bool:
    """Whether a role, such as "yazar", stands before this stretch of a plain text, or a word like "adlı" after."""
    return bool(_ROLE_BEFORE.search(text, max(0, start - _ROLE_REACH), start) or _CUE_AFTER.match(text, end))


def is_amid_turkish(text: str, start: int, end: int) -> bool:
    """Whether this stretch of a plain text has Turkish around it. Amid English, foreign spelling tells nothing."""
    if _ENGLISH.search(text, max(0, start - _ENGLISH_REACH), end + _ENGLISH_REACH):
        return False
    after = _TURKISH.search(text, end, end + _TURKISH_REACH)
    return bool(after or _TURKISH.search(text, max(0, start - _TURKISH_REACH), start))
