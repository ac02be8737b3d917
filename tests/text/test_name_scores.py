"""The score for names that no list is sure of, and the tables that pick the words for it."""

import pytest

from kalbur.text import clean, mask
from kalbur.text.masking.lexicon import lexicon
from kalbur.text.masking.name_letters import UNIT, LetterTables, name_odds
from kalbur.text.masking.name_sieve import Sifted
from kalbur.text.masking.names import _sieve
from kalbur.text.masking.scan import scans_of


def scan_of(text):
    [(_, scan)] = scans_of([text])
    return scan


@pytest.mark.parametrize("name", ["ornellini", "denemovski", "brandhoff", "ornekkinen"])
def test_the_letters_tell_a_foreign_name(name):
    assert name_odds(name) > 0


@pytest.mark.parametrize("word", ["bulasiklar", "yetistirici", "odenmemis", "kapagindaki"])
def test_the_letters_tell_a_turkish_word(word):
    assert name_odds(word) < 0


def test_the_tables_weigh_a_short_word_as_its_letters_do():
    words = ["ivo", "hoxha", "kapagi", "schmidt"]
    scan = scan_of(" ".join(words))
    tables = LetterTables()
    weights = tables.key_weights(scan.keys, tables.ending_weights(scan.ending_keys))
    assert weights * UNIT == pytest.approx(list(map(name_odds, words)))


def test_the_sieve_loses_no_listed_word():
    known = lexicon()
    scan = scan_of(" ".join(sorted(known.first_names | known.surnames | known.word_surnames | known.stems)))
    assert Sifted(scan, _sieve()).listed().words.tolist() == _sieve().lists.look_up(scan.keys).words.tolist()


def test_a_score_reads_no_word_of_another_text():
    texts = ["thorsten", "brandhoff", "thorsten", "de", "brandhoff", "aradı", "thorsten brandhoff aradı"]
    assert clean(texts) == [*texts[:-1], "[AD] aradı"]


@pytest.mark.parametrize(
    "message",
    [
        "Table already exists",
        "y contains previously unseen labels",
        "Column 'şikayetleri' has to hold whole numbers",
        "Cannot properly create JSON Lines through Hadoop",
    ],
)
def test_english_is_not_taken_for_names(message):
    assert mask(message) == message


def test_a_long_run_of_names_is_masked_and_no_more():
    masked = mask("ilk " + "thorsten brandhoff ve " * 200 + "son")
    assert set(masked.split()) == {"ilk", "[AD]", "ve", "son"}
