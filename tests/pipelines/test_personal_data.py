"""Kept columns, a task's own masking, and what happens to stored rows when it changes."""

import pandas as pd
import pytest

import kalbur
from kalbur.text import BUILT_IN
from pipelines import kept
from pipelines.remasking import Remasking
from tests.made_up import reviews

GOOD, BAD = "ürün harika ve güzel", "ürün berbat ve bozuk"
POLICY = r"masking.patterns = { POLICE = 'PLC-\d{6}' }"


def column(project, name):
    return project.table("reviews_classified").sort_values("text")[name].tolist()


def test_kept_columns_are_decided_once_and_no_derived_id_changes(project, capsys):
    columns = ("text", "konu", "gsm", "sube_tel", "siparis_no", "puan")
    keep = f"keep = {list(columns[1:])}"
    project.configure(f'{keep}\nmasking.keep_clear = ["sube_tel"]')
    rows = [(BAD, "0532 000 00 01 arayın", 5320000001, "0212 000 00 00", "5320000001", 4)]
    project.write(rows, columns)
    project.night()
    said = capsys.readouterr().out
    assert "kept column gsm: masked whole, as [TELEFON]" in said
    assert "kept column siparis_no: copied" in said
    [first_id] = project.labels()

    project.configure(keep)
    project.write([*rows, (GOOD, "17", None, None, "0532 000 00 02", 4.5)], columns)
    assert project.night() == (1, 1, 0, 0)
    assert column(project, "id")[0] == first_id
    assert column(project, "konu") == ["[TELEFON] arayın", "17"]
    assert column(project, "gsm") == column(project, "sube_tel") == ["[TELEFON]", None]
    assert column(project, "siparis_no") == ["5320000001", "0532 000 00 02"]
    assert column(project, "puan") == [4, 4.5]


def test_each_field_of_a_nested_column_is_masked_in_its_own_way(spark):
    rows = spark.sql(
        """select named_struct('gsm', 5320000001, 'email', 'a@ornek.net', 'no', '5320000001') musteri,
            array(named_struct('yorum', 'ara 0532 000 00 01', 'gun', date'2026-01-01'), null) notlar,
            map(1, array('yaz a@ornek.net', null)) ek
        union all select null, null, null"""
    )
    decisions = kept.decide_columns([rows], rows.columns, {}, {})
    masked = kept.masked(rows, rows.columns, decisions, BUILT_IN)
    assert masked.dtypes == rows.dtypes
    assert masked.toJSON().collect() == [
        '{"musteri":{"email":"[EPOSTA]","no":"5320000001"},'
        '"notlar":[{"yorum":"ara [TELEFON]","gun":"2026-01-01"},null],"ek":{"1":["yaz [EPOSTA]",null]}}',
        "{}",
    ]


@pytest.mark.slow
def test_a_new_pattern_reaches_what_is_stored_even_if_the_night_is_stopped(project, monkeypatch):
    columns = ("id", "text", "konu")
    task = 'id = "id"\nkeep = ["konu"]\ntop_words = 20\ncommit_rows = 2'
    project.configure(task, terms_rows=100)
    rows = [(number, f"{BAD} PLC-123456", "poliçem PLC-123456") for number in range(8)]
    project.write([*rows, (None, "PLC-123456", "")], columns)
    project.night()
    assert (
        project.kalbur("sql", "insert into reviews_corrections (id, label) values (0, 'olumlu'), (1, 'PLC-123456')")
        == 0
    )
    project.night()
    assert "123456" in " ".join(project.table("terms").term)

    project.configure(f"{task}\n{POLICY}", terms_rows=100)
    project.write([*rows[2:], *[(number, GOOD, "yeni") for number in range(8, 12)]], columns)
    with monkeypatch.context() as patch:
        patch.setattr(Remasking, "mask_classified", lambda *_: 1 / 0)
        assert project.kalbur("classify") == 1
    assert project.night() == (4, 6, 0, 0)
    assert set(column(project, "text")) == {f"{BAD} [POLICE]", GOOD}
    assert project.labels()[0] == "olumlu"
    assert project.kalbur("maintain", "--purge-history") == 0
    assert "123456" not in project.every_stored_value()
    assert kalbur.load(project.folder).predict("PLC-123456").text[0] == "[POLICE]"


@pytest.mark.slow
def test_a_model_stores_the_masking_that_it_was_trained_with(project, capsys):
    rows = reviews(140)
    project.write(rows.assign(text=rows.text + " PLC-123456"), name="labelled")
    project.configure(f'id = "id"\n{POLICY}', 'split = "split"', terms_rows=100)
    assert project.kalbur("train", "--promote", "always") == 0
    assert "123456" not in project.every_stored_value()
    folder = project.warehouse / "_models" / project.last_run().model_id
    assert kalbur.load(folder).predict("PLC-654321").text[0] == "[POLICE]"
    assert project.kalbur("sql", "select raise_error('PLC-654321')") != 0
    assert "654321" not in capsys.readouterr().err


@pytest.mark.slow
def test_a_column_that_has_left_keep_can_be_dropped(project, capsys):
    project.configure('id = "id"\nkeep = ["Özel Kod"]')
    project.write([(1, GOOD, "GIZLI-42")], ("id", "text", "Özel Kod"))
    project.night()
    assert project.kalbur("drop-column", "Özel Kod") == 2
    assert "still in `keep`" in capsys.readouterr().err
    project.configure()
    assert project.kalbur("drop-column", "label") == 2
    before = project.table("reviews_classified")
    assert project.kalbur("drop-column", "özel kod") == 0
    pd.testing.assert_frame_equal(project.table("reviews_classified"), before.drop(columns="Özel_Kod"))
    assert "GIZLI-42" not in project.every_stored_value()
    assert project.night() == (0, 1, 0, 0)
