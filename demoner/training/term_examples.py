"""Training on a term list: each term takes a mention's place, with a few words around it."""

import random
from collections import Counter
from collections.abc import Sequence

from demoner.text.sentence import Sentence, Span
from demoner.text.terms import TermList
from demoner.text.words import WordStyle
from demoner.training.schedule import Schedule
from demoner.training.swapping import as_mention, with_mention

_WORDS_EACH_SIDE = 2
_TERMS_A_SENTENCE = 2
_MOST_TIMES = 2
# A tagger that sees new names of only some types gives every new name those types. So terms are
# used only while most types have enough, and no type gets far more than its share of the mentions.
_SHARE_THAT_MAY_RUN_SHORT = 0.2
_MOST_SKEW = 2


class TermExamples:
    """Whole sentences would cost more, and repeat their other words."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        terms: Sequence[TermList],
        style: WordStyle,
        schedule: Schedule,
    ) -> None:
        self._sentences, self._style, self._steps = sentences, style, schedule.steps
        self._places: dict[str, list[tuple[int, int]]] = {}
        for index, sentence in enumerate(sentences):
            for place, span in enumerate(sentence.spans):
                self._places.setdefault(span.label, []).append((index, place))
        room = _TERMS_A_SENTENCE * schedule.batch_size * schedule.steps
        mentions = [span.label for sentence in sentences for span in sentence.spans]
        self._chosen = _balanced(terms, mentions, room, random.Random(f"{schedule.seed} terms"))
        self.fullness = len(self._chosen) / room  # From 0 with no terms, to 1 with a long list.

    def at(self, step: int, generator: random.Random) -> list[tuple[int, Sentence]]:
        """The step's excerpts, each after the index of the sentence that it was made from."""
        found = []
        for text, label in self._chosen[step :: self._steps]:
            index, place = generator.choice(self._places[label])
            swapped = with_mention(self._sentences[index], place, as_mention(text, self._style))
            found.append((index, _excerpt(swapped, swapped.spans[place])))
        return found


def _balanced(
    terms: Sequence[TermList], mentions: Sequence[str], room: int, generator: random.Random
) -> list[tuple[str, str]]:
    """Up to `room` terms with their types. `mentions` has the type of each training mention."""
    shares = {label: count / len(mentions) for label, count in Counter(mentions).items()}
    own = {label: [t for one in terms for t in one.by_type.get(label, ())] for label in shares}
    # For each mention, the total number of examples at which its type would run short.
    limits = sorted(_MOST_TIMES * len(own[label]) / shares[label] for label in mentions) or [0]
    total, chosen = min(room, limits[int(_SHARE_THAT_MAY_RUN_SHORT * len(limits))]), []
    for label, share in shares.items():
        most = int(_MOST_SKEW * share * total)
        drawn = generator.sample(own[label], min(len(own[label]), most)) * _MOST_TIMES
        chosen += [(term, label) for term in drawn[:most]]
    return generator.sample(chosen, min(len(chosen), room))


def _excerpt(sentence: Sentence, middle: Span) -> Sentence:
    """The words around `middle`, with all of any other mention that they reach into."""
    start = max(0, middle.start - _WORDS_EACH_SIDE)
    end = middle.end + _WORDS_EACH_SIDE
    spans = [span for span in sentence.spans if start < span.end and span.start < end]
    start, end = min(start, spans[0].start), max(end, spans[-1].end)
    words = sentence.offsets[start:end]
    left, right = words[0][0], words[-1][1]
    return Sentence(
        sentence.text[left:right],
        tuple((a - left, b - left) for a, b in words),
        tuple(Span(span.start - start, span.end - start, span.label) for span in spans),
    )
