import pandas as pd
import pytest
from pydantic import ValidationError

from kalbur.data.augment import augment
from kalbur.data.augment.generation import make_prompt
from kalbur.data.augment.negation import count_negations
from kalbur.data.augment.synonyms import read_synonyms
from kalbur.data.augment_settings import AugmentSettings
from kalbur.data.words import text_key
from kalbur.errors import InputError


def table(*records):
    rows = pd.DataFrame(records, columns=["text", "label", "split"])
    return rows.assign(origin="source", id=[f"id{number}" for number in rows.index])


def new_rows(rows, **settings):
    result = augment(rows, AugmentSettings(**settings))
    pd.testing.assert_frame_equal(result[: len(rows)], rows.assign(parent=-1))
    assert result.index.tolist() == list(range(len(result)))
    return result[len(rows) :]


@pytest.fixture
def synonyms(tmp_path):
    path = tmp_path / "synonyms.txt"
    path.write_text("# bir not\nhızlı, ivedi\nkötü; ilgisiz\nyok\tvar\nbizi, 0532 123 45 67\n", encoding="utf-8-sig")
    return path


def test_everything_is_off_by_default():
    assert new_rows(table(("Kargo geç geldi", "kötü", "train"))).empty


def test_synonyms_change_train_rows_only_and_never_a_negation(synonyms):
    rows = table(
        ("Hızlı kargo", "iyi", "train"),
        ("hızlı servis", "iyi", "validation"),
        ("hızlı destek", "iyi", "test"),
        ("İVEDİ destek", "iyi", "train"),  # its synonym is the test row
        ("kötü personel, stok yok", "kötü", "train"),
    )
    assert new_rows(rows, synonyms_file=synonyms, copies=3).to_numpy().tolist() == [
        ["İvedi kargo", "iyi", "train", "synonyms", "id0", 0]
    ]


def test_generated_text_is_masked(synonyms):
    assert new_rows(table(("bizi arayın", "a", "train")), synonyms_file=synonyms).text.tolist() == ["[TELEFON] arayın"]


def test_typing_noise_is_seeded_new_and_keeps_negation():
    rows = table(("Ürünü hiç beğenmedim, kargo gelmiyor [TELEFON]", "kötü", "train"))
    made = new_rows(rows, typing_noise=True, copies=60, word_rate=0.4)
    assert made.equals(new_rows(rows, typing_noise=True, copies=60, word_rate=0.4))
    assert made.text.map(text_key).nunique() == len(made) > 10
    assert set(made.text.map(count_negations)) == {3}
    assert made.text.str.endswith("[TELEFON]").all()


def test_small_labels_are_served_first(synonyms, sentences):
    labels = ["büyük"] * 20 + ["küçük"] * 2
    rows = table(*((f"hızlı {text}", label, "train") for text, label in zip(sentences(22), labels, strict=True)))
    assert new_rows(rows, synonyms_file=synonyms, max_rows=5).label.value_counts().to_dict() == {"büyük": 3, "küçük": 2}


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("beğendim", "beğenmedim"),
        ("geliyor", "GELMİYOR"),
        ("olur", "olmaz"),
        ("alacağım", "almayacağım"),
        ("alın", "almayın"),
        ("tavsiye ederim", "tavsiye etmem"),
        ("ilgili", "ilgisiz"),
        ("güzel", "güzel değil"),
    ],
)
def test_negations(positive, negative):
    assert (count_negations(positive), count_negations(negative)) == (0, 1)


def test_a_libreoffice_thesaurus(tmp_path):
    content = "ISO8859-9\nhızlı|2\n(sıfat)|çabuk|yavaş (antonym)\n-|Süratli\nşık|1\n-|zarif\n"
    (tmp_path / "th.dat").write_bytes(content.encode("iso8859-9"))
    assert read_synonyms(tmp_path / "th.dat") == {"hızlı": ["çabuk", "süratli"], "şık": ["zarif"]}


@pytest.mark.parametrize(
    ("content", "message"), [(None, "Cannot read"), (b"\xfe, a", "UTF-8"), (b"tek", "no synonyms")]
)
def test_bad_synonym_files(tmp_path, content, message):
    if content:
        (tmp_path / "synonyms.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_synonyms(tmp_path / "synonyms.txt")


@pytest.mark.parametrize("settings", [{"translation_model": "x"}, {"generation_prompt": "Yaz"}, {"noise": True}])
def test_bad_settings(settings):
    with pytest.raises(ValidationError):
        AugmentSettings(**settings)


def test_the_prompt():
    assert make_prompt("{label} {x}:\n{examples}", "iade", ["a\nb", "c", "c"]) == "iade {x}:\n- a b\n- c"
