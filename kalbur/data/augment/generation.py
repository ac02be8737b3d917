"""Texts that a model writes: translations there and back, and new examples of a label."""

from random import Random

import pandas as pd

from kalbur.data.augment.hub_model import HubModel
from kalbur.data.augment_settings import AugmentSettings

_EXAMPLES, _EXAMPLE_CHARACTERS = 3, 240


def back_translate(parents: pd.DataFrame, train: pd.DataFrame, settings: AugmentSettings) -> list[str]:
    """Each parent's text, translated from Turkish and back. Sampling makes a row's copies differ."""
    assert settings.translation_model and settings.back_translation_model
    models = [HubModel(settings.translation_model), HubModel(settings.back_translation_model)]
    texts = parents["text"].tolist()
    for model in models:
        texts = model.write(texts, settings.max_tokens, settings.seed, temperature=0.7, top_k=10)
    return texts


def generate(parents: pd.DataFrame, train: pd.DataFrame, settings: AugmentSettings) -> list[str]:
    """A new text of each parent's label, from a prompt that shows the parent and other train rows of that label."""
    assert settings.generation_model
    model, random = HubModel(settings.generation_model), Random(settings.seed)
    by_label = train.groupby("label")["text"].agg(list).to_dict()
    prompts = [
        make_prompt(settings.generation_prompt, label, [*_some(by_label[label], random), text])
        for text, label in zip(parents["text"], parents["label"], strict=True)
    ]
    written = model.write(list(map(model.as_chat, prompts)), settings.max_tokens, settings.seed, top_p=0.9)
    return [text.strip().partition("\n")[0].strip('-*" ') for text in written]


def make_prompt(template: str, label: str, examples: list[str]) -> str:
    """The template with `{label}` and `{examples}` filled in. Other braces are left as they are."""
    lines = dict.fromkeys("- " + " ".join(example[:_EXAMPLE_CHARACTERS].split()) for example in examples)
    return template.replace("{label}", label).replace("{examples}", "\n".join(lines))


def _some(texts: list[str], random: Random) -> list[str]:
    return random.sample(texts, min(len(texts), _EXAMPLES - 1))
