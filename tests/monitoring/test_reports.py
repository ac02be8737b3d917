import re
from dataclasses import replace
from datetime import date
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbur.evaluation.metrics import evaluate
from kalbur.models.candidate import Candidate, Options
from kalbur.models.training import train_model
from kalbur.reports.charts import MAX_MATRIX_LABELS, Axis, matrix
from kalbur.reports.curves import learning_curves, precision_by_coverage
from kalbur.reports.night import NightTables, night_report
from kalbur.reports.training import TrainingRun, training_report
from pipelines.schemas import SHARED
from tests.made_up import reviews

HOSTILE = "<script>a()</script> \"><img src=x> =1+1 '; drop table {{ 7*7 }} İğş"


class Page(HTMLParser):
    """What a browser would make of a report: the text of each table row, and of the whole."""

    def __init__(self, html):
        super().__init__()
        self.text, self.rows, self.cell, self.marked = "", [], False, []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "img", "link", "iframe")
        assert not {"src", "href"} & set(dict(attributes))
        if tag == "tr":
            self.rows.append([])
        elif tag == "td":
            self.rows[-1].append("")
        self.cell = tag == "td" or (self.cell and tag != "svg")
        if tag == "mark":
            self.marked.append(len(self.text))

    def handle_endtag(self, tag):
        self.cell &= tag != "td"

    def handle_data(self, data):
        self.text += data
        if self.cell:
            self.rows[-1][-1] += data


def table(name, *rows):
    return pd.DataFrame(list(rows), columns=SHARED[name].names)


@pytest.fixture(scope="module")
def run():
    rows = reviews(280).replace({"label": {"olumlu": HOSTILE}})
    rows.loc[0, "text"] = "berbat kötü bozuk <iframe2> =1+1 '; drop table"
    options = Options(target_precision=0.9)
    results = [train_model(Candidate.of(name), rows, options) for name in ("naive_bayes", "linear")]
    finding = {"kind": "duplicate", "rank": 1, "text": HOSTILE, "label": HOSTILE, "detail": HOSTILE}
    terms = [{"label": label, "n": 1, "term": HOSTILE[:9], "count": 3, "rows_read": 9} for label in (None, HOSTILE)]
    audit = {"findings": {"duplicate": 1}, "examples": table("data_audit", finding), "terms": table("terms", *terms)}
    return TrainingRun("reviews", "run", results, {"knn": HOSTILE}, results[1], rows, options, **audit)


def test_the_training_report_shows_the_figures_and_keeps_text_as_text(run):
    page = Page(training_report(run))
    assert page.rows[1][:3] == ["1. linear (folded)", "100.0%", "97.5%"]
    assert ["knn", f"failed {HOSTILE}"] in page.rows
    [weakest] = [row for row in page.rows if row[:6] == [HOSTILE, "", "97.4%", "100.0%", "95.0%", "20"]]
    assert weakest[7:] == ["100.0%", "100.0%", "5.0%"]
    assert f"The weakest label is {HOSTILE!r}" in page.text
    assert [HOSTILE, "olumsuz", "1", "5.0%"] in page.rows
    assert [run.rows.text[0], HOSTILE, "olumsuz"] in [row[:3] for row in page.rows]
    assert any(page.text.startswith("berbat", place) for place in page.marked)
    assert [HOSTILE] * 3 in page.rows
    assert ["All labels", "<script>a\xa03", "", ""] in page.rows


def test_a_report_needs_no_test_rows_audit_or_terms(run):
    rows = run.rows[run.rows.split != "test"].head(24)
    best = train_model(Candidate.of("linear"), rows)
    bare = replace(run, results=[best], best=best, rows=rows, findings=None, terms=table("terms"))
    text = Page(training_report(bare)).text
    assert all(part in text for part in ("There are no test rows", "The audit failed", "No terms were counted"))


def test_learning_curves_use_no_test_rows(run):
    curves = learning_curves(run.results, run.rows, run.options)
    assert list(curves["linear (folded)"]) == [25, 50, 100, 200]
    assert learning_curves(run.results, run.rows[run.rows.split != "test"], run.options) == curves
    assert list(learning_curves([], run.rows, run.options)) == ["linear (folded)"]


@given(st.lists(st.tuples(st.sampled_from([0.5, 0.6, 0.9, 1.0]), st.booleans()), min_size=1, max_size=30))
def test_each_point_of_precision_is_what_its_threshold_gives(rows):
    confidence, right = map(np.array, zip(*rows, strict=True))
    curve = precision_by_coverage(confidence, right)
    assert curve.coverage.iloc[-1] == 1
    for threshold, coverage, precision in curve.to_numpy():
        assert (coverage, precision) == ((confidence >= threshold).mean(), right[confidence >= threshold].mean())


@given(st.lists(st.floats(0, 1), min_size=1, max_size=3))
def test_an_axis_holds_its_values_under_distinct_ticks(values):
    axis = Axis.shares("", values)
    assert all(0 <= axis.place(value, 0, 100) <= 100 for value in values)
    assert len(set(map(axis.show, axis.ticks))) == len(axis.ticks) <= 9


def test_a_matrix_of_many_labels_keeps_the_commonest():
    actual = pd.Series([*map(str, range(200)), "199", "199"])
    drawn = matrix(evaluate(actual, actual.mask(actual.index > 200, "0")).confusion)
    assert (drawn["labels"][0], len(drawn["labels"]), drawn["left_out"]) == ("199", MAX_MATRIX_LABELS, 80)
    assert [(cell["row"], cell["column"], cell["share"]) for cell in drawn["mistakes"]] == [(0, 1, 1 / 3)]


def test_the_night_report_shows_the_figures_and_keeps_text_as_text():
    night = {"run_id": "b", "status": "succeeded", "started_at": pd.Timestamp("2024-03-20"), "rows_read": 1234}
    shift = {"run_id": "b", "measure": "labels", "reference": "training", "shift": 0.5, "max_shift": 0.2}
    shift |= {"drifted": True, "label": "<script>", "value": 0.9, "reference_value": 0.4, "rows_read": 300}
    days = {date(2024, 3, 19): 5, date(2024, 3, 13): 1, date(2024, 3, 12): 2, date(2020, 1, 1): 7, date(2999, 1, 1): 9}
    tables = NightTables(
        runs=table("runs", night, night | {"run_id": "a", "status": "failed", "error": "a row's text"}),
        checks=table("quality_checks", {"check": HOSTILE, "observed": "1", "expected": HOSTILE, "passed": False}),
        rising=table("rising_terms", {"rank": 1, "term": "<script>", "count": 9, "reference": "training"}),
        rejects=pd.DataFrame({"reason": ["empty text"], "count": [4]}),
        drift=table("drift", shift, shift | {"run_id": "a"}),
        daily=pd.DataFrame(
            {"day": list(days), "label": HOSTILE, "rows": days.values(), "needs_review": 1, "corrected": 0}
        ),
    )
    page = Page(night_report("reviews", tables))
    assert re.search(r"1,234\s*read", page.text)
    assert ["failed", HOSTILE, "1", HOSTILE] in page.rows
    change = "the share of '<script>' went from 40.0% to 90.0%"
    assert ["drifted", "labels", "training", change, "0.50", "0.20", "300"] in page.rows
    assert [HOSTILE, "", "8", "100.0%", "6", "2", "3", "0"] in page.rows
    assert "a row's text" not in page.text
