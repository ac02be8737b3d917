"""The salts behind stored hashes. With a plain hash, a masked phone number could be found again by trial."""

from hashlib import sha256
from secrets import token_hex

from pyspark.sql import Column
from pyspark.sql import functions as F

from kalbur.errors import InputError
from pipelines.storage import Location
from pipelines.warehouse import Warehouse

FOLDER = "_secret"
DIGITS = 32


def salt_of(warehouse: Warehouse, name: str, may_create: bool) -> str:
    secret = warehouse.root / FOLDER / name
    if not secret.exists() or not secret.read_text():  # on HDFS, a kill can leave it empty
        if not may_create:
            raise InputError(
                f"The warehouse has lost {FOLDER}/{name}, without which edited rows cannot be told from unchanged "
                "ones. Restore it. A task with an `id`, or in snapshot mode, can instead score every row again "
                "with --rescore. Forgotten rows return if their list is lost too."
            )
        private_folder(warehouse)
        secret.write_text(token_hex(16))
    return secret.read_text()


def private_folder(warehouse: Warehouse) -> Location:
    (folder := warehouse.root / FOLDER).make_private()
    return folder


def salted(salt: str, value: Column) -> Column:
    return F.sha2(F.concat(F.lit(salt), value), 256).substr(1, DIGITS)


def salted_text(salt: str, value: str) -> str:
    """The same, on the driver."""
    return sha256(f"{salt}{value}".encode(errors="replace")).hexdigest()[:DIGITS]
