import gzip
import shutil

import pandas as pd
import pytest
from pyspark.sql import functions as F

from kalbur.errors import without_credentials
from pipelines.sources import read_source, scans
from pipelines.sources.reader import take_snapshot
from tests.sources.saved import INPUTS, SIX_ROWS


@pytest.fixture
def small_blocks(spark):
    spark.conf.set("spark.sql.files.maxPartitionBytes", 100_000)
    yield
    spark.conf.unset("spark.sql.files.maxPartitionBytes")


def test_files_as_people_save_them_in_one_folder(read, write):
    saved = ["clean.csv", "excel-windows-1254.csv", "excel-utf8-bom.csv", "excel-unicode.txt", "title-above-header.csv"]
    for name in saved:
        write(f"Şikâyet [1]/ocak 100%+/{name}", (INPUTS / name).read_bytes())
        write(f"Şikâyet [1]/{name}.gz", gzip.compress((INPUTS / name).read_bytes()))
    write("Şikâyet [1]/other order {2}.CSV", "text|stars|id\nşey|5|007\n")
    write("Şikâyet [1]/Thumbs.db", b"\xd0\xcf\x11\xe0")
    write("Şikâyet [1]/part-2.csv.gz", gzip.compress(b""))
    for name in ("_SUCCESS", ".DS_Store", "part-1.csv"):
        write(f"Şikâyet [1]/{name}", "")
    assert read("Şikâyet [1]") == [*sorted(SIX_ROWS * 10), ("007", "şey")]


def test_workbook_with_a_title(read):
    assert read(INPUTS / "title-above-header.xlsx") == SIX_ROWS


def test_unclosed_quote_names_the_line(refusal):
    assert "In unclosed-quote.csv, line 3 " in refusal(INPUTS / "unclosed-quote.csv")


def test_hard_json_rows(read):
    rows = read(INPUTS / "hard-rows.jsonl")
    assert len(rows) == 21
    assert {("1", None), ("2", ""), ("8", "NA"), ("12", "tamam\ufffd"), (None, "kimliği olmayan satır")} < set(rows)


def test_glob_starts_at_a_config_folder_with_brackets(spark, write, tmp_path):
    shutil.copy(INPUTS / "clean.csv", write("proje [eski]/in/notes.md", "").parent)
    assert read_source(spark, "in/*.csv", tmp_path / "proje [eski]", ["id"]).count() == 6


def test_large_file_is_read_in_parallel_with_a_late_turkish_letter(spark, write, tmp_path, small_blocks):
    rows = [(f"{number:06}", "Sular kesik") for number in range(15_000)] + [("son", "ığş")]
    write("a.csv", "".join(f"{id};{text}\r\n" for id, text in [("id", "text"), *rows]).encode("cp1254"))
    frame = read_source(spark, "a.csv", tmp_path, ["id", "text"])
    assert frame.rdd.getNumPartitions() > 2
    assert sorted(map(tuple, frame.collect())) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_cells_that_span_blocks_stay_whole(read, write, small_blocks, encoding):
    text = "9,😊 değil\n" * 4_000
    write("a.csv", ("id,text\n" + "".join(f'{id},"{text}"\n' for id in range(3))).encode(encoding))
    assert read("a.csv") == [("0", text), ("1", text), ("2", text)]


def test_fault_in_a_late_block_has_its_line_in_the_file(refusal, write, small_blocks):
    write("a.jsonl", '{"id": 1, "text": "a"}\n' * 12_000 + '{"id": 2, "text": "gizli\n')
    assert "In a.jsonl, line 12001 is not valid JSON" in refusal("a.jsonl")


def test_where_compares_turkish_dates_as_dates(read, write):
    write("a.csv", "ID;Açıklama;Kayıt Tarihi;İL\n1;a;31.12.2020;Van\n2;b;1.2.2026;Van\n3;c;1.2.2026;Muş\n")
    where = "`kayıt tarihi` >= '2026-01-01' and il = 'Van'"
    rows = read("a.csv", ["id", "AÇIKLAMA"], where=where, optional=["split", "kayıt tarihi"], dates="kayıt tarihi")
    assert rows == [("2", "b", "1.2.2026")]


def test_month_first_dates_are_refused(refusal, write):
    write("a.csv", "id,text,at\n1,a,1/2/2026\n2,b,12/31/2026\n")
    assert "Column 'at' has dates with the month first" in refusal("a.csv", ["id", "at"], dates="at")


def test_missing_json_key_lists_the_others(refusal, write):
    write("a.jsonl", '{"id": 1}\n{"id": 2, "txt": "a"}\n')
    assert "The columns are: 'id', 'txt'. Did you mean 'txt'?" in refusal("a.jsonl")


def test_a_whole_number_is_spelled_one_way(read, write):
    assert read(write("a.csv", "id,text\n12.0,sürüm 2.0\n13,12.000\n")) == [("12", "sürüm 2.0"), ("13", "12.000")]


def test_empty_sources(read, write):
    assert read(write("a.csv", "id,text\n")) == []
    assert read(write("a.jsonl", ""), where="stars > 1") == []


