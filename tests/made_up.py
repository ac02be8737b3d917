"""Made-up reviews and tiny models, shared by the tests."""

import random

import pandas as pd

WORDS = {
    "olumlu": ["harika", "güzel", "mükemmel", "hızlı", "kaliteli", "süper"],
    "olumsuz": ["berbat", "kötü", "bozuk", "kırık", "rezalet", "yavaş"],
}
THINGS = ["ürün", "kargo", "paket", "telefon", "kitap", "ekran", "kulaklık", "çanta", "ayakkabı", "satıcı", "kablo"]


def reviews(count, seed=0):
    """Rows of `id`, `text`, `label` and `split` that any model can learn."""
    draw, rows = random.Random(seed), []
    for number in range(count):
        label = list(WORDS)[number % 2]
        words = [*draw.sample(THINGS, draw.randint(1, 4)), *draw.sample(WORDS[label], 3)]
        draw.shuffle(words)
        rows.append((number, " ".join(words), label, ["test", "validation", *["train"] * 5][number % 7]))
    return pd.DataFrame(rows, columns=["id", "text", "label", "split"])


def tiny_backbone(folder, architecture="bert", **overrides):
    """Save an encoder with random weights and a word-level tokenizer, and return its folder."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *THINGS, *(word for group in WORDS.values() for word in group), "Ab"]
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, unk_token="[UNK]"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)])
    PreTrainedTokenizerFast(tokenizer_object=core, unk_token="[UNK]", pad_token="[PAD]").save_pretrained(folder)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 40}
    shape |= {"hidden_dim": 64} if architecture == "distilbert" else {"intermediate_size": 64}
    config = AutoConfig.for_model(architecture, vocab_size=len(words), pad_token_id=1, **shape | overrides)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
