from kalbur.errors import InputError, describe, without_credentials
from kalbur.terminal import format_table


def test_a_librarys_error_is_masked_and_keeps_its_traceback():
    try:
        int("kisi@example.com")
    except ValueError as error:
        assert describe(error).splitlines()[-1] == "ValueError: invalid literal for int() with base 10: '[EPOSTA]'"


def test_credentials_are_dropped():
    assert describe(InputError("no s3a://key:se/cret@bucket/a?token=1 here")) == "no s3a://bucket/a here"
    assert without_credentials("abfss://container@account/a") == "abfss://container@account/a"


def test_a_table_aligns_cuts_and_spells_out_control_characters():
    assert format_table(["ad", "n"], [["a\x1b[2J", 1], ["çok uzun bir metin", None], ["{}", 0.123456]], 9) == (
        "ad              n\n---------  ------\na\\x1b[2J        1\nçok uzun…    NULL\n{}         0.1235"
    )
