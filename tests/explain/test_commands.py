"""`kalbur predict`, `kalbur explain` and `kalbur.load`, on a warehouse that delta-rs writes."""

import io
import json
import re
import sys

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from pyarrow import fs

import kalbur
from jobs.cli import main
from kalbur import loading
from kalbur.errors import InputError
from kalbur.models.candidate import Candidate
from kalbur.models.training import fitted
from tests.made_up import reviews

LISTED = [
    ("reviews", "reviews-older", False, "_models/reviews-older", None),
    ("reviews", "reviews-newer", True, "_models/reviews-newer", None),
    ("reviews", "pruned", False, None, None),
    ("reviews", "failed", False, None, "out of memory"),
]


def write_config(folder, warehouse="ambar ı%20", tasks=("reviews",)):
    tables = "".join(f'[tasks.{task}]\nsource = "none.csv"\ntext = "text"\n' for task in tasks)
    (folder / "kalbur.toml").write_text(f'warehouse = "{warehouse}"\n{tables}', encoding="utf-8")
    return folder / "kalbur.toml"


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    root = tmp_path_factory.mktemp("project") / "ambar"
    for name, model in {"reviews-older": "lexicon", "reviews-newer": "linear"}.items():
        fitted(Candidate.of(model, "folded"), reviews(70)).classifier.save(root / "_models" / name)
    write_deltalake(root / "models", pa.table(list(zip(*LISTED, strict=True)), loading._COLUMNS))
    return root.rename(write_config(root.parent).parent / "ambar ı%20")


@pytest.fixture
def ask(warehouse, monkeypatch, capsys):
    monkeypatch.chdir(warehouse.parent)

    def run(*arguments, piped=b"", code=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
        assert main(arguments) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


def test_predict_prints_a_masked_table(ask):
    header, _, first, second = ask("predict", "harika ürün", "berbat\n0555 000 00 00", "--top-words", "1").splitlines()
    assert header.split() == ["label", "confidence", "runner_up", "needs_review", "review_reason", "top_words", "text"]
    assert (first.split()[0], first.split()[2:]) == ("olumlu", ["olumsuz", "False", "NULL", "harika", "harika", "ürün"])
    assert second.endswith(r"berbat\n[TELEFON]")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1254"])
def test_each_line_of_the_input_gets_an_answer(ask, encoding):
    rows = map(json.loads, ask("predict", "--json", piped="kırık\r\n\r\ngüzel".encode(encoding)).splitlines())
    assert [(row["text"], row["needs_review"], row["review_reason"]) for row in rows] == [
        ("kırık", False, None),
        ("", True, "unknown_text"),
        ("güzel", False, None),
    ]


def test_utf_16_is_named(ask):
    assert "Save it as UTF-8" in ask("predict", piped="kırık\n".encode("utf-16"), code=2)


def test_explain_shows_each_word(ask):
    shown = ask("explain", "harika süper ama kötü", "", "güzel " * 50)
    assert re.search(r"^kötü +-\d\.\d{3}  -+$", shown, re.MULTILINE)
    assert "unknown_text" in shown
    assert "the strongest 40 of 50 words" in shown
    answer = json.loads(ask("explain", "harika \x1b[2Jürün", "--json", "--method", "shap"))
    assert (answer["label"], answer["method"]) == ("olumlu", "shap")
    assert [word["text"] for word in answer["words"]] == ["harika", "[2Jürün"]


def test_a_model_is_found_by_config_id_or_folder(warehouse, tmp_path):
    config, older = warehouse.parent / "kalbur.toml", warehouse / "_models/reviews-older"
    assert kalbur.load(config).name == kalbur.load(str(config.parent), task="reviews").name == "linear"
    assert kalbur.load(config, model="reviews-older").name == kalbur.load(older).name == "lexicon"
    assert kalbur.load(tmp_path / "none.toml", model=str(older)).name == "lexicon"
    assert (
        kalbur.load(write_config(tmp_path, f"file://{warehouse}", ["other", "reviews"]), model="reviews-older").name
        == "lexicon"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "reviews-oldr"], "Did you mean 'reviews-older'"),
        (["--model", "failed"], "no model 'failed'"),
        (["--model", "pruned"], "was pruned"),
        (["--model", "no/such"], "has no kalbur.json"),
        (["--task", "review"], "Did you mean 'reviews'"),
        (["--top-words", "-1"], "0 or more"),
    ],
)
def test_errors_name_the_fix(ask, arguments, message):
    assert message in ask("predict", "iyi", *arguments, code=2)


@pytest.mark.parametrize(
    ("place", "tasks", "message"),
    [("new", ["a"], "kalbur train"), ("new", ["a", "b"], "--task"), ("dbfs:/kalbur", ["a"], "copy the model's folder")],
)
def test_a_model_that_cannot_be_found(tmp_path, place, tasks, message):
    with pytest.raises(InputError, match=message):
        kalbur.load(write_config(tmp_path, place, tasks))
    assert [file.name for file in tmp_path.iterdir()] == ["kalbur.toml"]


def test_a_model_in_an_object_store_is_copied_here(warehouse, tmp_path, monkeypatch):
    """A local folder stands in for the bucket."""
    (tmp_path / "bucket").symlink_to(warehouse)
    tables = {"s3://bucket/models": DeltaTable((warehouse / "models").as_uri())}
    monkeypatch.setattr(loading, "DeltaTable", tables.__getitem__)
    monkeypatch.setattr(fs, "S3FileSystem", lambda: fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem()))
    assert kalbur.load(write_config(tmp_path, "s3a://bucket/")).predict("harika").label[0] == "olumlu"
