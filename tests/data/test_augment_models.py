"""The methods that use a model, on tiny ones whose output layer is set to favour known words."""

import pandas as pd
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from kalbur.data.augment import augment
from kalbur.data.augment.hub_model import HubModel
from kalbur.data.augment_settings import AugmentSettings
from kalbur.errors import InputError

WORDS = ["[PAD]", "[UNK]", "[EOS]", "[MASK]", "harika", "berbat", "güzel", "kötü", "değil", "hello"]
SIZE = {"vocab_size": len(WORDS), "pad_token_id": 0, "eos_token_id": 2, "bos_token_id": 2}


def save(model, folder, mask_token=None):
    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, unk_token="[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="[PAD]", eos_token="[EOS]", mask_token=mask_token
    )
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


def favour(bias, *words):
    with torch.no_grad():
        for rank, word in enumerate(words):
            bias[..., WORDS.index(word)] = 100 - 20 * rank


def bert(kind, *words, **config):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = kind(transformers.BertConfig(**SIZE, **sizes, **config))
    favour(model.get_output_embeddings().bias, *words)
    return model


def translator(word):
    sizes = {f"{side}coder_{part}": 1 for side in ("en", "de") for part in ("layers", "attention_heads", "ffn_dim")}
    config = transformers.BartConfig(**SIZE, **sizes, d_model=8, forced_eos_token_id=None)
    model = transformers.BartForConditionalGeneration(config)
    favour(model.final_logits_bias, word)
    return model


def generated(texts, labels, **settings):
    rows = pd.DataFrame({"text": texts, "label": labels, "split": "train", "origin": "source"})
    made = augment(rows, AugmentSettings(max_tokens=8, **settings))[len(rows) :]
    return sorted(made[["parent", "text", "label", "origin"]].to_numpy().tolist())


def test_a_masked_model_gives_only_words_that_suit_the_label(tmp_path):
    model = save(bert(transformers.BertForMaskedLM, "değil", "berbat", "harika"), tmp_path, "[MASK]")
    texts, labels = ["Güzel 1", "harika 2", "kötü 3", "berbat değil"], ["iyi", "iyi", "fena", "fena"]
    assert generated(texts, labels, synonyms_model=model) == [
        [0, "Harika 1", "iyi", "masked_synonyms"],
        [1, "güzel 2", "iyi", "masked_synonyms"],
        [2, "berbat 3", "fena", "masked_synonyms"],
        [3, "kötü değil", "fena", "masked_synonyms"],
    ]


def test_back_translation_drops_a_row_that_lost_its_negation(tmp_path):
    there, back = save(translator("hello"), tmp_path / "there"), save(translator("harika"), tmp_path / "back")
    made = generated(["güzel değil", "güzel"], ["fena", "iyi"], translation_model=there, back_translation_model=back)
    assert made == [[1, " ".join(["harika"] * 8), "iyi", "back_translation"]]


@pytest.mark.parametrize("causal", [True, False])
def test_generation_leaves_out_the_prompt_and_repeats(tmp_path, causal):
    model = bert(transformers.BertLMHeadModel, "harika", is_decoder=True) if causal else translator("harika")
    made = generated(["güzel"], ["iyi"], generation_model=save(model, tmp_path), copies=3)
    assert made == [[0, " ".join(["harika"] * 8), "iyi", "generation"]]


def test_models_that_cannot_be_used(tmp_path):
    with pytest.raises(InputError, match="Cannot load the model"):
        generated(["güzel"], ["iyi"], generation_model=str(tmp_path))
    with pytest.raises(InputError, match="no mask token"):
        generated(["güzel"], ["iyi"], synonyms_model=save(bert(transformers.BertForMaskedLM), tmp_path))


def test_a_chat_template_is_used_but_cannot_run_code(tmp_path):
    folder, mark = save(translator("harika"), tmp_path), tmp_path / "ran"
    model = HubModel(folder)
    model.tokenizer.chat_template = "<{{ messages[0].content }}>"
    assert model.as_chat("güzel") == "<güzel>"
    (tmp_path / "chat_template.jinja").write_text(f"{{{{ lipsum.__globals__.__builtins__.open({str(mark)!r}, 'w') }}}}")
    with pytest.raises(InputError, match=r"chat template .* unsafe"):
        generated(["güzel"], ["iyi"], generation_model=folder)
    assert not mark.exists()
