"""Chooses the parent rows, runs each method on them, and keeps what is new and sound."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from kalbur.data.augment.generation import back_translate, generate
from kalbur.data.augment.masked_words import replace_masked_words
from kalbur.data.augment.negation import count_negations
from kalbur.data.augment.synonyms import replace_synonyms
from kalbur.data.augment_settings import AugmentSettings
from kalbur.data.noise import typos
from kalbur.data.words import WORD, capitals, text_key
from kalbur.text import BUILT_IN, Masking, clean, fold

_CAPITALS_SHARE, _ENGLISH_KEYBOARD_SHARE = 0.15, 0.3


@dataclass(frozen=True)
class Method:
    origin: str
    setting: str  # the setting that turns it on
    write: Callable[[pd.DataFrame, pd.DataFrame, AugmentSettings], list[str]]  # parents, train rows -> a text each
    rewords: bool = True  # the text says what its parent says, so it must keep the parent's negations


def _add_typing_noise(parents: pd.DataFrame, train: pd.DataFrame, settings: AugmentSettings) -> list[str]:
    random = Random(settings.seed)
    texts = [typos(text, random, settings.word_rate) for text in parents["text"]]
    texts = [fold(text) if random.random() < _ENGLISH_KEYBOARD_SHARE else text for text in texts]
    return [_shout(text) if random.random() < _CAPITALS_SHARE else text for text in texts]


def _shout(text: str) -> str:
    return WORD.sub(lambda match: capitals(match[0]), text)


METHODS = [
    Method("typing_noise", "typing_noise", _add_typing_noise),
    Method("synonyms", "synonyms_file", replace_synonyms),
    Method("masked_synonyms", "synonyms_model", replace_masked_words),
    Method("back_translation", "translation_model", back_translate),
    Method("generation", "generation_model", generate, rewords=False),
]


def augment(rows: pd.DataFrame, settings: AugmentSettings, masking: Masking = BUILT_IN) -> pd.DataFrame:
    """The rows, then new train rows. `origin` names a new row's method, and `parent` the row that it came from.

    A new row has its parent's other columns, such as `id` and `group`. A source row's `parent` is -1.
    """
    rows = rows.assign(origin=rows.get("origin", "source"), parent=rows.get("parent", -1))
    train = rows[rows["split"].eq("train") & rows["origin"].eq("source")]
    methods = [method for method in METHODS if getattr(settings, method.setting)]
    if train.empty or not methods:
        return rows
    parents = _choose_parents(train, settings)
    made = pd.concat([_run(method, parents, train, settings, masking) for method in methods], ignore_index=True)
    keys = made["text"].map(text_key)
    new = made[~(keys.duplicated() | keys.isin({"", *map(text_key, rows["text"])}))]
    return pd.concat([rows, new.set_axis(rows.index.max() + 1 + pd.RangeIndex(len(new)))])


def _choose_parents(train: pd.DataFrame, settings: AugmentSettings) -> pd.DataFrame:
    """Each train row `copies` times. Over `max_rows`, the labels take turns, so that small ones lose least."""
    shuffled = train.sample(frac=1, random_state=np.random.default_rng(settings.seed))
    tries = pd.concat([shuffled.assign(parent=shuffled.index)] * settings.copies, ignore_index=True)
    turns = tries.groupby("label").cumcount().sort_values(kind="stable")
    return tries.loc[turns.index[: settings.max_rows]]


def _run(
    method: Method, parents: pd.DataFrame, train: pd.DataFrame, settings: AugmentSettings, masking: Masking
) -> pd.DataFrame:
    made = parents.assign(text=clean(method.write(parents, train, settings), masking), origin=method.origin)
    if method.rewords:
        return made[made["text"].map(count_negations) == parents["text"].map(count_negations)]
    return made
