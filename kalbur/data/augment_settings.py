"""The `[tasks.X.training.augment]` table. It stands apart so that reading a config imports no model."""

from pathlib import Path
from typing import Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from kalbur.models.settings import Settings

PROMPT = 'Aşağıdakiler "{label}" sınıfından müşteri mesajlarıdır:\n{examples}\nAynı sınıftan yeni bir Türkçe mesaj:\n'


class AugmentSettings(Settings):
    """Each method is off until its key is set. A model is a hub name or a folder."""

    typing_noise: bool = False
    synonyms_file: Path | None = None
    synonyms_model: str | None = None  # a masked language model
    translation_model: str | None = None  # from Turkish
    back_translation_model: str | None = None  # into Turkish
    generation_model: str | None = None  # a causal or seq2seq language model
    generation_prompt: str = PROMPT

    copies: PositiveInt = 1  # tries for each train row and method
    max_rows: PositiveInt = 10_000  # tries for each method; the smallest labels are served first
    word_rate: float = Field(default=0.15, gt=0, le=1)  # the share of words that get a typo or a synonym
    max_tokens: int = Field(default=128, ge=8)  # for what a model translates or writes
    seed: int = Field(default=0, ge=0)

    @field_validator("generation_prompt")
    @classmethod
    def _names_the_class(cls, prompt: str) -> str:
        if "{label}" not in prompt and "{examples}" not in prompt:
            raise ValueError("it must contain {label} or {examples}, or every label would get the same texts")
        return prompt

    @model_validator(mode="after")
    def _translates_both_ways(self) -> Self:
        if bool(self.translation_model) != bool(self.back_translation_model):
            raise ValueError("set both translation_model (from Turkish) and back_translation_model (into Turkish)")
        return self
