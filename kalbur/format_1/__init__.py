"""The masking of format 1, frozen. Never improve it: what that format stored is only right for this very code.

Its models learned from text that was masked this way, and its forgotten list and `fitted_rows.npz` hold hashes of such
text. Nothing that it returns is stored or shown.
"""

from kalbur.format_1.masking import clean

__all__ = ["clean"]
