"""A service desk's warehouse in format 1: two levels, corrections, a forgotten row, and what that format left unmasked.

`python -m tests.stored.test_format_1_desk FILE`, at the commit of format 1, wrote it from made-up rows.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.made_up import reviews
from tests.project import Project

COLUMNS = ("id", "text", "subject", "phone", "order_no")
ROWS = [
    (1, "ürün harika güzel", "Teşekkür ederim çok memnun kaldım", "0555 000 00 01", 700001),
    (2, "Ben Ayşe Örnekoğlu, kargo berbat kötü", "Beni 0555 000 00 02 numarasından arayın", "0555 000 00 02", 700002),
    (3, "paket bozuk kırık", "Paketim yine hasarlı geldi", "0555 000 00 03", 700003),
    (4, "ekran bozuk berbat, adım Mehmet Denemeci 0555 000 00 04", "Ekran hiç açılmıyor", None, 700004),
    (5, "kablo kırık rezalet, adım Zeynep Örnekgil 0555 000 00 05", "Kablo kopuk çıktı", None, 700005),
    (None, "kimliksiz satır, adım Burak Denemeoğlu", "Kimliği olmayan bir kayıt", None, 700006),
]
GONE = (6, "kitap kötü yavaş, adım Hüseyin Örnekçi 0555 000 00 06", "Kitap çok geç geldi", "0555 000 00 06", 700007)
LEVEL = """
[tasks.topics]
when = { task = "reviews", label = "olumsuz" }
top_words = 20
[tasks.topics.training]
source = "labelled.parquet"
label = "topic"
split = "split"
where = "label = 'olumsuz'"
"""
TASK = 'id = "id"\nkeep = ["subject", "phone", "order_no"]\ntop_words = 20'


def labelled():
    """With no ids, so that rows 4 to 6 are known by their text alone."""
    rows = reviews(140).drop(columns="id")
    named = [(row[1], "olumsuz", "train") for row in (ROWS[3], ROWS[4], GONE)]
    named.append(("çanta kötü bozuk, adım Fatma Örnekli", "olumsuz", "test"))
    rows = pd.concat([rows, pd.DataFrame(named, columns=rows.columns)], ignore_index=True)
    return rows.assign(topic=rows.text.str.contains("kargo|paket").map({True: "teslimat", False: "ürün"}))


def write(file):
    with TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write(labelled(), name="labelled")
        project.configure(TASK, 'split = "split"', LEVEL, terms_rows=200)
        assert project.kalbur("train") == 0
        project.write([*ROWS, GONE], COLUMNS)
        project.night()
        for task, values in (("topics", "(2, 'ürün'), (3, 'ürün'), (6, 'teslimat')"), ("reviews", "(2, 'olumsuz')")):
            assert project.kalbur("sql", f"insert into {task}_corrections (id, label) values {values}") == 0
        project.write(ROWS, COLUMNS)
        project.night()
        assert project.kalbur("forget", "5") == 0
        assert project.kalbur("train", "--promote", "always") == 0
        project.write([*ROWS, (7, "ayakkabı kötü, adım Emine Denemeli", "Ayakkabı dar geldi", None, 700008)], COLUMNS)
        project.night()
        assert project.kalbur("report") == 0
        shutil.make_archive(str(file).removesuffix(".tar.xz"), "xztar", folder)


if __name__ == "__main__":
    write(Path(sys.argv[1]).absolute())
