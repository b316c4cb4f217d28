"""Why a request is turned down. The server gives each kind its own status."""

from pixo_ai.core.errors import PixoError


class RefusedError(PixoError):
    """Something that cannot be done now. Nothing has changed."""


class DeadLinkError(PixoError):
    """A link that opens nothing."""


class FullError(PixoError):
    """The server holds as much as it may."""
