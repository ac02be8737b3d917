import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbur.text import PREPARATIONS, Masking, Preparation, clean, mask, mask_identifiers

POLICY = Masking({"POLICE": r"PLC-\d{6}"})


def test_a_pattern_is_written_as_its_name():
    text = "PLC-123456 poliçem, tel 0555 000 00 00"
    assert mask(text, POLICY) == "[POLICE] poliçem, tel [TELEFON]"
    assert clean([text, "PLC&#45;123456", "PLC-1"], POLICY) == ["[POLICE] poliçem, tel [TELEFON]", "[POLICE]", "PLC-1"]


def test_a_pattern_lays_no_part_of_a_built_in_kind_bare():
    assert mask("05550000000", Masking({"KOD": r"0555\d\d"})) == "[TELEFON]"
    assert mask("PLC-5550000000", Masking({"POLICE": r"PLC-\d+"})) == "[POLICE]"


@pytest.mark.parametrize(
    ("patterns", "allow", "cause"),
    [
        ({"police": "a"}, (), "upper-case ASCII"),
        ({"POLİÇE": "a"}, (), "upper-case ASCII"),
        ({"": "a"}, (), "upper-case ASCII"),
        ({"A": "(a"}, (), "not a regular expression"),
        ({"A": r"\d*"}, (), "empty string"),
        ({"A": r"\b"}, (), "empty string"),
        ({"A": "[A-Z]{4}"}, (), r"matches the mask \[TCKN\]"),
        ({"PLC1": r"PLC\d"}, (), r"matches the mask \[PLC1\]"),
        ({}, (" ",), "no letter or digit"),
        ({}, "Sabiha Gökçen", "not a list"),
    ],
)
def test_bad_rules_are_refused_with_their_cause(patterns, allow, cause):
    with pytest.raises(ValueError, match=cause):
        Masking(patterns, allow)


CREEPING = [r"\b\d", r"(?<=no )\S+", r"\S+ x", r"(?<=\] )x", r"\] \[", r"\d(?=\[)", r"x\W+", r"(?<=\d)\D"]


@given(
    st.lists(st.sampled_from(CREEPING), min_size=1, max_size=3),
    st.lists(st.sampled_from(["no ", "x", " ", "1", "[AD]", "[", "]", "05550000000"]), max_size=20).map("".join),
)
def test_any_pattern_settles(patterns, text):
    masking = Masking({f"OWN{'ABC'[place]}": pattern for place, pattern in enumerate(patterns)})
    cleaned = clean([text], masking)
    assert clean(cleaned, masking) == cleaned


@pytest.mark.parametrize("pattern", [r"\b\d", r"\d\b"])
def test_a_pattern_that_creeps_along_a_text_masks_it_whole(pattern):
    assert mask("a " + "1" * 5_000, Masking({"RAKAM": pattern})) == "[RAKAM]"


def test_a_pattern_that_backtracks_for_ever_masks_its_text_whole(monkeypatch, caplog):
    monkeypatch.setattr("kalbur.text.masking.patterns._SECONDS", 0.05)
    assert mask("a" * 80 + "!", Masking({"YAVAS": "(a|aa)+$"})) == "[YAVAS]"
    assert "YAVAS is too slow" in caplog.text


@pytest.mark.parametrize(
    "written", ["Ayşe Gökçen", "AYŞE GÖKÇEN", "ayse gokcen", "Ayşe  Gökçen'de", "ayşe gökçendeydik"]
)
def test_an_allowed_phrase_is_never_masked(written):
    text = f"Ben {written}, adım Mehmet Denemeci"
    assert clean([text], Masking(allow=("Ayşe Gökçen",))) == [f"Ben {written}, adım [AD]"]


def test_an_allowed_number_or_address_stays_and_no_other():
    masking = Masking({"POLICE": r"PLC-\d{6}"}, ("0850 000 00 00", "destek@example.com", "PLC-000000", "kisi"))
    kept = "(0850) 0000000, destek@example.com, PLC-000000"
    assert mask(f"{kept}; 0850 000 00 01, kisi@example.com", masking) == f"{kept}; [TELEFON], [EPOSTA]"


def test_mask_identifiers_leaves_names():
    assert mask_identifiers("Ben Ayşe Örnekoğlu 0555 000 00 00") == "Ben Ayşe Örnekoğlu [TELEFON]"


@pytest.mark.parametrize("name", PREPARATIONS)
@pytest.mark.parametrize("own", ["AD", "SIFRE"])
def test_preparations_treat_every_built_in_mask_alike(name, own):
    preparation = Preparation.fit(name, ["dün geldi"])
    [expected, prepared] = preparation.apply(["dün [TCKN]'ye geldi", f"dün [{own}]'ye geldi"])
    assert prepared == expected.replace("TCKN", own).replace("tckn", own.lower())


def test_a_word_in_brackets_is_prepared_as_stored_models_learned_it():
    assert Preparation("folded").apply(["[Acil] kargo [POLICE]"]) == ["[acil] kargo [police]"]
