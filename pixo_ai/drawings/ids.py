"""Drawings' ids, as text, however a program or a spreadsheet wrote them."""

import hashlib
import re
from decimal import Decimal
from typing import Any

from pixo_ai.core.errors import PixoError

MAX_ID = 200
TWIN = "~twin~"
ID_KEYS = ("key_id", "keyid", "key id", "key-id", "key_ids", "drawing_id", "id", "ids")
SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE]\+\d\d?|\d[.,]\d+[eE]\d\d?")
GROUPED = re.compile(r"\d{1,3}([,.' \xa0\u202f\u2019])\d{3}(\1\d{3})+")


def rounded(value: object) -> PixoError:
    return PixoError(
        f"a spreadsheet has rounded the id {value}, and its last digits are lost. Go back to the original file, "
        "or import the column as text."
    )


def key_id_of(value: Any) -> str | None:
    """An id as text, so that a number and its string fall in the same split."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        value = int(value)
    if value is None:
        return None
    if type(value) not in (int, str) or len(str(value)) > MAX_ID or not str(value).strip().isprintable():
        raise PixoError(
            f'"key_id" must be a whole number, or text of up to {MAX_ID} characters. Mend it, or leave it out.'
        )
    return str(value).strip() or None


def id_in_cell(cell: str) -> str:
    """The id that a spreadsheet or pandas wrote as `="12"`, `'12`, `12.0` or `1,200,000`."""
    text = cell.strip().removeprefix("=").strip("\"'\u201c\u201d\u2018\u2019\u200b\ufeff \t")
    if SCIENTIFIC.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if number.as_tuple().exponent != 0 or number > 2**53:
            raise rounded(text)
        return str(int(number))
    if GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def is_googles(key_id: str) -> bool:
    """Google's ids have 16 digits, and their low 21 bits are zero."""
    return len(key_id) == 16 and key_id.isdecimal() and int(key_id) % 2**21 == 0


def twin_id(key_id: str, content: bytes) -> str:
    """An id for a drawing whose own is taken, so that a record can tell the two apart."""
    return f"{key_id}{TWIN}{hashlib.sha256(content).hexdigest()[:10]}"
