"""A trained model with all that it needs: text preparation, label names and decision rule."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from kalbur import format_1
from kalbur.errors import InputError
from kalbur.evaluation.rule import DecisionRule
from kalbur.evaluation.scaling import Scaling
from kalbur.evaluation.thresholds import FLOOR
from kalbur.models.estimator import Predictor, Scores
from kalbur.models.kinds import MODELS
from kalbur.models.manifest import RULE, verify_own, write_manifest
from kalbur.models.texts import Texts, as_list
from kalbur.text import BUILT_IN, Masking, Preparation, clean

if TYPE_CHECKING:
    from kalbur.explain import Explanation

MAX_BATCH, MAX_BATCH_CHARACTERS = 50_000, 6_000_000  # what is scored at a time, which bounds the memory of a call


@dataclass
class Classifier:
    name: str
    labels: list[str]
    preparation: Preparation
    estimator: Predictor
    rule: DecisionRule = field(default_factory=DecisionRule)
    trained_masking: Masking | None = BUILT_IN  # of the text that it learned from; None is format 1's
    masking: Masking = BUILT_IN  # of the text that it returns. A task's newer settings go here
    word_logits: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False, compare=False)  # a cache

    @property
    def temperature(self) -> float:
        return self.rule.scaling.temperature

    @property
    def routes_by_label(self) -> bool:
        """Whether it has a threshold and a guard for each label. A format 1 model has one threshold for all."""
        return self.rule.held_back is not None

    def with_target(self, target_precision: float | None) -> Self:
        """Return a copy that routes for another target, with no retraining."""
        return replace(self, rule=self.rule.with_target(target_precision))

    def predict(self, texts: Texts, top_words: int = 0) -> pd.DataFrame:
        """Give each raw text `label`, `confidence`, `runner_up`, `needs_review`, `review_reason` and `text`.

        The last is repaired and masked.
        `top_words` adds a column of that name, with at most so many of the words that speak most for the label.
        """
        if top_words < 0:
            raise InputError(f"top_words is {top_words}. Give 0 or more.")
        parts = [self._predict(batch, top_words) for batch in _batches(as_list(texts))]
        predictions = pd.concat(parts, ignore_index=True)
        return predictions.set_axis(texts.index) if isinstance(texts, pd.Series) else predictions

    def clean_and_score(self, raw: list[str]) -> tuple[list[str], Scores]:
        """Return the texts as they may be shown, and their scores.

        The model reads each text masked as its train rows were, so a change of masking changes none of its labels.
        """
        cleaned = clean(raw, self.masking)
        if self.trained_masking == self.masking:
            return cleaned, self.scores(cleaned)
        if self.trained_masking is None:
            return cleaned, self.scores(format_1.clean(raw))
        return cleaned, self.scores(clean(raw, self.trained_masking))

    def _predict(self, raw: list[str], top_words: int) -> pd.DataFrame:
        cleaned, scores = self.clean_and_score(raw)
        predictions = self.decide(cleaned, scores).assign(text=pd.Series(cleaned, dtype=object))
        if top_words:
            from kalbur.explain.top_words import strongest_words

            words = strongest_words(self, cleaned, self.rule.classes(scores.logits), top_words)
            predictions["top_words"] = pd.Series(words, dtype=object)
        return predictions

    def explain(self, texts: Texts, method: str | None = None) -> "list[Explanation]":
        """For each raw text, its label and how much each of its words speaks for that label."""
        from kalbur.explain import explain

        return explain(self, texts, method)

    def scores(self, cleaned: Sequence[str]) -> Scores:
        scores = self.estimator.scores(self.preparation.lazily(cleaned))
        return scores._replace(known=scores.known & self.preparation.knows(cleaned))

    def understands(self, cleaned: Sequence[str]) -> np.ndarray:
        """Whether each text is in a language that it can read. Of an ensemble, only the members know the corpus."""
        members: Sequence[Classifier] = getattr(self.estimator, "members", [self])
        return members[0].preparation.understands(cleaned)

    def probabilities(self, scores: Scores) -> np.ndarray:
        return self.rule.probabilities(scores.logits)

    def decide(self, cleaned: Sequence[str], scores: Scores) -> pd.DataFrame:
        """Turn the scores of these texts into labels, and mark the rows that need review."""
        return self.rule.decide(scores.logits, scores.known & self.understands(cleaned), self.labels)

    def save(self, folder: Path) -> None:
        for name, part in (("preparation", self.preparation), ("weights", self.estimator)):
            (folder / name).mkdir(parents=True)
            part.save(folder / name)
        self.rule.save(folder / RULE)
        facts = {
            "model": self.name,
            "settings": self.estimator.settings.model_dump(mode="json"),
            "labels": self.labels,
            "routes_by_label": self.routes_by_label,
            "masking": self.trained_masking and asdict(self.trained_masking),
        }
        write_manifest(folder, facts)

    @classmethod
    def load(cls, folder: Path | str, gpu: int | None = None) -> Self:
        folder = Path(folder)
        manifest = verify_own(folder)
        kind, labels = MODELS[manifest["model"]], manifest["labels"]
        estimator = kind.blank(kind.settings(**manifest["settings"]), labels).load(folder / "weights", gpu)
        preparation = Preparation.load(folder / "preparation")
        classifier = cls(manifest["model"], labels, preparation, estimator, _stored_rule(folder, manifest))
        classifier.trained_masking = stored_masking(manifest)
        classifier.masking = classifier.trained_masking or BUILT_IN
        return classifier


def stored_masking(manifest: dict[str, Any]) -> Masking | None:
    """The masking that a stored model was trained with; None if it is format 1's."""
    masking = manifest.get("masking")
    return Masking(masking["patterns"], tuple(masking["allow"])) if masking else None


def _stored_rule(folder: Path, manifest: dict[str, Any]) -> DecisionRule:
    if RULE in manifest["files"]:
        return DecisionRule.load(folder / RULE)
    return DecisionRule(Scaling(manifest["temperature"]), thresholds=max(manifest["threshold"], FLOOR))


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """There is always one."""
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    numbers = np.arange(len(texts)) // MAX_BATCH + sizes.cumsum() // MAX_BATCH_CHARACTERS
    cuts = np.flatnonzero(np.diff(numbers)) + 1
    return (texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)]))
