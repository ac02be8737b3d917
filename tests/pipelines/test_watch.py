"""Drift and terms on Spark and Delta."""

import pandas as pd
import pytest

from expectations.judging import judge
from kalbur.config import Task
from kalbur.errors import InputError
from kalbur.models.candidate import Candidate
from kalbur.models.training import train_model
from pipelines.drift import store_profile, watch
from pipelines.run import Run
from pipelines.terms import top_terms
from pipelines.threads import side_by_side
from pipelines.warehouse import Warehouse
from tests.made_up import reviews
from tests.project import Project


def test_terms_are_counted_per_label_and_for_all(spark):
    texts = ["IŞIK yok ve su yok", "İzmir'de su yok", "...", "ağaç", "zil"]
    rows = pd.DataFrame({"preparation": ["raw"] * 4 + ["full"], "label": list("aabba"), "text": texts})
    terms = (
        top_terms(spark, rows, top=2).fillna({"label": "all"}).set_index(["preparation", "label", "term"]).sort_index()
    )
    assert terms.loc["raw", "all"].T.to_dict("list") == {
        "yok": [1, 3, 2, 4],
        "su": [1, 2, 2, 4],
        "su yok": [2, 2, 2, 4],
        "izmir su": [2, 1, 1, 4],
        "izmir su yok": [3, 1, 1, 4],
        "yok su yok": [3, 1, 1, 4],
    }
    assert terms.loc["raw", "b"].T.to_dict("list") == {"ağaç": [1, 1, 1, 2]}
    assert terms.loc["full"].index.tolist() == [("a", "zil"), ("all", "zil")]
    assert top_terms(spark, rows[rows.text == "..."], top=2).empty


def test_a_watch_writes_nothing_until_it_is_recorded(spark, tmp_path):
    rows, project = reviews(280), Project(tmp_path)
    trained, warehouse = train_model(Candidate.of("linear"), rows), Warehouse(spark, str(project.warehouse))
    store_profile(Run(warehouse, "reviews", "train"), "model", trained, rows)

    def night(texts, model="model", **drift):
        task = Task(source="source", text="text", terms_rows=0, drift={"nights": 1} | drift)
        scored = spark.createDataFrame(trained.classifier.predict(texts).reset_index(names="id"))
        return watch(Run(warehouse, "reviews", "classify"), task, model, scored, len(texts))

    usual = night(reviews(300, seed=1).text.tolist())
    assert (usual.warnings, usual.checks, project.tables()) == ([], [], set())
    side_by_side(*usual.records(usual.terms()))
    strange = ["mahallede su kesintisi"] * 200
    gated = night(strange, gate=True)
    assert "drift of unknown_words from recent nights" in judge(gated.checks).query("not passed").check.tolist()
    assert night(strange, gate=True).checks == gated.checks
    warned = night(strange)
    assert "drift from training: unknown words went from 0.0% to 100.0%" in warned.warnings
    assert not warned.checks
    side_by_side(*warned.records(warned.terms()))
    assert project.table("drift").query("drifted").run_id.unique().tolist() == [warned.run.id]
    assert "su kesintisi" in project.table("rising_terms").term.tolist()
    assert len(list(project.warehouse.glob("_drift/reviews/*"))) == 1
    assert night(strange, model="lost").drift is None
    with pytest.raises(InputError, match="train again"):
        night(strange, model="lost", gate=True)
