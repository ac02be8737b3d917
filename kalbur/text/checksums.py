"""The check digits of identity numbers, cards and IBANs."""


def is_tckn(digits: str) -> bool:
    """Whether these digits are a valid Turkish identity number."""
    if len(digits) != 11 or digits[0] == "0":
        return False
    d = [int(digit) for digit in digits]
    return (7 * sum(d[0:9:2]) - sum(d[1:8:2])) % 10 == d[9] and sum(d[:10]) % 10 == d[10]


def passes_luhn(digits: str) -> bool:
    """Whether these digits pass the check that card numbers carry."""
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def is_iban(code: str) -> bool:
    """Whether these letters and digits pass the ISO 13616 check."""
    return int("".join(str(int(character, 36)) for character in code[4:] + code[:4])) % 97 == 1
