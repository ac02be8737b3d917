"""A service desk's warehouse in format 1: two levels, corrections, a forgotten row, and what that format left unmasked.

`python -m tests.stored.test_format_1_desk FILE`, at the commit of format 1, wrote it from made-up rows.
"""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

from kalbur.text import lower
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


@pytest.fixture
def desk(spark, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1-desk.tar.xz"), tmp_path, filter="data")
    return Project(tmp_path)


def by_person(project, task):
    rows = project.table(f"{task}_classified").query("labelled_by == 'person'")
    return dict(zip(rows.id, rows.label, strict=True))


def test_the_first_night_masks_what_is_stored_and_keeps_every_label(desk, capsys):
    before = desk.labels()
    assert {"örnekoğlu", "denemeci", "örnekçi", "örnekli"} <= set(re.findall(r"\w+", lower(desk.every_stored_value())))
    assert desk.night() == (0, 6, 0, 0)
    assert desk.labels() == before
    assert capsys.readouterr().err.count("Train again to get a threshold for each label") == 2  # once for each task
    assert by_person(desk, "reviews") == {2: "olumsuz"}
    assert by_person(desk, "topics") == {2: "ürün", 3: "ürün", 6: "teslimat"}
    rows = desk.table("reviews_classified").set_index("id")
    assert rows.text[6] == "kitap kötü yavaş, adım [AD] [TELEFON]"
    assert rows.loc[2, ["subject", "phone", "order_no"]].tolist() == [
        "Beni [TELEFON] numarasından arayın",
        "[TELEFON]",
        700002,
    ]
    assert "berbat" in rows.top_words[2]
    assert "berbat" in set(desk.table("terms").term)
    tables = [desk.table(name).to_json(force_ascii=False, default_handler=str) for name in desk.tables()]
    reports = [file.read_text() for file in desk.warehouse.glob("_reports/*/*.html")]
    assert len(reports) == 2  # the last training's, for each task
    stored = lower("".join(tables + reports))
    assert re.findall(r"ayşe|mehmet|burak|hüseyin|fatma|emine|örnek[oçl]\w*|deneme\w+|000 00 0\d", stored) == []


@pytest.mark.slow
def test_a_second_level_keeps_its_corrections_through_a_rescore_and_a_new_masking(desk):
    desk.night("--rescore")
    corrected = {2: "ürün", 3: "ürün", 6: "teslimat"}
    assert by_person(desk, "topics") == corrected
    desk.configure(f'{TASK}\nmasking.allow = ["Ayşe Örnekoğlu"]', 'split = "split"', LEVEL)
    desk.night()
    assert desk.table("runs").sort_values("started_at").rows_classified.iloc[-1] == 0
    assert desk.table("topics_classified").set_index("id").text[2] == ROWS[1][1]
    desk.night("--rescore")
    assert by_person(desk, "topics") == corrected
    assert by_person(desk, "reviews") == {2: "olumsuz"}


@pytest.mark.slow
def test_its_forgotten_list_and_fitted_rows_still_match(desk, capsys):
    trained = desk.table("models").model_id
    desk.night()
    assert desk.kalbur("forget", "7") == 0
    assert "No stored model was trained" in capsys.readouterr().out
    for row in ("4", "6"):  # one is still in the source, and one only in the table
        assert desk.kalbur("forget", row) == 0
        said = capsys.readouterr().out
        assert [model in said for model in trained] == [True] * 4
    assert desk.kalbur("train", "--task", "reviews") == 0
    assert desk.last_run().rows_read == len(labelled()) - 3
    assert "test rows that neither model was fitted on" in capsys.readouterr().out


@pytest.mark.slow
def test_a_row_that_is_edited_on_the_first_night_takes_no_correction_along(desk):
    edited = (2, "ekran bozuk rezalet, adım Ayşe Örnekoğlu", *ROWS[1][2:])
    desk.write([ROWS[0], edited, *ROWS[2:]], COLUMNS)
    desk.night()
    assert by_person(desk, "reviews") == {}
    assert by_person(desk, "topics") == {3: "ürün", 6: "teslimat"}


if __name__ == "__main__":
    write(Path(sys.argv[1]).absolute())
