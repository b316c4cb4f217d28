"""The bodies and queries that the routes take."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field, StrictBool, StrictInt

from pixo_ai.drawings.words import MAX_WORD
from pixo_ai.play.web.links import TOKEN_LENGTH

MAX_CODE = 200
Typed = Annotated[str, Query(max_length=MAX_WORD)]


class NewGame(BaseModel):
    seats: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(min_length=3, max_length=6)]
    pace: Annotated[float, Field(ge=0, le=10)] = 1.2


class Move(BaseModel):
    version: StrictInt
    action: StrictInt | None = None
    word: Annotated[str | None, Field(max_length=MAX_WORD)] = None


class Drawn(BaseModel):
    number: StrictInt
    strokes: list[list[list[float]]]


class NewParticipant(BaseModel):
    # A browser draws its own token and keeps it, so that starting twice is starting once.
    token: Annotated[str | None, Field(pattern=f"^[A-Za-z0-9_-]{{{TOKEN_LENGTH}}}$")] = None
    code: Annotated[str | None, Field(max_length=MAX_CODE)] = None
    consent: StrictBool = False
    shown: Annotated[str | None, Field(max_length=MAX_CODE)] = None  # as the lobby gave it, with its texts
