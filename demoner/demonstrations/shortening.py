"""Making demonstrations fit, while every type stays shown."""

from collections import Counter
from collections.abc import Callable, Sequence

from demoner.demonstrations.record import Demonstration
from demoner.text.sentence import Sentence, Span

_CONTEXT_WORDS = (64, 32, 24, 16, 12, 8, 6, 4, 3, 2, 1, 0)
_MENTION_WORDS = 8


def shorten(
    demos: Sequence[Demonstration], fits: Callable[[Sequence[Demonstration]], bool]
) -> list[Demonstration]:
    """Leave out those that show no type of their own, then trim the words around mentions.

    The shortest form is returned even if it does not fit.
    """
    kept = list(demos)
    showings = Counter(label for demo in kept for label in _labels(demo))
    for index in reversed(range(len(kept))):
        own_labels = _labels(kept[index])
        is_spare = all(showings[label] > 1 for label in own_labels)
        if is_spare and len(kept) > 1:
            del kept[index]
            showings.subtract(own_labels)
            if fits(kept):
                return kept
    for radius in _CONTEXT_WORDS:
        trimmed = [_trim(demo, radius) for demo in kept]
        if fits(trimmed):
            break
    return trimmed


def _labels(demo: Demonstration) -> set[str]:
    return {span.label for span in demo.spans}


def _trim(demo: Demonstration, radius: int) -> Demonstration:
    """The demonstration with only the words that `_words_to_keep` gives."""
    sentence = demo.sentence
    kept = _words_to_keep(demo, radius)
    new_index = {old: new for new, old in enumerate(kept)}
    moved = {}
    for span in sentence.spans:
        left = [new_index[word] for word in range(span.start, span.end) if word in new_index]
        if left:
            moved[span] = Span(left[0], left[-1] + 1, span.label)
    short = Sentence.from_words([sentence.words[word] for word in kept], moved.values())
    return Demonstration(short, [moved[span] for span in demo.spans if span in moved])


def _words_to_keep(demo: Demonstration, radius: int) -> list[int]:
    """`radius` words on both sides of each type's first shown mention, or else the first words."""
    first_of_type: dict[str, Span] = {}
    for span in demo.spans:
        first_of_type.setdefault(span.label, span)
    near = set() if first_of_type else set(range(2 * radius))
    for span in first_of_type.values():
        near.update(range(span.start - radius, span.end + radius))
    for span in demo.sentence.spans:
        inside = range(span.start, span.end)
        if not near.issuperset(inside):
            near.difference_update(inside)  # Half a mention would look unlabelled.
        elif radius == 0:
            near.difference_update(inside[_MENTION_WORDS:])
    return [word for word in range(len(demo.sentence.words)) if word in near]
