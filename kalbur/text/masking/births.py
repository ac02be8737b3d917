"""Find dates of birth. Other dates stay."""

from kalbur.text.masking.cued import LINK, MONTH_NAME, NO_QUANTITY, NUMBER_START, SUFFIX, Rule, Values

_YEAR = r"(?:19|20)\d\d"
_WHOLE_DATE = (
    rf"(?:\d\d?(?: ?[./,-] ?| )\d\d?(?: ?[./,-] ?| )(?:{_YEAR}|\d\d)|{_YEAR}[./-]\d\d?[./-]\d\d?"
    rf"|\d\d? ?{MONTH_NAME} ?(?:{_YEAR}|\d\d)|\d{{4}}{_YEAR})"
)
_DATE = rf"(?P<value>{_WHOLE_DATE}|\d\d? ?{MONTH_NAME}|(?:{MONTH_NAME} )?{_YEAR})"
_BIRTH = rf"(?:dogum ?(?:(?:tarih|trh|yil){SUFFIX}|gunum\b|t\b|(?=:))|d\. ?tarih{SUFFIX})"
_PLACE_AND_BIRTH = rf"dogum ?yeri?m?(?: ve | ?[/,-] ?)tarih{SUFFIX}{LINK}(?:[a-z]{{2,15}}[ ,/-]{{1,3}}){{0,2}}?"
_CUE = rf"(?:{_BIRTH}{LINK}|{_PLACE_AND_BIRTH})"
_BORN = r"(?:dogumlu|dogum tarihli|dogdu(?:m|k)?\b)"
_ON = r"(?:'?[dt][ae]| tarihinde| yilinda| senesinde)?"

RULES = (
    Rule(
        "dogu d dt",
        Values("DOGUM", rf"{_CUE}{_DATE}(?!\d)|d\.?t\b{LINK}(?P<value>{_WHOLE_DATE}){NO_QUANTITY}"),
        digits=1,
        after=70,
    ),
    Rule(
        "dogu dogd",
        Values("DOGUM", rf"(?={_BORN})(?<={NUMBER_START}{_DATE}{_ON} (?:[a-z']{{2,15}} )??)"),
        digits=1,
        before=40,
    ),
)
