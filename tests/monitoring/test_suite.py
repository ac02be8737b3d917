import json

import pytest
from pyspark.sql.functions import lit

from expectations import gate
from expectations.judging import judge, new_context
from expectations.suite_file import read_suite
from kalbur.config import Task
from kalbur.errors import InputError
from pipelines.run import Run
from pipelines.user_suite import check_source
from pipelines.warehouse import Warehouse

NOT_NULL = {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "şehir"}}


def expect(kind, severity="critical", description=None, **arguments):
    return {"type": f"expect_{kind}", "kwargs": arguments, "severity": severity, "description": description}


def test_the_gate_judges_each_check_by_its_own_limits():
    checks = [gate.between("same", 0.2, "", high=0.2), gate.between("same", 0.21, "", high=0.2)]
    checks += [
        gate.Check("judged", 1, "", "", "any", passed=False, severity="warning"),
        gate.between("x", 3, "", low=2),
    ]
    results = judge(checks)
    assert results.passed.tolist() == [True, False, False, True]
    assert results.severity.tolist() == ["critical", "critical", "warning", "critical"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_suite_is_read_however_it_was_saved(tmp_path, encoding):
    old_style = {"expectation_type": NOT_NULL["type"], "kwargs": {"column": "il"}, "severity": "WARNING"}
    (tmp_path / "s").write_text(json.dumps({"expectations": [NOT_NULL, old_style]}, ensure_ascii=False), encoding)
    found = [(one.column, one.severity.value) for one in read_suite(tmp_path / "s").expectations]
    assert found == [("şehir", "critical"), ("il", "warning")]


def test_a_suite_that_the_library_wrote_is_read(tmp_path):
    import great_expectations as gx

    new_context()
    suite = gx.ExpectationSuite("mine", [gx.expectations.ExpectColumnValuesToBeUnique(column="id", severity="info")])
    (tmp_path / "s").write_text(json.dumps(suite.to_json_dict()))
    assert [(one.column, one.severity.value) for one in read_suite(tmp_path / "s").expectations] == [("id", "info")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b'{"expectations": [],}', "not valid JSON.*line 1"),
        ('{"name": "şehir"}'.encode("cp1254"), "not UTF-8"),
        (b"[]", "no expectations"),
        ([NOT_NULL, "x"], "Expectation 2.*no `type`"),
        ([expect("column_values_to_not_be_nul")], "Did you mean 'expect_column_values_to_not_be_null'"),
        ([expect("column_values_to_not_be_null")], "column field required"),
        ([expect("column_values_to_not_be_null", column="a", mostli=1)], "mostli"),
        ([NOT_NULL | {"mostly": 0.5}], "inside `kwargs`"),
        ([NOT_NULL | {"severity": "warn"}], "Did you mean 'warning'"),
    ],
)
def test_a_bad_suite_is_refused_with_its_cause(tmp_path, content, message):
    if content is not None:
        raw = content if isinstance(content, bytes) else json.dumps({"expectations": content}).encode()
        (tmp_path / "suite.json").write_bytes(raw)
    with pytest.raises(InputError, match=message):
        read_suite(tmp_path / "suite.json")


def test_a_suite_sees_every_column_and_keeps_no_value(spark, tmp_path):
    rows = [(1, "Ayşegül <script>x</script>", "Sivas", 5321234567), (2, "ali@ornek.com", None, 1), (3, "a", None, 1)]
    frame = spark.createDataFrame(rows, "id long, text string, `şehir` string, tel long").withColumn("<u>x", lit(1))
    frame.toPandas().to_parquet(tmp_path / "source.parquet")
    query = {"unexpected_rows_query": "select * from {batch} where tel > 1"}
    expectations = [
        expect("table_columns_to_match_ordered_list", column_list=["id", "text", "şehir", "tel", "<u>x"]),
        NOT_NULL | {"severity": "warning"},
        expect(
            "column_values_to_be_in_set",
            column="text",
            value_set=["<b>=1+1", "0532 987 65 43"],
            result_format="COMPLETE",
        ),
        expect("column_max_to_be_between", description="<script>y</script>", column="tel", max_value=9),
        expect("column_distinct_values_to_be_in_set", column="şehir", value_set=["Van"]),
        expect("column_values_to_not_be_null", column="<i>yok"),
        {"type": "unexpected_rows_expectation", "kwargs": query},
    ]
    (tmp_path / "suite.json").write_text(json.dumps({"expectations": expectations}))
    task = Task(source="source.parquet", text="text", where="id < 3", suite=tmp_path / "suite.json")
    results = judge(check_source(Run(Warehouse(spark, str(tmp_path / "w")), "t", "classify"), tmp_path, task))
    found = {(row.observed, row.passed, row.severity) for row in results.itertuples()}
    assert found == {
        ("['id', 'text', 'şehir', 'tel', '<u>x']", True, "critical"),
        ("1 unexpected of 2 rows", False, "warning"),
        ("2 unexpected of 2 rows", False, "critical"),
        ("5321000000.0", False, "critical"),
        ("not as expected", False, "critical"),
        ('not measurable (Error: The column "<i>yok" in BatchData does not exist.)', False, "critical"),
        ("1", False, "critical"),
    }
    docs = tmp_path / "w" / "_data_docs" / "t"
    pages = "".join(page.read_text(encoding="utf-8") for page in docs.rglob("*.html"))
    assert (docs / "index.html").exists()
    assert "şehir" in pages
    for private in ("Ayşegül", "ali@", "Sivas", "5321234567", "987 65"):
        assert private not in pages + results.to_csv()
    for markup in ("<script>y", "<b>=1+1", "<i>yok", "<u>x"):
        assert markup not in pages
