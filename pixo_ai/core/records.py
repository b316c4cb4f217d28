"""Declare a numpy record as a typed class, so that mypy and editors know the fields that compiled code reads."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, TypeVar, get_type_hints, overload

import numpy as np

Float32 = Annotated[float, np.float32]
Int32 = Annotated[int, np.int32]
SCALARS: dict[Any, Any] = {int: np.int64, float: np.float64, bool: np.bool_, Float32: np.float32, Int32: np.int32}


class Struct:
    """The type of one element of a structured array. A subclass lists its fields, and gains their `dtype`.

    No instance is ever made: the values are numpy's own records. Compiled code reads their fields as attributes,
    which mypy checks, and plain Python reads them as `record["name"]`.

    Example:
        >>> class Pawn(Struct):
        ...     progress: int
        ...     advance: np.ndarray = array(np.float32, 4)
        >>> pawns = np.zeros(6, Pawn.dtype)
    """

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields = [(name, _dtype_of(hint, getattr(cls, name, None))) for name, hint in hints.items() if name != "dtype"]
        cls.dtype = np.dtype(fields, align=True)

    @classmethod
    def names(cls) -> tuple[str, ...]:
        """The names of the fields, in order."""
        return cls.dtype.names or ()

    @classmethod
    def offset(cls, name: str) -> int:
        """The byte at which a field starts."""
        assert cls.dtype.fields is not None
        return cls.dtype.fields[name][1]

    if TYPE_CHECKING:

        def __getitem__(self, name: str) -> Any: ...
        def __setitem__(self, name: str, value: Any) -> None: ...


def array(element: type, *shape: int) -> Any:
    """Declare a field that is an array of numbers, or of another `Struct`."""
    return np.dtype((element.dtype if issubclass(element, Struct) else element, shape))


def _dtype_of(hint: Any, declared: Any) -> Any:
    if isinstance(declared, np.dtype):
        return declared
    return SCALARS.get(hint) or hint.dtype


Element = TypeVar("Element", bound=Struct)


class Records(Protocol[Element]):
    """A structured array of one dimension, as compiled code uses it."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Element: ...
    def __setitem__(self, index: int, value: Element, /) -> None: ...


class RecordGrid(Protocol[Element]):
    """A structured array of two dimensions."""

    @overload
    def __getitem__(self, index: tuple[int, int], /) -> Element: ...
    @overload
    def __getitem__(self, index: int, /) -> Records[Element]: ...
    def __setitem__(self, index: tuple[int, int], value: Element, /) -> None: ...
