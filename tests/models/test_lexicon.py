import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from kalbur.errors import InputError
from kalbur.models.counts.lexicon import Lexicon
from kalbur.models.counts.polarity import terms
from kalbur.models.settings.counts import LexiconSettings
from kalbur.text import Preparation
from tests.small_counts import examples, fit, predicted

LABELS = ["nötr", "olumlu", "olumsuz"]
POLES = {"positive": "olumlu", "negative": "olumsuz"}
SCORES = "# kelime\tpuan\nGüzel\t2\nbeğenmek\t1\nsorun\t-1\nKÖTÜ;-1,5\n\ntavsiye, +1\n"


@pytest.fixture
def from_file(tmp_path):
    def build(content, labels=LABELS, encoding="utf-8-sig", **settings):
        (file := tmp_path / "words.tsv").write_text(content, encoding=encoding)
        return fit("lexicon", examples(["a", "b", "c"], [0, 1, 1]), labels, file=file, **settings)

    return build


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("güzel değil", ["guzel_degil"]),
        ("güzel de değildi", ["guzel_degil"]),
        ("sorun yok", ["sorun_degil"]),
        ("beğenmedim", ["begen_degil"]),
        ("beğen_değil", ["begen_degil"]),
        ("tavsiye etmiyorum", ["tavsiye_degil"]),
        ("beğenmedim değil", ["begen"]),
        ("güzel! yok", ["guzel", "!", "yok"]),
    ],
)
def test_negation(text, expected):
    assert terms([text]).lists() == [expected]


@given(st.lists(st.lists(st.sampled_from(["güzel", "değil", "yok", "de", "!", "sevmedim"])).map(" ".join), max_size=4))
def test_negation_never_reaches_into_another_row(texts):
    assert terms(texts).lists() == [terms([text]).lists()[0] for text in texts]


@pytest.mark.parametrize("preparation", ["full", "light"])
def test_signed_scores(from_file, preparation):
    expected = {
        "Çok güzeldi": "olumlu",
        "Hiç güzel değil": "olumsuz",
        "Beğendim": "olumlu",
        "Beğenmedim": "olumsuz",
        "Sorun yok": "olumlu",
        "Tavsiye etmiyorum": "olumsuz",
        "Kötü ama güzel": "olumlu",
        "Kargo geldi": "nötr",
    }
    texts = Preparation(preparation).apply(list(expected))
    assert [LABELS[number] for number in predicted(from_file(SCORES, **POLES), texts)] == list(expected.values())


def test_scores_add_up(from_file):
    scores = from_file(SCORES, **POLES).scores(["güzel kötü sorun yok", "kargo"])
    np.testing.assert_allclose(scores.logits, [[0, 1.5, -1.5], [0, 0, 0]], atol=0.01)
    assert scores.known.tolist() == [True, False]


def test_words_with_labels(from_file):
    model = from_file('güzel,olumlu\n"kötü","olumsuz"\n', LABELS[1:])
    assert predicted(model, ["güzel", "kötü", "güzel değil", "kötü değil"]) == [0, 1, 1, 0]


def test_a_negated_entry_overrides_the_opposite_of_its_word(from_file):
    model = from_file("fena\t-2\nfena değil\t0.5\n", **POLES)
    np.testing.assert_allclose(model.scores(["fena", "fena değil"]).logits[:, 1], [-2, 0.5], atol=0.01)


def test_phrases_are_left_out_with_a_warning(from_file):
    with pytest.warns(UserWarning, match="1 phrases"):
        model = from_file("güzel\t1\nzaman kaybı\t-1\n", **POLES)
    assert model.entries.index.tolist() == ["guzel", "guzel_degil"]


def test_a_saved_model_does_not_need_the_file(from_file, tmp_path):
    model = from_file(SCORES, **POLES)
    model.save(tmp_path)
    model.settings.file.unlink()
    assert predicted(Lexicon(model.settings, LABELS).load(tmp_path, None), ["kötü", "kötü değil"]) == [2, 1]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("güzel\t1", {}, "line 1: '1' is a score. Set `positive` and `negative`"),
        ("# not\ngüzel\tolumluu", {}, "line 2: 'olumluu' is neither a label nor a score. Did you mean 'olumlu'"),
        ("güzel\tnan", POLES, "neither a label nor a score"),
        ("güzel", POLES, "line 1: write a word"),
        ("", POLES, "has no single word"),
        ("güzel\t1", POLES | {"positive": "iyi"}, "the label 'iyi', which no row has"),
        ("güzel\t1", POLES | {"encoding": "windows-1254"}, "is not UTF-8"),
    ],
)
def test_a_bad_file_names_its_fix(from_file, content, settings, message):
    with pytest.raises(InputError, match=message):
        from_file(content, **settings)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read the lexicon .*gone\.tsv"):
        fit("lexicon", examples(["a", "b"], [0, 1]), file=tmp_path / "gone.tsv")


@pytest.mark.parametrize(
    "settings", [POLES, {"file": "a", "positive": "x"}, {"file": "a", "positive": "x", "negative": "x"}]
)
def test_poles_come_as_a_pair_with_a_file(settings):
    with pytest.raises(ValidationError, match="Set all three"):
        LexiconSettings(**settings)


def test_induces_the_telling_words_and_negates_them_unseen():
    train = examples(["ürün güzel", "ürün kötü"] * 3 + ["ürün şahane", "ürün berbat"], [0, 1] * 4)
    model = fit("lexicon", train, size=2)
    assert model.entries.index.tolist() == ["guzel", "kotu", "guzel_degil", "kotu_degil"]
    np.testing.assert_allclose(model.entries.loc["guzel"], [np.log(2), -np.log(2)])
    assert predicted(model, ["güzel", "güzel değil", "kötü değil"]) == [0, 1, 0]


def test_with_no_common_word_the_commonest_label_is_given(tmp_path):
    model = fit("lexicon", examples(["bir", "iki", "üç"], [0, 1, 1]))
    model.save(tmp_path)
    assert predicted(Lexicon(model.settings, model.labels).load(tmp_path, None), ["bir"]) == [1]
