"""Sources that change or break between `read_source` and the job that reads the rows."""

import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from py4j.protocol import Py4JJavaError

from kalbur.errors import InputError
from pipelines.sources import read_source, read_whole, source_failures


def rows(count, start=0):
    return pd.DataFrame({"id": range(start, start + count), "text": [f"gizli {n}" for n in range(count)]})


def save(frame, path):
    path.parent.mkdir(exist_ok=True)
    frame.to_csv(path, index=False) if path.suffix == ".csv" else frame.to_parquet(path, row_group_size=5_000)


@pytest.fixture
def late(spark, tmp_path):
    """The message for a source that is changed after it is opened."""

    def message(source, change):
        frame = read_source(spark, source, tmp_path, ["id", "text"])
        change()
        with pytest.raises(InputError, match=f"^Cannot read {source}: ") as raised, source_failures(source):
            frame.write.format("noop").mode("append").save()
        assert "gizli" not in str(raised.value)
        return str(raised.value)

    return message


@pytest.mark.parametrize(
    ("name", "change"), [("b.csv", "longer"), ("b.csv", "broken"), ("b.parquet", "longer"), ("b.parquet", "removed")]
)
def test_a_file_that_is_replaced_or_removed(late, tmp_path, name, change):
    file = tmp_path / "yeni 100%" / name
    save(rows(3), file.with_stem("a"))
    save(rows(3), file)
    changes = {"longer": lambda: save(rows(900), file), "broken": lambda: file.write_text('"'), "removed": file.unlink}
    assert f"{name} was replaced or removed while it was being read. Run again" in late("yeni 100%", changes[change])


def test_a_file_that_arrives_during_the_run_waits_for_the_next(spark, tmp_path):
    save(rows(3), tmp_path / "in" / "a.csv")
    with source_failures("in"):
        frame = read_source(spark, "in", tmp_path, ["id"])
        save(rows(3, start=3), tmp_path / "in" / "b.csv")
        assert frame.count() == read_whole(spark, "in", tmp_path, ["id"], None).count() == 3


def test_a_damaged_page_names_its_file_but_only_for_its_own_source(spark, late, tmp_path):
    file = tmp_path / "in" / "b.parquet"
    save(rows(3), file.with_stem("a"))
    save(rows(10_000), file)
    page = pq.read_metadata(file).row_group(1).column(1).dictionary_page_offset
    content = file.read_bytes()
    file.write_bytes(content[: page + 40] + b"\xff" * 500 + content[page + 540 :])
    assert "in/b.parquet is damaged" in late("in", lambda: None)
    read_source(spark, "in/a.parquet", tmp_path, ["id"])
    with pytest.raises(Py4JJavaError), source_failures("in/a.parquet"):
        spark.read.parquet(str(file)).collect()
    with pytest.raises(Py4JJavaError), source_failures("in"):
        spark.sql("select raise_error('not a read')").collect()


def test_a_delta_table_that_is_emptied_and_then_vacuumed(spark, late, tmp_path):
    path = tmp_path / "yorum tablosu"
    write_deltalake(path, rows(3))

    def empty_and_vacuum():
        DeltaTable(path).delete()
        DeltaTable(path).vacuum(0, dry_run=False, enforce_retention_duration=False)

    assert "the table was vacuumed, dropped or overwritten. Run again" in late("yorum tablosu", empty_and_vacuum)
    assert read_source(spark, "yorum tablosu", tmp_path, ["id", "text"]).collect() == []


@pytest.mark.slow
def test_a_delta_table_that_is_dropped_and_made_again(late, tmp_path):
    write_deltalake(tmp_path / "t", rows(3))
    assert "dropped" in late("t", lambda: (shutil.rmtree(tmp_path / "t"), write_deltalake(tmp_path / "t", rows(9))))


def test_a_catalog_table_whose_file_is_written_over(spark, late, tmp_path):
    file = tmp_path / "hive tablosu" / "000000_0"
    save(rows(3), file)
    spark.catalog.createTable("written_over", str(file.parent), "parquet")
    assert "000000_0 was replaced" in late("written_over", lambda: save(rows(900), file))
    spark.sql("drop table written_over")
