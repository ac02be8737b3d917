"""Errors that a user can act on. Each message gives the cause and the fix."""

import errno
import re
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING
from urllib.parse import quote_plus, unquote

if TYPE_CHECKING:
    from kalbur.text import Masking

URI = re.compile(
    r"""(?<=://)
    (?: (?<!hdfs://) [^\s:/]* : (?P<password>\S*) @  # a password may hold @ and /; after an HDFS host is a port
      | (?<!abfs://) (?<!abfss://) (?<!wasb://) (?<!wasbs://) (?<!oci://) [^\s/]* @  # there, @ follows the container
    )?
    (?P<place> \S*? )
    (?: (?: \?[\w.%-]+ | ;(?:user|password|pwd|token) ) = \S* | (?!\S) )""",
    re.VERBOSE | re.IGNORECASE,
)
JAVA_FRAME = re.compile(r"^\t(?:at |\.\.\. ).*\n?", re.MULTILINE)

_maskings: "list[Masking]" = []


class KalburError(Exception):
    """A failure that is shown as one message, with no traceback."""

    exit_code = 1


class InputError(KalburError):
    """A bad setting, or input that cannot be read."""

    exit_code = 2


class GateError(KalburError):
    """A quality gate failed, so nothing was published."""

    exit_code = 3


def cannot_write(place: object, error: OSError, setting: str) -> KalburError:
    """A full disk is no fault of the settings, and may pass."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return KalburError(f"Cannot write to {place}: {error.strerror}. Free some space, and run again.")
    return InputError(f"Cannot write to {place}: {error.strerror}. Check {setting}.")


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice or, when none is near, all of them."""
    options = {choice.lower(): choice for choice in choices}
    if near := get_close_matches(wrong.lower(), options, n=1):
        return f"Did you mean '{options[near[0]]}'?"
    return f"Choose from: {', '.join(options.values())}."


def without_credentials(text: str) -> str:
    """Drop the user name, password and query of every URI in the text, and each password wherever else it stands."""
    passwords = {found["password"] for found in URI.finditer(text) if found["password"]}
    passwords |= {spell(password) for password in passwords for spell in (quote_plus, unquote)}
    text = URI.sub(r"\g<place>", text)
    for password in sorted(passwords, key=len, reverse=True):
        text = text.replace(password, "***")
    return text


def refuse_credentials(place: str, setting: str) -> None:
    """Spark copies paths into plans, logs and errors, so it is never given one with a secret."""
    joined = "".join(place.split())
    if without_credentials(joined) != joined:
        raise InputError(
            f"{setting} holds a user name, a password or a query, which Spark would copy into its logs. Remove it, and "
            "give credentials through Hadoop's settings, such as spark.hadoop.fs.s3a.access.key, or the environment."
        )


def redact_with(maskings: "Iterable[Masking]") -> None:
    """Have `redact` use the maskings of a config's tasks from now on, as an error does not know whose it is."""
    _maskings[:] = dict.fromkeys(maskings)


def redact(text: str) -> str:
    """Mask a text that goes into a message, a log or a record."""
    from kalbur.text import BUILT_IN, mask

    for masking in _maskings or [BUILT_IN]:
        text = mask(text, masking)
    return text


def describe(error: BaseException) -> str:
    """The error as it may be shown and stored. Libraries quote the rows that they fail on, so it is masked."""
    text = str(error) if isinstance(error, KalburError) else "".join(traceback.format_exception(error))
    return redact(without_credentials(JAVA_FRAME.sub("", text).rstrip()))
