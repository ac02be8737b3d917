"""Find a card's security code, its expiry date and its last digits."""

from kalbur.text.masking.cued import LINK, MONTH_NAME, NO_QUANTITY, NUMBER_START, NUMBER_WORD, SUFFIX, Rule, Values

_CODE_WORD = rf"(?:kod{SUFFIX}|{NUMBER_WORD})"
_CVV = r"(?:cvv|cvc|ccv|cv(?=2))2?+(?:'?[a-z]{1,5}+)?+"
_ON_THE_BACK = (
    rf"arka[a-z]{{0,9}}(?: yuz[a-z]{{0,7}})?(?: (?:[34]|uc|son|hane[a-z]*|rakam[a-z]*|sayi[a-z]*|{_CODE_WORD})){{1,4}}"
)
_SECURITY_CUE = rf"(?:{_CVV}(?: ?{_CODE_WORD})?|guvenlik {_CODE_WORD}|(?<=kart[a-z]{{0,6}} ){_ON_THE_BACK})"
_SECURITY_CODE = rf"(?P<value>\d{{3,4}}){NO_QUANTITY}(?![ -]\d{{3}}\b)"

_MONTH = r"(?:0?[1-9]|1[0-2])"
_AS_ON_A_CARD = rf"{_MONTH} ?/ ?[2-4]\d"
_MONTH_AND_YEAR = rf"(?:{_MONTH}|{MONTH_NAME})(?: ?[/.-] ?| )?(?:20)?[1-4]\d"
_END = r"(?![./-]?\d)"
_EXPIRY_CUE = rf"(?:skt|s\.k\.t|son ?kul[a-z.]{{0,7}}|gecerlilik|exp)(?: (?:tarih|sure))?{SUFFIX}"
# Food and cosmetics expire too.
_NEAR_A_CARD = r"(?:(?<=(?:kart|cv[vc]).{0,100})|(?=.{0,60}(?:kart|cv[vc])))"
_AS_A_DATE = r"[\s,;/-]{1,3}(?:tarih[a-z]{0,2} ?:? ?)?"
_AS_A_CODE = r"[\s,;/-]{1,3}(?:kodu? ?:? ?)?"
_AFTER_THE_CARD = rf"(?<=\[)kart\]{_AS_A_DATE}"
_ENDING = r"(?:sonu|son (?:4|dort) (?:hane|rakam)[a-z]{1,4})"

RULES = (
    Rule("cvv cvvs cvvm cvc cvcs ccv cv guve arka", Values("CVV", _SECURITY_CUE + LINK + _SECURITY_CODE), 3, after=60),
    Rule("cvv cvc", Values("CVV", rf"(?<={NUMBER_START}(?P<value>\d{{3}}) (?:olan )?){_CVV}(?!{LINK}[\d\[])"), 3, 10),
    Rule("skt", Values("CVV", rf"(?<=\[kart\]{_AS_A_DATE}\[)skt\]{_AS_A_CODE}{_SECURITY_CODE}"), 3, after=20),
    Rule(
        "skt skts s son sonk gece exp expi",
        Values(
            "SKT",
            rf"(?:{_EXPIRY_CUE}{LINK}(?P<value>{_AS_ON_A_CARD})"
            rf"|(?={_EXPIRY_CUE}){_NEAR_A_CARD}{_EXPIRY_CUE}{LINK}(?P<value>{_MONTH_AND_YEAR})){_END}{NO_QUANTITY}"
            rf"|(?={_EXPIRY_CUE})(?<={NUMBER_START}(?P<value>{_AS_ON_A_CARD}) )",
        ),
        digits=2,
        before=3,
        after=45,
    ),
    Rule(
        "kart",
        Values("SKT", rf"{_AFTER_THE_CARD}(?P<value>{_MONTH} ?/ ?(?:20)?[1-4]\d){_END}"),
        digits=2,
        after=24,
    ),
    Rule(
        "kart",
        Values(
            "KART",
            rf"(?<={NUMBER_START}(?P<value>\d{{4}})(?:[' ]?(?:ile|y?l[ae]) biten) (?:[a-z]{{1,12}} ){{0,2}})kart"
            rf"|(?<={_ENDING} (?P<value>\d{{4}}) olan (?:[a-z]{{1,12}} ){{0,2}})kart"
            rf"|kart{SUFFIX} son (?:4|dort) (?:hane|rakam){SUFFIX}{LINK}(?P<value>\d{{4}})\b",
        ),
        digits=4,
        before=40,
        after=40,
    ),
)
