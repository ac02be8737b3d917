"""What is common to loading any Hugging Face model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError
from typing import Any

from safetensors import SafetensorError

from kalbur.errors import InputError

OLD_CHECKPOINT = (
    "its pytorch_model.bin is in the format from before PyTorch 1.6, which this torch cannot read safely.\n"
    "Convert it once with torch 2.11, which can, and give the new folder as the model:\n"
    '  uv run --no-project --with torch==2.11.0 --with transformers python -c "import transformers as t; '
    "[kind.from_pretrained({name!r}).save_pretrained('converted') for kind in (t.AutoModel, t.AutoTokenizer)]\""
)


def built_in(config: Any) -> Any:
    """A config can name kernels on the hub, which would be fetched and run."""
    config._attn_implementation = config._experts_implementation = None
    if getattr(config, "quantization_config", None):
        raise ValueError("it is quantized, and so needs kernels from outside. Give its unquantized version.")
    return config


def silence_transformers() -> None:
    """Its progress bars and its reports of a new head would bury our own progress."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a model that cannot be found or read into an error that names the fix."""
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or a thread asks a service on the hub to convert a .bin
    try:
        yield
    except (OSError, ValueError, RuntimeError, EOFError, SafetensorError, UnpicklingError) as error:
        cause = str(error).strip().partition("\n")[0] or "a file of it is cut short"
        if "not in the zipfile format" in cause:
            raise InputError(f"Cannot load the model '{name}': {OLD_CHECKPOINT.format(name=name)}") from error
        if isinstance(error, UnpicklingError):  # torch's own message advises to let the file run code
            cause = "its .bin file is damaged, or holds more than weights. Give a version with safetensors weights."
        raise InputError(
            f"Cannot load the model '{name}': {cause}\n"
            "Check the name and the connection to huggingface.co, or give a folder that holds the model."
        ) from error
