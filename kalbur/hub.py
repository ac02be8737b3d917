"""What is common to loading any Hugging Face model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError
from typing import Any

from safetensors import SafetensorError

from kalbur.errors import InputError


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
    try:
        yield
    except (OSError, ValueError, SafetensorError, UnpicklingError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(
            f"Cannot load the model '{name}': {cause}\n"
            "Check the name and the connection to huggingface.co, or give a folder that holds the model."
        ) from error
