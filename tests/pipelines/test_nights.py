"""What a night does to a row, through the real job."""

from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

GOOD, BAD = "ürün harika ve güzel", "ürün berbat ve bozuk"
DATED = ("id", "text", "at")


def test_only_new_and_edited_rows_are_scored(project):
    project.write([(1, GOOD), (2, GOOD), (3, GOOD)])
    assert project.night() == (3, 0, 0, 0)
    first = project.last_run()
    assert first.device == "cpu"
    assert project.night() == (0, 3, 0, 0)
    project.write([(1, GOOD), (2, BAD), (4, BAD)])
    assert project.night() == (2, 1, 0, 0)
    assert project.labels() == {1: "olumlu", 2: "olumsuz", 3: "olumlu", 4: "olumsuz"}
    assert sorted(project.table("reviews_classified").query("run_id == @first.run_id").id) == [1, 3]


def test_two_versions_of_one_id_give_one_result_every_night(project):
    project.configure('id = "id"\nupdated_at = "at"')
    old, new = (1, GOOD, datetime(2026, 1, 1)), (1, BAD, datetime(2026, 2, 1))
    conflict = [(2, GOOD, old[2]), (2, BAD, old[2])]
    project.write([new, old, *conflict], DATED)
    assert project.night() == (1, 0, 1, 2)
    project.write([*conflict, old, new], DATED)
    assert project.night() == (0, 3, 1, 0)
    project.write([old, *conflict], DATED)
    assert project.night() == (0, 2, 1, 0)
    assert project.labels() == {1: "olumsuz"}
    assert project.rejects() == [(2, "conflict"), (2, "conflict")]


def test_a_mistyped_or_rejected_date_does_not_block_its_correction(project):
    project.configure('id = "id"\nupdated_at = "AT"\nkeep = ["at"]')
    good = (2, GOOD, datetime(2026, 1, 1))
    project.write([(1, GOOD, datetime(2262, 1, 1)), good, (2, "", datetime(2026, 2, 1))], DATED)
    assert project.night() == (1, 0, 1, 1)
    project.write([(1, BAD, datetime(2026, 1, 1)), good], DATED)
    assert project.night() == (2, 0, 0, 0)
    assert (project.labels(), project.rejects()) == ({1: "olumsuz", 2: "olumlu"}, [])
    project.configure('id = "id"\nupdated_at = "at"\nkeep = ["at"]')  # as if it were another column
    assert project.night() == (0, 2, 0, 0)
    assert project.table("reviews_classified").source_updated_at.notna().all()


def test_types_that_drift_as_pandas_writes_them(project):
    columns = ("id", "text", "note")
    project.configure('id = "id"\nkeep = ["note"]')
    project.write([(1, GOOD, None)], columns)
    project.night()
    project.write([(2, BAD, "acil"), (None, GOOD, "acil")], columns)
    assert project.night() == (1, 0, 0, 1)
    assert project.table("reviews_classified").sort_values("id")[["id", "note"]].to_numpy().tolist() == [
        [1, None],
        [2, "acil"],
    ]
    project.write([], columns)
    assert project.night() == (0, 0, 0, 0)
    project.write([(2.5, BAD, None)], columns)
    assert project.kalbur("classify") == 2


def test_kept_columns_are_refreshed_without_scoring(project, capsys):
    columns = ("id", "konu", "text", "label", "Ürün Adı", "at")
    day = datetime(2026, 3, 1)
    project.configure('id = "id"\ntext = ["konu", "text"]\nkeep = ["konu", "label"]')
    project.write([(1, "tel 0532 123 45 67", GOOD, "x", "kitap", day)], columns)
    project.night()
    project.configure('id = "id"\ntext = ["konu", "text"]\nkeep = ["konu", "label", "Ürün Adı", "at"]')
    project.write([(1, "tel 0532 123 45 67", GOOD, "y", "kitap", day)], columns)
    assert project.night() == (0, 1, 0, 0)
    [row] = project.table("reviews_classified").to_dict("records")
    assert (row["konu"], row["text"]) == ("tel [TELEFON]", f"tel [TELEFON]\n{GOOD}")
    assert (row["label"], row["source_label"], row["Ürün_Adı"]) == ("olumlu", "y", "kitap")
    assert row["at"] == pd.Timestamp(day, tz="UTC")
    project.write([(1, "", GOOD, "y", "kitap", 5)], columns)
    assert project.kalbur("classify") == 2
    assert "'at' is now bigint" in capsys.readouterr().err


