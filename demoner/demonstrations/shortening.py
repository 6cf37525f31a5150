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
        if len(kept) > 1 and all(showings[label] > 1 for label in _labels(kept[index])):
            showings.subtract(_labels(kept.pop(index)))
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
    """Keep `radius` words on both sides of each type's first shown mention."""
    sentence = demo.sentence
    anchors = list({span.label: span for span in reversed(demo.spans)}.values())
    near = set() if anchors else set(range(2 * radius))
    for span in anchors:
        near.update(range(span.start - radius, span.end + radius))
    for span in sentence.spans:
        inside = range(span.start, span.end)
        if not near.issuperset(inside):
            near.difference_update(inside)  # Half a mention would look unlabelled.
        elif radius == 0:
            near.difference_update(inside[_MENTION_WORDS:])
    kept = [index for index in range(len(sentence.words)) if index in near]
    place = {old: new for new, old in enumerate(kept)}
    moved = {}
    for span in sentence.spans:
        if left := [place[index] for index in range(span.start, span.end) if index in place]:
            moved[span] = Span(left[0], left[-1] + 1, span.label)
    short = Sentence.from_words([sentence.words[index] for index in kept], moved.values())
    return Demonstration(short, [moved[span] for span in demo.spans if span in moved])
