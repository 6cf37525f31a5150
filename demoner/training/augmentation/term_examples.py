"""Training on a term list: each term takes a mention's place, with a few words around it."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

from demoner.text.labels import every_label
from demoner.text.sentence import Sentence, Span
from demoner.text.words import WordStyle
from demoner.training.augmentation.swapping import as_mention, shifted, with_mention
from demoner.training.schedule import Schedule

_WORDS_EACH_SIDE = 2
_TERMS_A_SENTENCE = 2
_MOST_USES_OF_A_TERM = 2
# A tagger that sees new names of only some types gives every new name those types. So terms are
# used only while most types have enough, and no type gets far more than its share of the mentions.
_SHARE_THAT_MAY_RUN_SHORT = 0.2
_MOST_SKEW = 2


class TermExamples:
    """Short excerpts, since whole sentences would cost more and repeat their other words.

    `filled_share` is how much of the training's room for them is used, from 0 to 1.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        terms: Mapping[str, Sequence[str]],
        style: WordStyle,
        schedule: Schedule,
    ) -> None:
        self._sentences = sentences
        self._style = style
        self._steps = schedule.steps
        # For each type, the indices of the sentence and of the span of each of its mentions.
        self._places: dict[str, list[tuple[int, int]]] = {}
        for index, sentence in enumerate(sentences):
            for span_index, span in enumerate(sentence.spans):
                self._places.setdefault(span.label, []).append((index, span_index))
        room = _TERMS_A_SENTENCE * schedule.batch_size * schedule.steps
        generator = random.Random(f"{schedule.seed} terms")
        self._chosen = _balanced(terms, every_label(sentences), room, generator)
        self.filled_share = len(self._chosen) / room

    def at(self, step: int, generator: random.Random) -> list[tuple[int, Sentence]]:
        """The step's excerpts, each after the index of the sentence that it was made from."""
        excerpts = []
        for term, label in self._chosen[step :: self._steps]:
            index, span_index = generator.choice(self._places[label])
            mention = as_mention(term, self._style)
            swapped = with_mention(self._sentences[index], span_index, mention)
            excerpts.append((index, _excerpt(swapped, swapped.spans[span_index])))
        return excerpts


def _balanced(
    terms: Mapping[str, Sequence[str]],
    mention_labels: Sequence[str],
    room: int,
    generator: random.Random,
) -> list[tuple[str, str]]:
    """Up to `room` terms with their types, in about the proportions of the training mentions."""
    if not mention_labels:
        return []
    counts = Counter(mention_labels)
    shares = {label: count / len(mention_labels) for label, count in counts.items()}
    # For each mention, the total number of examples at which its type would run short of terms.
    limits = sorted(
        _MOST_USES_OF_A_TERM * len(terms.get(label, ())) / shares[label] for label in mention_labels
    )
    total = min(room, limits[int(_SHARE_THAT_MAY_RUN_SHORT * len(limits))])

    chosen = []
    for label, share in shares.items():
        own = terms.get(label, ())
        most = int(_MOST_SKEW * share * total)
        uses = generator.sample(own, min(len(own), most)) * _MOST_USES_OF_A_TERM
        chosen += [(term, label) for term in uses[:most]]
    return generator.sample(chosen, min(len(chosen), room))


def _excerpt(sentence: Sentence, middle: Span) -> Sentence:
    """The words around `middle`, with all of any other mention that they reach into."""
    start = max(0, middle.start - _WORDS_EACH_SIDE)
    end = middle.end + _WORDS_EACH_SIDE
    spans = [span for span in sentence.spans if start < span.end and span.start < end]
    start = min(start, spans[0].start)
    end = max(end, spans[-1].end)
    words = sentence.offsets[start:end]
    left, right = words[0][0], words[-1][1]
    return Sentence(
        sentence.text[left:right],
        shifted(words, -left),
        tuple(Span(span.start - start, span.end - start, span.label) for span in spans),
    )
