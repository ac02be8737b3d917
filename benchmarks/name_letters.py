"""Fit the weights by which spelling tells a foreign name from a Turkish word: python -m benchmarks.name_letters

It needs `pip install Faker==40.83.0`. Masks change with the weights, so raise `EDITION` in masking_rules.py too.
"""

import importlib
import pkgutil
import random
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from kalbur.text.dictionary import lemmas_by_form
from kalbur.text.masking.lexicon import is_ordinary, lexicon
from kalbur.text.masking.name_letters import UNIT, triples
from kalbur.text.masking.plain import plain

FOLDER = Path(__file__).parents[1] / "kalbur/text/data/names"
FORMS = 60_000
FEWEST_FORMS = 4
# As Turkish writes these names, in plain form.
CYRILLIC = dict(zip("абвгдежзийклмнопрстуфхцчшыэіє", "abvgdejziyklmnoprstufhscsieie", strict=True))
IN_LATIN = str.maketrans(CYRILLIC | {"я": "ya", "ю": "yu", "ё": "yo", "ь": "", "ц": "ts"})


def faker_names(kind: str) -> set[str]:
    """The plain names of one word in all of Faker's locales. `kind` is "first" or "last"."""
    people = importlib.import_module("faker.providers.person")
    names: set[str] = set()
    for locale in pkgutil.iter_modules(people.__path__):
        provider = importlib.import_module(f"{people.__name__}.{locale.name}").Provider
        for attribute in dir(provider):
            listed = getattr(provider, attribute)
            if f"{kind}_" in attribute and "names" in attribute and isinstance(listed, Collection):
                names.update(plain(name.lower().translate(IN_LATIN)) for name in listed if isinstance(name, str))
    return {name for name in names if re.fullmatch("[a-z]{3,20}", name)}


def turkish_words() -> tuple[set[str], set[str]]:
    """The dictionary's plain lemmas and forms. It holds names too, which have few forms without an apostrophe."""
    entries = [(form, lemma) for form, lemma in lemmas_by_form().items() if (form + lemma).isalpha()]
    sizes = Counter(lemma for _, lemma in entries)
    lemmas = {lemma for lemma, size in sizes.items() if size >= FEWEST_FORMS}
    return set(map(plain, lemmas)), {plain(form) for form, lemma in entries if lemma in lemmas}


def letter_weights(names: Collection[str], words: Collection[str]) -> dict[str, int]:
    """Fit a weight for each run of three letters, whose sum over a word is the log-odds that it is a name."""
    counter = CountVectorizer(analyzer=triples, min_df=5)
    counts = counter.fit_transform([*sorted(names), *sorted(words)])
    model = LogisticRegression(C=0.3, fit_intercept=False, class_weight="balanced", max_iter=300)
    model.fit(counts, [True] * len(names) + [False] * len(words))
    weights = (model.coef_[0] / UNIT).round().astype(int).tolist()
    return {triple: weight for triple, weight in zip(counter.get_feature_names_out(), weights, strict=True) if weight}


def write(name: str, entries: Iterable[str]) -> None:
    """Store a list, sorted, in lines of 120 characters."""
    lines = textwrap.fill(" ".join(sorted(entries)), 120, break_on_hyphens=False)
    (FOLDER / f"{name}.txt").write_text(lines + "\n", encoding="utf-8")


def main() -> None:
    """Fit on our foreign first names and on Faker's names that are no Turkish word. No name is stored."""
    lemmas, forms = turkish_words()
    in_dictionary = set(map(plain, lemmas_by_form()))
    known = lexicon()
    names = known.first_names - known.turkish_first_names
    for kind in ("first", "last"):
        listed = faker_names(kind) - forms - known.things
        names |= {name for name in listed if not is_ordinary(name, 2 if name in in_dictionary else 4)}
    words = lemmas | known.stems | set(random.Random(0).sample(sorted(forms), FORMS))
    weights = letter_weights(names, words - names)
    write("letter_weights", (f"{triple}{weight}" for triple, weight in weights.items()))


if __name__ == "__main__":
    main()
