"""The released path of `pixo_ai.core.errors`."""

from pixo_ai.core.errors import PixoError, PixoWarning

__all__ = ["PixoError", "PixoWarning"]
