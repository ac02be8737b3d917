"""Find account, customer, subscriber, tax, passport and like numbers. Order and ticket numbers stay."""

from kalbur.text.masking.cued import (
    LINK,
    NO_DATE,
    NO_QUANTITY,
    NUMBER_START,
    NUMBER_WORD,
    NUMBERED,
    SUFFIX,
    Rule,
    Values,
)

_HOLDING = (
    r"(?:hesa[bp]|hsp|mus(?=[ .])|musteri(?! (?:hizmet|temsil|destek))|abone|tesisat|sozlesme|sayac|uye|vergi"
    r"|hizmet(?!ler)|vkn|vd\b|mukellef|pasaport|ehliyet|surucu belge|ruhsat|sicil|sgk|ssk|bagkur|sigorta(?=li)"
    r"|ogrenci|imei|[avx]dsl|kimli[kg]|(?:istanbul|kent|ankara|izmirim)?kart|kullanici|personel|hasta(?!ne))"
)
_NEEDS_NO_NUMBER_WORD = r"(?:hesa(?:p|bim|bimiz)|abone(?:lik|ligim)?|tesisat(?:im)?|vkn[a-z']*|pasaport(?:um)?|imei)\b"
_TAX_OFFICE = r"(?:v\.?d\b|vergi dairesi)(?:(?: ?/ ?| ve )(?:no|numarasi))?(?:[ :]{1,3}[a-z]{3,15} ?[/,-])?"
_NUMBERED_THING = r"(?:internet|fiber|ev internet|hatt?[iu]m|mevduat)"
_SOMETHING_ELSE = r"(?:siparis|basvuru|tale[pb]|kayit|kayd|fatura|sikayet|dura[kg]|otobus|ariza|islem|telefon|kargo)"

_FIVE_DIGITS = r"(?=(?:[a-z ./*-]{0,4}+[\d*]){5})"
_PREFIX = r"(?:[a-z]\d\d[a-z]|[a-z]{1,3}-?|[a-z] (?=\d{6}))"
_GROUPS = rf"\d[\d*]{{0,25}}+(?:(?:[./-]| - )[\d*]{{1,16}}+| [\d*]{{2,16}}+{NO_QUANTITY}(?![/-]\d\d?[/-])){{0,6}}"
_NO_PRICE = r"(?!\d{1,3}(?:\.\d{3})+,\d)"
_NUMBER = rf"{NO_DATE}{_NO_PRICE}{_FIVE_DIGITS}(?P<value>{_PREFIX}?{_GROUPS}){NO_QUANTITY}"
_NUMBERS = rf"{_NUMBER}(?:(?: ve | veya | ile |, ?)(?=[a-z]?\d{{6}}){_NUMBER}){{0,5}}"
_NUMBER_FIRST = (
    rf"{NUMBER_START}{NO_DATE}"
    r"(?P<value>[a-z]{0,2}(?:\d{2,5}[/-])?\d[\d*]{4,25}(?:[/-]\d{1,8}){0,2}|\d{3,4}(?:[ -]\d{2,4}){1,4})"
)
_NUMBERS_FIRST = rf"(?:{_NUMBER_FIRST}(?: ve |, ?)){{0,3}}{_NUMBER_FIRST}"
_WORDS_BETWEEN = rf"(?:(?!{_SOMETHING_ELSE})[a-z+]{{1,15}} ){{0,3}}"
_WHOSE = rf"\b{_HOLDING}[a-z]{{0,12}}(?: (?:kimlik|seri|hesap|hesabi|sicil|belge|dairesi))?[ .]{{1,2}}"
_CALLED = rf"(?:{NUMBER_WORD}|(?<!kart )kod{SUFFIX})"
_NUMBER_STEMS = "numa no nosu nom nomu nonu nr num id"
_NAMED_BY_USE = r"(?:numarasiyla|numarasi ile|numarayla|numara ile)"

RULES = (
    Rule(
        f"{_NUMBER_STEMS} kod kodu",
        Values(
            "NUMARA", rf"(?<={_WHOSE}){_CALLED}{LINK}{_NUMBERS}|(?={_CALLED})(?<={_NUMBERS_FIRST} (?:olan )?{_WHOSE})"
        ),
        digits=3,
        before=30,
        after=45,
    ),
    Rule(
        f"{_NUMBER_STEMS} nolu",
        Values(
            "NUMARA",
            rf"(?:{NUMBERED}|{_NAMED_BY_USE})(?= {_WORDS_BETWEEN}(?:{_HOLDING}|{_NUMBERED_THING}))"
            rf"(?<={_NUMBERS_FIRST} ?(?:id )?(?:{NUMBERED}|{_NAMED_BY_USE}))"
            rf"|(?={NUMBERED})(?<={_NUMBERS_FIRST} {_WHOSE})",
        ),
        digits=2,
        before=20,
    ),
    Rule(
        "hesa hsp abon tesi vkn vknm pasa imei must v vd verg",
        Values(
            "NUMARA",
            rf"(?:{_NEEDS_NO_NUMBER_WORD}|{_TAX_OFFICE}|{_HOLDING}(?:lik)?no\b){LINK}(?=[a-z]?[\d*-]{{7}}){_NUMBERS}"
            r"|(?=hesab|abonelig)(?<=(?<![\w.,/-])(?P<value>\d{7,16}) )",
        ),
        digits=4,
        before=3,
        after=50,
    ),
)
