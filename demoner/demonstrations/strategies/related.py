"""Demonstrations from the user's unlabeled text, which show a name in more than one context."""

import math
from collections import Counter

from demoner.demonstrations.record import Chooser, Demonstration, Demonstrations
from demoner.demonstrations.strategies.base import PerInputStrategy, Pool
from demoner.demonstrations.strategies.drawing import draw, generator_for
from demoner.settings import DemoSettings
from demoner.text.sentence import Sentence

_SHOWN = 2
_WORDS_EACH_SIDE = 25
# A word in more sentences than this says little about a name, and would slow the search.
_RARE_SHARE = 0.02
_RARE_AT_LEAST = 20
# A capitalised word is more likely part of a name, so it counts this many times.
_CAPITALISED_WEIGHT = 2


class Related(PerInputStrategy):
    """Two sentences of `--unlabeled` that share the input's rare words, never the input itself."""

    title = "Related raw text"
    own_defaults = {"attention": "full"}
    refused_templates = ("no-context",)
    draws_on_raw_text = True
    needs_text = True
    suits_prompts = False

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        index = _WordIndex(pool)
        return lambda sentences: [index.related(sentence) for sentence in sentences]


class Unrelated(Related):
    """As many sentences of `--unlabeled`, at random: the control for `related`."""

    title = "Unrelated raw text"

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        index = _WordIndex(pool)

        def choose(sentence: Sentence) -> Demonstrations:
            generator = generator_for(settings.seed, sentence.key)
            drawn = [draw(pool, generator) for _ in range(10 * _SHOWN)]
            others = [other for other in drawn if other.key != sentence.key]
            count = len(index.related(sentence))
            return tuple(_around(_words(other), _WORDS_EACH_SIDE) for other in others[:count])

        return lambda sentences: [choose(sentence) for sentence in sentences]


def _words(sentence: Sentence) -> list[str]:
    """As the model folder stores them, where no word holds a space."""
    return " ".join(sentence.words).split()


def _around(words: list[str], centre: int) -> Demonstration:
    start = max(0, centre - _WORDS_EACH_SIDE)
    return Demonstration(Sentence.from_words(words[start : centre + _WORDS_EACH_SIDE + 1]))


class _WordIndex:
    """For each rare word of the pool, the indices of the sentences that hold it."""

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
        weights = self._rare_words(sentence)
        shown = []
        for _ in range(_SHOWN):
            best = self._best_cover(weights, sentence)
            if best is None:
                break
            words = _words(best)
            word_weights = [weights.get(word.casefold(), 0) for word in words]
            demo = _around(words, centre=word_weights.index(max(word_weights)))
            shown.append(demo)
            for word in demo.sentence.words:
                weights.pop(word.casefold(), None)
        return tuple(shown)

    def _rare_words(self, sentence: Sentence) -> dict[str, float]:
        """Each with its weight, which grows with its rarity."""
        weights: dict[str, float] = {}
        # In this order a word's capitalised form comes last, and so sets its weight.
        for word in sorted(_words(sentence), reverse=True):
            if holders := self._holders.get(word.casefold()):
                weight = math.log(1 + len(self._pool) / len(holders))
                if word[0].isupper():
                    weight *= _CAPITALISED_WEIGHT
                weights[word.casefold()] = weight
        return weights

    def _best_cover(self, weights: dict[str, float], sentence: Sentence) -> Sentence | None:
        """The sentence, other than `sentence`, whose words have the greatest weight."""
        scores: Counter[int] = Counter()
        for word, weight in weights.items():
            scores.update(dict.fromkeys(self._holders[word], weight))
        for index, _ in scores.most_common():
            if self._pool[index].key != sentence.key:
                return self._pool[index]
        return None