CUT_GZIP = gzip.compress(b"id,text\n" + b"".join(b"%d,a\n" % number for number in range(80_000)))[:-900]


@pytest.mark.parametrize(
    ("files", "source", "said"),
    [
        ({}, "in/a.csv", "Nothing is at"),
        ({}, "in/*.csv", "Nothing is at"),
        ({}, " ", "blank"),
        ({"in/_SUCCESS": ""}, "in", "no data files"),
        ({"a.csv": ""}, "a.csv", "without even a header"),
        ({"saat 14:05.csv": "id,text"}, "saat 14:05.csv", "colon in its name"),
        ({"in/14:05.parquet": "PAR1"}, "in", "colon in its name"),
        ({"a.docx": "x"}, "a.docx", "format of a.docx is unknown"),
        ({"in/a.csv": "id,text", "in/b.jsonl": "{}"}, "in", "mixes CSV (a.csv) and JSON Lines (b.jsonl)"),
        ({"in/a.csv": "id,text", "in/_b.csv": "id,text"}, "in", "Spark would skip _b.csv"),
        ({"in/a.csv": "id,text", "in/2/b.csv": "id,yorum"}, "in", "In 2/b.csv, there is no column 'text'"),
        ({"a.csv": b"PK\x03\x04"}, "a.csv", "it is an xlsx workbook"),
        ({"a.csv": gzip.compress(b"id,text")}, "a.csv", "Add .gz"),
        ({"a.csv.gz": "id,text"}, "a.csv.gz", "not what its name says"),
        ({"a.csv.gz": CUT_GZIP}, "a.csv.gz", "In a.csv.gz, the gzip data is damaged"),
        ({"a.parquet": "id,text"}, "a.parquet", "not what its name says"),
        ({"a.xlsx": b"\xd0\xcf\x11\xe0"}, "a.xlsx", "old or password-protected"),
        ({"a.xlsx": b"PK\x03\x04"}, "a.xlsx", "workbook is damaged"),
    ],
)
def test_refusals(refusal, write, files, source, said):
    for name, content in files.items():
        write(name, content)
    assert said in refusal(source)


@pytest.mark.parametrize(
    "source",
    [
        "nosuchfs://anahtar:giz/l@i@bucket/a.csv",
        "nosuchfs://anahtar:12/giz li@bucket/a.csv",
        "nosuchfs://anahtar@bucket/a.csv",
        "nosuchfs://bucket/a.csv?X-Amz-Signature=imza",
        "jdbc:nosuchdb:anahtar/gizli@host",
    ],
)
def test_credentials_are_refused_and_not_shown(refusal, source):  # Hadoop has no such scheme, so connects to nothing
    message = refusal(source)
    assert message.startswith("`source` ")
    assert not any(secret in message for secret in ("anahtar", "giz", "imza"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at s3a://key:se/c@ret@bucket/a, as se%2Fc%40ret", "at s3a://bucket/a, as ***"),
        ("gs://token@bucket/a?X-Goog-Signature=abc&b=2 failed", "gs://bucket/a failed"),
        *((uri, uri) for uri in ("hdfs://nn:8020/user/ali@KURUM/a", "abfss://box@account/a", "s3a://b/202?/month=1")),
    ],
)
def test_credentials_leave_messages_and_other_addresses_stay(text, shown):
    assert without_credentials(text) == shown


def test_quoted_line_breaks_are_read_in_parallel(spark, write, tmp_path, small_blocks):
    rows = [(f"{number:05}", 'Sular kesik\n\n"1,2"\n' * (number % 4 + 1)) for number in range(8_000)]
    pd.DataFrame(rows, columns=["id", "text"]).to_csv(write("a.csv", ""), index=False)
    read = read_source(spark, "a.csv", tmp_path, ["id", "text"]).withColumn("task", F.spark_partition_id()).collect()
    assert sorted((row.id, row.text) for row in read) == rows
    assert len({row.task for row in read}) > 2


def test_a_file_that_cannot_be_cut_is_dealt_out(spark, write, tmp_path, monkeypatch):
    monkeypatch.setattr(scans, "FEWEST_ROWS", 10)
    monkeypatch.setattr(type(spark.sparkContext), "defaultParallelism", 8)
    write("a.csv.gz", gzip.compress(b"id\n" + b"1\n" * 100))
    pd.DataFrame({"id": range(100)}).to_parquet(tmp_path / "a.parquet")
    for name in ("a.csv.gz", "a.parquet"):
        tasks = read_source(spark, name, tmp_path, ["id"]).select("id", F.spark_partition_id().alias("task")).collect()
        assert (len(tasks), len({row.task for row in tasks})) == (100, 8)


def test_listing_makes_no_call_into_the_jvm_for_each_file(spark, write, tmp_path, monkeypatch):
    for number in range(300):
        write(f"in/{number % 100}/{number}.csv", "id\n1\n")
    client, calls = spark.sparkContext._gateway._gateway_client, []
    send = client.send_command
    monkeypatch.setattr(client, "send_command", lambda text, **how: calls.append(text[0]) or send(text, **how))
    assert len(take_snapshot(spark, "in", tmp_path).uris) == 300
    assert calls.count("c") < 150
