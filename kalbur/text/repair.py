"""Undo what storage and transport did to a text: wrong decoding, HTML, invisible characters."""

import html
import re
from collections.abc import Callable
from html.entities import html5

import regex

from kalbur.text.casing import compose

_MAX_LAYERS = 8

# Most rows hold only ASCII, Turkish letters, common marks and plain emoji, and need no repair.
_ODD = "[^\n\t -~çğıöşüâîûÇĞİÖŞÜ’‘“”…–₺\u2600-\u27bf\U0001f1e6-\U0001faff]"
_SIGNS = (_ODD, "&[^ ]", "<[^ 0-9]", "â[‘“–]")
REPAIR_HINT = "|".join(_SIGNS)
_SIGN_PATTERNS = tuple(map(re.compile, _SIGNS))  # Python searches for each in turn much faster than for any
_ODD_STRETCH = re.compile(_ODD + ".{0,200}[^ ]*", re.DOTALL)  # it reaches on, so that a foreign text takes few calls

# A character that UTF-8's continuation bytes become in Latin-1, windows-1252 or windows-1254.
_TAIL = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
# It opens with a set of first letters, which is quick to search for, and looks back at which it was.
_MISREAD_UTF8 = re.compile(
    f"[ÃÄÅÌÂâðğï](?:(?<=[ÃÄÅÌ]){_TAIL}|(?<=Â)[\xa0-\xbf]|(?<=â)(?![…”’]){_TAIL}{{2}}|(?<=[ðğ])[Ÿ\x9f]|(?<=ï)[¸»¿])"
)
_MISREAD_LETTERS = {
    letter.encode().decode(encoding, "replace"): letter
    for letter in "çğıöşüâîûÇĞİÖŞÜ"
    for encoding in ("latin-1", "cp1252", "cp1254")
    if letter.encode().decode(encoding, "replace") != "Ä\ufffd"
}
_MISREAD_1254 = re.compile("[ýþðÝÞÐ]")
_FROM_1254 = str.maketrans("ýþðÝÞÐ", "ışğİŞĞ")
_NOT_TURKISH = re.compile("[áíóúæøěřčšžůÁÍÓÚÆØĚŘČŠŽŮŸ]")
_WORD = re.compile(r"\w+")

_BLOCK_TAGS = "blockquote|br|div|h[1-6]|hr|li|ol|p|pre|table|tr|ul"
_INLINE_TAGS = "a|abbr|b|big|code|em|font|i|mark|s|small|span|strike|strong|sub|sup|u|wbr"
_OTHER_TAGS = (
    "article|body|button|center|col|colgroup|dd|dl|dt|figure|footer|form|head|header|html|iframe|img|input|label|"
    "link|meta|nav|o:p|script|section|style|tbody|td|tfoot|th|thead|title"
)
TAG_NAMES = f"{_BLOCK_TAGS}|{_INLINE_TAGS}|{_OTHER_TAGS}"
# Only real tag names, and attributes only with an equals sign, so that "a<b ve c>d" stays.
_TAG = re.compile(
    rf"</?(?:(?P<block>{_BLOCK_TAGS})|(?P<inline>{_INLINE_TAGS})|{_OTHER_TAGS})(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>",
    re.IGNORECASE,
)
_THEN_DIGIT = re.compile(r"(?:<[^<>]*+>)*+\d")
_HIDDEN_HTML = re.compile(
    r"<(script|style)\b[^<>]*+>(?:(?!<(?:script|style)).)*?</\1>|<!--(?:(?!<!--).)*?-->|<!doctype[^<>]*+>",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,31});", re.IGNORECASE | re.ASCII)

_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_BREAK = re.compile("[\r\v\f\x85\u2028\u2029]")
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\ufffe\uffff]--[\n\t]]", regex.V1)
_INVISIBLE_OUTSIDE_EMOJI = regex.compile(
    r"(🏴[\U000e0061-\U000e007a]{2,6}\U000e007f|[0-9#*]\ufe0f\u20e3"
    r"|\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?(?:\u200d(?=\p{Extended_Pictographic}))?)|"
    + _INVISIBLE.pattern,
    regex.V1,
)
_MARK_PILE = regex.compile(r"(\p{M}{8})\p{M}+")  # NFC takes quadratic time on a pile of combining marks
_LAYER_START = re.compile("[<&ÂÃÄÅÌâðï]")


def repair(text: str) -> str:
    """Repair a text until nothing changes, since one fault can hide another."""
    layers = 0
    while _is_suspect(text) and (repaired := _repair_once(text)) != text:
        layers += 1
        # No real text is nested this deep, and peeling one layer a pass would take quadratic time.
        text = repaired if layers < _MAX_LAYERS else _LAYER_START.sub(" ", repaired)
    return text


def _is_suspect(text: str) -> bool:
    return any(sign.search(text) for sign in _SIGN_PATTERNS)


def _repair_once(text: str) -> str:
    text = _from_utf8(_strip_html(_near_odd_characters(_normalize, text)))
    return _near_odd_characters(_mend_characters, text)


def _near_odd_characters(step: Callable[[str], str], text: str) -> str:
    """The same as `step(text)`, for a step that never looks past a space. One odd word costs a long text little."""
    pieces, done = [], 0
    for found in _ODD_STRETCH.finditer(text):
        start = max(done, text.rfind(" ", done, found.start()))
        pieces += [text[done:start], step(text[start : found.end()])]
        done = found.end()
    return "".join(pieces) + text[done:]


def _normalize(text: str) -> str:
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return compose(_MARK_PILE.sub(r"\1", text))


def _from_utf8(text: str) -> str:
    if _may_be_misread(text) and _MISREAD_UTF8.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
        for misread, letter in _MISREAD_LETTERS.items():  # ftfy leaves some short or mixed texts alone
            text = text.replace(misread, letter)
    return text


def _may_be_misread(text: str) -> bool:
    """Whether it holds a letter that `_MISREAD_UTF8` needs. The ğ that Turkish is full of counts only with another."""
    return any(letter in text for letter in "ÃÄÅÌÂâŸ\x9fï")


def _mend_characters(text: str) -> str:
    if _MISREAD_1254.search(text):
        text = _WORD.sub(_from_1254, text)
    text = _ODD_SPACE.sub(" ", _LINE_BREAK.sub("\n", text.replace("\r\n", "\n")))
    return _INVISIBLE_OUTSIDE_EMOJI.sub(r"\1", text) if _INVISIBLE.search(text) else text


def _from_1254(word: re.Match[str]) -> str:
    return word[0] if _NOT_TURKISH.search(word[0]) else word[0].translate(_FROM_1254)


def _strip_html(text: str) -> str:
    if "<" in text:
        text = _TAG.sub(_tag_gap, _HIDDEN_HTML.sub(" ", text))
    return _ENTITY.sub(_entity_text, text)


def _tag_gap(tag: re.Match[str]) -> str:
    if tag["inline"]:  # between digits it leaves a space, or two numbers would become one that no mask knows
        after_digit = tag.string[tag.start() - 1 : tag.start()].isdigit()
        return " " if after_digit and _THEN_DIGIT.match(tag.string, tag.end()) else ""
    return "\n" if tag["block"] else " "


def _entity_text(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return html.unescape(f"&{name};")
    return html5.get(f"{name};") or html5.get(f"{name.lower()};") or f"&{name};"
