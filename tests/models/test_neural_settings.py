import re
import tomllib
from pathlib import Path

import pytest
from pydantic import ValidationError

from kalbur.models.kinds import MODELS
from kalbur.models.settings.neural import BACKBONES, TransformerSettings


def test_presets_give_hub_names():
    assert TransformerSettings(backbone="BERTurk").backbone == "dbmdz/bert-base-turkish-cased"
    assert len({TransformerSettings(backbone=name).backbone for name in BACKBONES} - set(BACKBONES)) == 6
    assert TransformerSettings(backbone="./berturk").backbone == "./berturk"


def test_own_keys_win_over_a_papers():
    settings = TransformerSettings(paper="zumberoglu", epochs=3)
    assert (settings.epochs, settings.learning_rate, settings.batch_size, settings.warmup_steps) == (3, 1e-5, 36, 300)
    assert settings.model_dump(exclude_unset=True) == {"paper": "zumberoglu", "epochs": 3}
    assert TransformerSettings(**settings.model_dump(mode="json")).model_dump() == settings.model_dump()
    with pytest.raises(ValidationError, match="Did you mean 'kavi'"):
        TransformerSettings(paper="kavy")


def test_the_docs_show_each_papers_settings_and_each_preset():
    page = (Path(__file__).parents[2] / "docs/neural-models.md").read_text(encoding="utf-8")
    blocks = [tomllib.loads(block) for block in re.findall(r"(?s)```toml\n(.*?)```", page) if "paper =" in block]
    shown = {
        (model, table.pop("paper")): table
        for block in blocks
        for model, table in block["tasks"]["reviews"]["training"].items()
    }
    papers = {model: getattr(kind.settings, "PAPERS", {}) for model, kind in MODELS.items() if kind.neural}
    assert shown == {(model, paper): keys for model in papers for paper, keys in papers[model].items()}
    assert all(f"| `{preset}` | `{name}` |" in page for preset, name in BACKBONES.items())