@pytest.mark.slow
def test_another_text_setting_scores_again_and_a_column_that_leaves_keep_stays(project):
    project.configure('id = "id"\nkeep = ["note"]')
    project.write([(1, GOOD, BAD, "acil")], ("id", "text", "body", "note"))
    project.night()
    project.configure('id = "id"\ntext = "body"')
    assert project.night() == (1, 0, 0, 0)
    assert project.table("reviews_classified")[["label", "note"]].to_numpy().tolist() == [["olumsuz", "acil"]]


def test_a_snapshot_deletes_rows_but_not_most_of_them(project):
    project.configure('id = "id"\nmode = "snapshot"')
    project.write([(1, GOOD), (2, GOOD), (3, BAD), (4, BAD), (5, "")])
    project.night()
    project.write([(1, GOOD)] * 3)
    assert project.kalbur("classify") == 3
    project.write([(1, GOOD), (3, BAD)])
    assert project.night() == (0, 2, 0, 0)
    assert (project.labels(), project.rejects()) == ({1: "olumlu", 3: "olumsuz"}, [])
    assert project.last_run().rows_deleted == 2


def test_without_an_id_identical_rows_are_separate_and_none_may_vanish(project, capsys):
    project.configure("")
    project.write([(GOOD,), (GOOD,), ("",)], ["text"])
    assert project.night() == (2, 0, 0, 1)
    project.write([(GOOD,), ("",), (GOOD,), (GOOD,)], ["text"])
    assert project.night() == (1, 3, 0, 0)
    project.write([(GOOD,)], ["text"])
    assert project.kalbur("classify") == 2
    assert 'mode = "snapshot"' in capsys.readouterr().err
    assert len(project.labels()) == 3
    project.configure('id = "no"')
    project.write([("1", GOOD)], ["no", "text"])
    assert project.kalbur("classify") == 2
    assert "another `id` setting" in capsys.readouterr().err


def test_hard_rows(project, capfd):
    project.configure(source=Path(__file__).with_name("hard-rows.jsonl"), terms_rows=100)
    assert project.night() == (13, 0, 1, 7)
    empty = [(number, "empty text") for number in "1234"]
    assert set(project.rejects()) == {*empty, ("11", "conflict"), (None, "missing id")}
    rows = project.table("reviews_classified").set_index("id")
    assert rows.text[["13", "14"]].tolist() == ["çok kötü bir ürün", "ürün kırık geldi, değişim istiyorum"]
    assert rows.text["15"].split() == ["Çok", "güzel", "teşekkürler"]
    assert rows.needs_review[["5", "10"]].tolist() == [True, False]
    everything = "".join(capfd.readouterr()) + "".join(project.table(name).to_csv() for name in project.tables())
    for secret in ("10000000146", "000 00 00", "6457", "kisi@", "4111 1111"):
        assert secret not in everything
    assert not list((project.warehouse / "_staging").iterdir())
    terms = project.table("terms").query("run_id == @rows.run_id.iloc[0] and label.isna()").set_index("term")
    assert terms.loc["ürün", ["n", "count", "rows_read"]].tolist() == [1, 3, 13]
    assert terms.n["ürün kırık geldi"] == 3


@pytest.mark.parametrize(
    ("task", "source", "message"),
    [
        ('id = "id"', "nowhere.parquet", "nowhere.parquet"),
        ('id = "id"\ntext = "txet"', "source.parquet", "Did you mean 'text'?"),
    ],
)
def test_unreadable_input_exits_2_without_a_traceback(project, capsys, task, source, message):
    project.write([(1, GOOD)])
    project.configure(task, source=source)
    assert project.kalbur("classify") == 2
    error = capsys.readouterr().err
    assert message in error
    assert "Traceback" not in error
    assert "reviews_classified" not in project.tables()
