"""More train rows, made from the ones at hand."""

from kalbur.data.augment.rows import augment

__all__ = ["augment"]
