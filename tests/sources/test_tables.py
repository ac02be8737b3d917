from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipelines.sources import read_source


@pytest.fixture
def parquet(write):
    return lambda name, **columns: pq.write_table(pa.table(columns), write(name, ""))


def test_delta_is_held_at_one_version_by_path_and_by_name(spark, tmp_path, refusal):
    path = str(tmp_path / "yorum tablosu")
    spark.sql("select 1 as ID, 'a' as text").write.format("delta").option("path", path).saveAsTable("held")
    frames = [read_source(spark, source, tmp_path, ["id"]) for source in ("yorum tablosu", "default.held")]
    spark.sql("select 2 as ID, 'b' as text").write.format("delta").mode("overwrite").save(path)
    assert [frame.first().asDict() for frame in frames] == [{"id": 1}, {"id": 1}]
    spark.sql("drop table held")
    assert "part of a Delta table" in refusal("yorum tablosu/*.parquet")
    assert "holds a Delta table" in refusal(".")


def test_view_and_missing_table(spark, read, refusal):
    spark.sql("select 1 as id, 'a' as text").createOrReplaceTempView("reviews_view")
    assert read("reviews_view") == [(1, "a")]
    assert "no such table" in refusal("sales.reviews")


def test_partitions_and_a_gained_column(read, parquet):
    parquet("in [1]/year=2025/a.parquet", id=[1], text=["a"])
    parquet("in [1]/year=2026/000000_0", id=[2], text=["b"], stars=[4.5])
    assert read("in [1]", optional=["stars", "year", "split"]) == [(1, "a", None, 2025), (2, "b", 4.5, 2026)]


def test_partition_values_that_a_number_would_alter_stay_as_written(spark, parquet, tmp_path):
    parquet("in/year=2026/day=2026-01-05/oran=0.5/şube=007/v=1.10/kat=12D/kod=01/a.parquet", id=[1])
    parquet("in/year=2025/day=2025-12-31/oran=2/şube=__HIVE_DEFAULT_PARTITION__/v=1.1/kat=3/kod=x/a.parquet", id=[2])
    frame = read_source(spark, "in", tmp_path, ["id", "year", "day", "oran", "şube", "v", "kat", "kod"])
    assert sorted(map(tuple, frame.collect())) == [
        (1, 2026, date(2026, 1, 5), 0.5, "007", "1.10", "12D", "01"),
        (2, 2025, date(2025, 12, 31), 2.0, None, "1.1", "3", "x"),
    ]


def test_where_prunes_partitions_that_keep_their_zeros(spark, parquet, tmp_path):
    for month in ("01", "02", "10"):
        parquet(f"in/year=2026/month={month}/day=2026-{month}-01/a.parquet", id=[1])
    cases = {
        "year = 2026 and MONTH in (1, 10)": ["01", "10"],
        "month > 1.5 and day >= '2026-03-01'": ["10"],
        "year * 100 + month = 202602": ["02"],
        "month in ('01', '02')": ["01", "02"],
        "month like '0%'": ["01", "02"],
    }
    for where, months in cases.items():
        frame = read_source(spark, "in", tmp_path, ["month"], where=where)
        assert sorted(row.month for row in frame.collect()) == months, where
        scan = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
        assert scan.metrics().apply("numFiles").value() == len(months), where


def test_plain_subfolders_are_read(read, parquet, tmp_path):
    parquet("in/a.parquet", id=[1], text=["a"])
    parquet("in/old/b.parquet", id=[2], text=["b"])
    assert read(f"file://{tmp_path}/in/") == [(1, "a"), (2, "b")]


def test_where_is_pushed_down_and_names_are_as_asked(spark, parquet, tmp_path):
    parquet("a.parquet", **{"No.": [1, 2], " İLETİ ": ["a", "b"], "stars": [1, 5]})
    frame = read_source(spark, "a.parquet", tmp_path, ["no.", "ileti", "ileti"], where="STARS > 3")
    assert [row.asDict() for row in frame.collect()] == [{"no.": 2, "ileti": "b"}]
    assert "GreaterThan(stars,3)" in frame._jdf.queryExecution().executedPlan().toString()


def test_nanosecond_timestamps_from_pandas(spark, parquet, tmp_path):
    parquet("a.parquet", at=pa.array([datetime(2025, 1, 1), datetime(2026, 2, 1, 3, 4, 5, 6)], pa.timestamp("ns")))
    frame = read_source(spark, "a.parquet", tmp_path, ["at"], where="at >= '2026-01-01'")
    assert [row[0] for row in frame.selectExpr("string(at)").collect()] == ["2026-02-01 03:04:05.000006"]


def test_bad_names_and_filters(refusal, parquet):
    parquet("a.parquet", id=[1], text=["a"], stars=[1])
    assert "The columns are: 'id', 'text', 'stars'. Did you mean 'text'?" in refusal("a.parquet", ["txt"])
    assert "`where` names 'star', which is not a column" in refusal("a.parquet", where="star > 1")
    assert "regular expression" in refusal("a.parquet", where="text rlike '('")
    for where in ("stars >", "stars", "nosuch(stars)", "max(stars) > 1"):
        assert "`where` is not a Spark SQL condition" in refusal("a.parquet", where=where)


def test_folders_that_spark_would_misread(refusal, parquet, write):
    for folder in ("types", "loose", "cut"):
        parquet(f"{folder}/year=1/a.parquet", id=[1], text=["a"])
    parquet("types/year=1/b.parquet", id=["1"], text=["a"])
    parquet("loose/b.parquet", id=[2], text=["b"])
    write("cut/year=1/b.parquet", b"PAR1" + b"x" * 9_000)
    assert "different types" in refusal("types")
    assert "partitioned differently" in refusal("loose")
    assert "b.parquet is damaged" in refusal("cut")
