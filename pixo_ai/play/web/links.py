"""People's links. Only their hashes are saved, so that no file gives a link away."""

import hashlib
import secrets
from datetime import datetime

from pixo_ai.play.web.refusals import DeadLinkError

TOKEN_BYTES = 24
TOKEN_LENGTH = 32


def new_name() -> str:
    """For the files of a game or a participant. It has nothing to do with their links."""
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def new_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def unknown_link(token: str, what: str) -> DeadLinkError:
    if len(token) != TOKEN_LENGTH:
        return DeadLinkError(f"This link opens no {what}: a part is missing or was added. Copy it again, whole.")
    return DeadLinkError(f"This link opens no {what}. It was mistyped, or the server now saves to another folder.")
