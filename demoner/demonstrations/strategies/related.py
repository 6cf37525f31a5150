"""Demonstrations from the user's unlabeled text, which show a name in more than one context."""

import math
import random
from collections import Counter

from demoner.demonstrations.record import Chooser, Demonstration, Demonstrations
from demoner.demonstrations.strategies.base import PerInputStrategy, Pool
from demoner.settings import DemoSettings
from demoner.text.sentence import Sentence

_SHOWN = 2
_WORDS_EACH_SIDE = 25
# A word in more sentences than this says little about a name, and would slow the search.
_RARE_SHARE, _RARE_AT_LEAST = 0.02, 20


class Related(PerInputStrategy):
    """Two sentences of `--unlabeled` that share the input's rare words, never the input itself."""

    title = "Related raw text"
    own_defaults, refused_templates = {"attention": "full"}, ("no-context",)
    draws_on_raw_text = needs_text = True
    suits_prompts = False

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        index = _WordIndex(pool)
        return lambda sentences: [index.related(sentence) for sentence in sentences]


class Unrelated(Related):
    """As many sentences of `--unlabeled`, at random: the control for `related`."""

    title = "Unrelated raw text"

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        index = _WordIndex(pool)

        def draw(sentence: Sentence) -> Demonstrations:
            generator = random.Random(f"{settings.seed} {sentence.key}".encode(errors="replace"))
            # Only `random()` is promised to repeat across Python versions.
            drawn = (int(generator.random() * len(pool)) for _ in range(10 * _SHOWN))
            others = [place for place in drawn if pool[place].key != sentence.key]
            count = len(index.related(sentence))
            return tuple(_around(_words(pool[place]), _WORDS_EACH_SIDE) for place in others[:count])

        return lambda sentences: [draw(sentence) for sentence in sentences]


def _words(sentence: Sentence) -> list[str]:
    """As the model folder stores them, where no word holds a space."""
    return " ".join(sentence.words).split()


def _around(words: list[str], centre: int) -> Demonstration:
    start = max(0, centre - _WORDS_EACH_SIDE)
    return Demonstration(Sentence.from_words(words[start : centre + _WORDS_EACH_SIDE + 1]))


class _WordIndex:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        holders: dict[str, list[int]] = {}
        for place, sentence in enumerate(pool):
            for word in {word.casefold() for word in _words(sentence)}:
                holders.setdefault(word, []).append(place)
        most = max(_RARE_AT_LEAST, _RARE_SHARE * len(pool))
        self._holders = {
            word: places
            for word, places in holders.items()
            if len(places) < most and any(map(str.isalpha, word))
        }

    def related(self, sentence: Sentence) -> Demonstrations:
        """Each next sentence is the one that best covers the rare words not yet shown."""
        weights: dict[str, float] = {}
        for word in sorted(_words(sentence), reverse=True):  # Capitalised forms come last.
            if places := self._holders.get(word.casefold()):
                rarity = math.log(1 + len(self._pool) / len(places))
                weights[word.casefold()] = rarity * (2 if word[0].isupper() else 1)
        shown = []
        for _ in range(_SHOWN):
            scores: Counter[int] = Counter()
            for word, weight in weights.items():
                scores.update(dict.fromkeys(self._holders[word], weight))
            others = (at for at, _ in scores.most_common() if self._pool[at].key != sentence.key)
            if (best := next(others, None)) is None:
                break
            words = _words(self._pool[best])
            centre = max(range(len(words)), key=lambda at: weights.get(words[at].casefold(), 0))
            shown.append(_around(words, centre))
            for word in shown[-1].sentence.words:
                weights.pop(word.casefold(), None)
        return tuple(shown)
