"""Settling and planning, against the rules written out in plain Python. Each id is one random case."""

from collections import Counter
from datetime import datetime

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from pyspark.sql import functions as F

from kalbur.config import Task
from pipelines.plan import count_rows, plan_rows
from pipelines.rows import normalise
from pipelines.settling import settle

TASK = Task(source="-", id="id", text="text", keep="kept", updated_at="at")
DAYS = [None, datetime(2026, 1, 1), datetime(2026, 1, 2)]
VERSION = st.tuples(st.sampled_from(["a", "b", " "]), st.sampled_from([None, 1]), st.sampled_from(DAYS))
PUBLISHED = st.none() | st.tuples(st.sampled_from(["a", "b"]), st.sampled_from([None, 1]), st.sampled_from(DAYS))
CASES = st.lists(st.tuples(st.lists(VERSION, min_size=1, max_size=4), PUBLISHED), min_size=150, max_size=150)


def expected(versions, published):
    def age(version):
        return DAYS.index(version[2])

    newest = [version for version in versions if age(version) == max(map(age, versions))]
    if published and age(newest[0]) < age(published):
        kept = []
    elif len(set(newest)) > 1:
        kept = [("quarantined", "reject")] * len(newest)
    elif newest[0][0] == " ":
        kept = [("quarantined", "reject")]
    elif published and published[0] == newest[0][0]:
        kept = [("unchanged", None if published == newest[0] else "refresh")]
    else:
        kept = [("classified", "score")]
    return Counter(kept + [("duplicate", None)] * (len(versions) - len(kept)))


def rows_of(spark, rows, task=TASK):
    source = spark.createDataFrame(rows, "id long, text string, kept long, at timestamp")
    return normalise(source, task, "salt", {}).withColumn("forgotten", F.lit(False))


def no_quarantine(rows):
    return rows.limit(0).withColumn("row_key", F.lit(""))


@settings(max_examples=4, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
@given(cases=CASES)
def test_every_row_gets_the_outcome_that_the_rules_give(spark, cases):
    source = rows_of(spark, [(n, *version) for n, (versions, _) in enumerate(cases) for version in versions])
    published = rows_of(spark, [(n, *old) for n, (_, old) in enumerate(cases) if old])
    plan = plan_rows(settle(source, True), published, no_quarantine(source), rescore=False, dated=True)
    found = [Counter() for _ in cases]
    for row in plan.collect():
        found[row.id][row.outcome, row.change] += 1
    assert found == [expected(*case) for case in cases]


def test_the_gate_counts_copies_of_new_rows_but_not_older_versions_or_copies_of_old_rows(spark):
    new, old = (1, "a", None, DAYS[2]), (2, "b", None, DAYS[2])
    source = rows_of(spark, [new, new, new, (1, "b", None, DAYS[1]), (1, "b", None, DAYS[1]), old, old])
    plan = plan_rows(settle(source, True), rows_of(spark, [old]), no_quarantine(source), rescore=False, dated=True)
    counts = count_rows(plan)
    assert (counts.fresh, counts.copies, counts.duplicate, counts.mean_bytes) == (3, 2, 5, 1)


def test_a_row_that_someone_else_inserted_is_replaced(spark):
    source = rows_of(spark, [(1, "a", None, None)])
    inserted = source.withColumn("text_hash", F.lit(None).cast("string"))
    plan = plan_rows(settle(source, True), inserted, no_quarantine(source), rescore=False, dated=True)
    assert [(row.change, row.published) for row in plan.collect()] == [("score", True)]


def test_reasons(spark):
    rows = [
        ("1", "x" * 1_000_001, None),
        ("2", "\u200b\n<BR/><html><b> </b>&#160;</html>", None),
        (" ", "metin", None),
        ("4", "metin", "dün"),
        ("4", "eski", "1.2.2026"),
        ("5", "<3", ""),
    ]
    task = Task(source="-", id="id", text="text", updated_at="at")
    settled = settle(normalise(spark.createDataFrame(rows, "id string, text string, at string"), task, "", {}), True)
    assert {tuple(row) for row in settled.where("not duplicate").select("id", "reason").collect()} == {
        ("1", "text too long"),
        ("2", "empty text"),
        (None, "missing id"),
        ("4", "unreadable updated_at"),
        ("5", None),
    }


def test_hashes_depend_on_the_secret_and_an_id_that_is_text_is_hashed(spark):
    source = spark.createDataFrame([("0532 123 45 67",)], "text string")
    one, other = (normalise(source, Task(source="-", id="text", text="text"), salt, {}).first() for salt in "ab")
    assert one.text_hash != other.text_hash
    assert one.id == one.text_hash
