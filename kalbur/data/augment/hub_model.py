"""A Hugging Face model with its tokenizer. torch is imported only when a method needs one."""

from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import TemplateError

from kalbur.errors import InputError
from kalbur.hub import built_in, loading, silence_transformers

_BATCH_ROWS, _MASKED_BATCH_ROWS = 32, 8  # a masked model scores its whole vocabulary at every token


class HubModel:
    """A masked language model, or else one that writes text, on the GPU if there is one."""

    def __init__(self, name: str, *, masked: bool = False) -> None:
        import transformers

        from kalbur.models.neural.device import device_of, find_gpu, training_dtype
        from kalbur.models.transformer.turkish import open_tokenizer

        silence_transformers()
        device = device_of(find_gpu())
        with loading(name):
            config = built_in(transformers.AutoConfig.from_pretrained(name, trust_remote_code=False))
            self.continues = not (masked or config.is_encoder_decoder)
            writer = transformers.AutoModelForCausalLM if self.continues else transformers.AutoModelForSeq2SeqLM
            kind = transformers.AutoModelForMaskedLM if masked else writer
            network = kind.from_pretrained(name, config=config, dtype=training_dtype(device), trust_remote_code=False)
            side = "left" if self.continues else "right"
            self.tokenizer = open_tokenizer(name) if masked else _load_tokenizer(name, side)
        self.name, self.network = name, network.to(device).eval().requires_grad_(False)
        self.batch_rows = _MASKED_BATCH_ROWS if masked else _BATCH_ROWS
        self.positions = min(getattr(config, "max_position_embeddings", 512), self.tokenizer.model_max_length)

    def batches(self, texts: Sequence[str], max_tokens: int) -> Iterator[tuple[list[int], Any]]:
        """The positions and tokens of texts of like length."""
        order = sorted(range(len(texts)), key=lambda position: len(texts[position]))
        for start in range(0, len(order), self.batch_rows):
            positions = order[start : start + self.batch_rows]
            tokens = self.tokenizer(
                [texts[position] for position in positions],
                padding=True,
                truncation=True,
                max_length=max_tokens,
                return_token_type_ids=False,
                return_tensors="pt",
            )
            yield positions, tokens.to(self.network.device)

    def as_chat(self, prompt: str) -> str:
        """The prompt in the model's chat template, if it has one. Jinja's sandbox runs the template."""
        if not self.tokenizer.chat_template:
            return prompt
        turn = [{"role": "user", "content": prompt}]
        try:
            return str(self.tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True))
        except TemplateError as error:
            raise InputError(f"The chat template of '{self.name}' fails: {error} Choose another model.") from error

    def write(self, prompts: Sequence[str], max_tokens: int, seed: int, **sampling: float) -> list[str]:
        """What the model writes for each prompt, by seeded sampling."""
        import torch

        max_tokens = min(max_tokens, self.positions // 2)
        written: dict[int, str] = {}
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            for positions, tokens in self.batches(prompts, self.positions - max_tokens * self.continues):
                output = self.network.generate(
                    **tokens,
                    **sampling,
                    do_sample=True,
                    num_beams=1,
                    max_new_tokens=max_tokens,
                    pad_token_id=self.tokenizer.pad_token_id,
                )
                new = output[:, tokens["input_ids"].shape[1] * self.continues :]
                written.update(zip(positions, self.tokenizer.batch_decode(new, skip_special_tokens=True), strict=True))
        return [written[position] for position in range(len(prompts))]


def _load_tokenizer(name: str, side: str) -> Any:
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(
            name, padding_side=side, truncation_side=side, trust_remote_code=False
        )
    except ImportError as error:
        raise InputError(f"The model '{name}' needs a package that is not installed: {str(error).strip()}") from error
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer
