"""The drawings, eyes and agents that a server shows and plays with."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from pixo_ai.drawings.source import Source, generated_kind
from pixo_ai.harness.language.vocabulary import Vocabulary
from pixo_ai.play.defaults import Begun

GENERATED_NOTICE = "These drawings are {}. For real ones, run `pixo fetch`, or start with --data."


@dataclass(frozen=True)
class Choices:
    """What a server is asked for. What is None is left to the defaults.

    Args:
        task: The task's name.
        terms: The task's own options, such as a `cost`.
        source: The drawings.
        eyes: The classifier.
        agents: Those to take beside the built-in ones.
    """

    task: str | None = None
    terms: Mapping[str, Any] = field(default_factory=dict)
    source: Source | None = None
    eyes: Any = None
    agents: Sequence[str] = ()


class Materials(ABC):
    """What every task's materials hold.

    Args:
        source: The drawings.
        split: The split of them that is shown.
        deck: That split as the eyes see it: its `words`, each drawing's `word`, their `ids`, and hashes in `about`.
        eyes: The classifier, or None for the task's own default.
    """

    task: ClassVar[str]

    def __init__(self, source: Source, split: str, deck: Any, eyes: Any) -> None:
        self.source = source
        self.split = split
        self.deck = deck
        self.eyes = eyes
        self.vocabulary = Vocabulary(deck.words)
        kind = generated_kind(deck.ids)
        self.notice = kind and GENERATED_NOTICE.format(kind)

    @classmethod
    @abstractmethod
    def of(cls, choices: Choices, begun: Begun | None) -> Self:
        """What was chosen. The rest is the default, or what the study that is to go on was `begun` with."""
