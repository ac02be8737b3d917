"""Failures as messages that name the source and hold neither rows nor credentials."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException, PythonException

from kalbur.errors import InputError, without_credentials

DAMAGED = "is damaged, cut short, or not what its name says. Export or copy it again."
WHILE_READING = re.compile(r"FileScanRDD|FileNotFoundException|ParquetDictionary|footer for file|FileFault")


class SourceError(InputError):
    """An InputError that names its source."""

    def __init__(self, source: str, cause: object) -> None:
        super().__init__(without_credentials(f"Cannot read {source}: {cause}"))


class FileFault(InputError):
    """A fault in a file that is yet to be named. With a line, the text completes the sentence "line 3 ..."."""

    def __init__(self, fault: str, line: int | None = None) -> None:
        super().__init__(fault if line is None else f"Line {line} {fault}")
        self.fault, self.line = fault, line

    def __reduce__(self) -> tuple:
        return FileFault, (self.fault, self.line)

    def below(self, lines: int) -> "FileFault":
        """The same fault, with this many more lines above it."""
        return self if self.line is None else FileFault(self.fault, self.line + lines)


@contextmanager
def in_file(name: str) -> Iterator[None]:
    """Add the file's name to the faults found in it."""
    try:
        yield
    except InputError as error:
        text = str(error)
        raise InputError(f"In {name}, {text[0].lower()}{text[1:]}") from None


@contextmanager
def explained(source: str) -> Iterator[None]:
    """Raise whatever stops `source` from being opened as an InputError that names it."""
    try:
        yield
    except (SourceError, PythonException):  # the parsers report faults; a worker that raises is badly set up
        raise
    except (InputError, PySparkException, Py4JJavaError) as error:
        raise SourceError(source, error if isinstance(error, InputError) else _spark_cause(error)) from None


def first_line(error: Exception) -> str:
    """What Spark said, without the query plan or stack trace that follows."""
    said = error.java_exception.toString() if isinstance(error, Py4JJavaError) else str(error)
    return str(said).strip().partition("\n")[0].rstrip(".;")


def _spark_cause(error: Exception) -> str:
    if "Relative path in absolute URI" in first_line(error):
        return "Hadoop cannot open a file with a colon in its name. Rename it."
    if not first_line(error).startswith("org.apache.spark.SparkException"):
        return f"{first_line(error)}. Check the name, the access rights and Spark's settings for this storage."
    named = re.search(r"(?:reading file|footer for file:?) (?:\w+\{path=)?([^\s;]+?)[.;]?\s", str(error))
    if not named:
        raise error  # a task failed for a reason of its own, which is not the source's fault
    return f"{named[1]} {DAMAGED}"
