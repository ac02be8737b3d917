"""Which digits are a phone number. The ranges come from `phonenumbers`, which is loaded on first use."""

import re
from functools import cache

# Wider than the ranges in use, since new ones open and a mistyped number still gives its owner away.
_LIKE_A_MOBILE = r"5[0-69]\d{8}"
_LIKE_A_LANDLINE = r"(?:[2-4][1-9][2468]|8[058][08])\d{7}"
_PREFIX = re.compile(r"0|0{0,2}900?")
_NATIONAL_DIGITS = 10


def is_mobile(digits: str) -> bool:
    """Whether these are the ten digits of a Turkish mobile number."""
    return digits.startswith("5") and is_national(digits)


def is_national(digits: str) -> bool:
    """Whether these are the ten digits of a Turkish number."""
    return len(digits) == _NATIONAL_DIGITS and _national().fullmatch(digits) is not None


def is_dialled(digits: str) -> bool:
    """Whether this is a Turkish number after 0, 90 or 0090."""
    return _PREFIX.fullmatch(digits[:-_NATIONAL_DIGITS]) is not None and is_national(digits[-_NATIONAL_DIGITS:])


def is_in_use_abroad(digits: str) -> bool:
    """Whether a country code and the digits after it lie in a range that is in use."""
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{digits}"))
    except phonenumbers.NumberParseException:
        return False


@cache
def _national() -> re.Pattern[str]:
    from phonenumbers import PhoneMetadata

    turkey = PhoneMetadata.metadata_for_region("TR")
    kinds = ("mobile", "fixed_line", "voip", "personal_number", "pager", "toll_free", "premium_rate")
    in_use = [getattr(turkey, kind).national_number_pattern for kind in kinds]
    return re.compile("|".join([_LIKE_A_MOBILE, _LIKE_A_LANDLINE, *filter(None, in_use)]))
