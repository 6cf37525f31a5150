"""What prediction, the model folder and the export ask of a piece of evidence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from demoner.model.decoding import Array, Transitions, decode
from demoner.text.schemes import spans_from_tags
from demoner.text.sentence import Sentence, Span


@dataclass(frozen=True)
class Batch:
    """Sentences that are decoded together, and how their tag scores are read."""

    sentences: Sequence[Sentence]
    texts: Sequence[int]  # A number for each sentence, which is equal for those of one text.
    tags: Sequence[str]  # The tag of each column of the scores.
    transitions: Transitions

    def spans(self, scores: Sequence[Array]) -> list[list[Span]]:
        """The entities that each of these (words, tags) arrays gives as it stands."""
        paths = decode(scores, self.transitions)
        return [spans_from_tags(self.tags[tag] for tag in path.tags) for path in paths]


class Evidence(ABC):
    """Takes sentences' tag scores, and gives changed ones. A tagger has at most one of a kind."""

    # The files and folders that `save` writes at the top of a model folder.
    files: ClassVar[tuple[str, ...]] = ()
    # What they hold of the user's text, if anything. The card and the guard on pushing say so.
    user_text: ClassVar[str | None] = None
    # Why a tagger with this evidence cannot be exported, if it cannot. An export has no torch.
    export_refusal: ClassVar[str | None] = None

    @abstractmethod
    def weigh(self, batch: Batch, scores: Sequence[Array]) -> Sequence[Array]:
        """`scores` has a (words, tags) array for each sentence. Change copies of them."""

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write `files` into a model folder. Evidence with nothing to store needs no more."""

    @classmethod
    def load(cls, folder: Path, device: str) -> "Evidence":
        """What `save` wrote. `device` is where the tagger runs, such as cpu or cuda:0."""
        return cls()
