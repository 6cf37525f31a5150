"""Reading a model's answer as (mention, type) pairs. Nothing in it is ever run."""

import re
from collections.abc import Mapping

from demoner.icl.json_answers import Pair, pairs_in_json, parse
from demoner.icl.line_answers import pairs_in_lines
from demoner.icl.prompts import QUESTION
from demoner.text.labels import label_key
from demoner.text.schemes import OUTSIDE, has_prefix, spans_from_tags, split_tag
from demoner.text.sentence import text_key

_MOST_CHARACTERS = 20_000
_EMPTY_LIST = re.compile(r"\[\s*\]|\{\s*\}")
_SAYS_NONE = re.compile(
    r"(?i)\W*(?:entities:\W*)?(?:none|(?:there (?:are|is) )?no (?:named )?entit(?:y|ies)"
    r"(?: (?:were |was )?found)?(?: in (?:the|this) sentence)?)\W*"
)


class AnswerReader:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` maps each type to the word by which the prompt calls it."""
        self._labels = {label_key(label): label for label in names}
        self._labels |= {label_key(name): label for label, name in names.items()}

    def label(self, name: str) -> str | None:
        """The type that an answer means by `name`."""
        return self._labels.get(label_key(name))

    def pairs(self, answer: str, sentence: str) -> list[Pair] | None:
        """Each mention with its type as written; None if the answer cannot be read."""
        answer = answer.rpartition("</think>")[2][:_MOST_CHARACTERS]
        if answer.lstrip().startswith("<think>"):
            return None  # It was cut off while still reasoning.
        # A model may repeat the query first, and may go on to invent further examples.
        for part in answer.split(f"\n{QUESTION}"):
            pairs = self._pairs_in(part, sentence)
            if pairs is not None:
                return pairs
        return None

    def _is_type(self, name: str) -> bool:
        return self.label(name) is not None

    def _is_tag(self, name: str) -> bool:
        """A type, or one with a prefix such as B-."""
        return self._is_type(name) or self._is_type(split_tag(name)[1])

    def _pairs_in(self, answer: str, sentence: str) -> list[Pair] | None:
        pairs = [pair for value in parse(answer) for pair in pairs_in_json(value, self._is_tag)]
        # Lines may hold brackets too, as in `Ada (PER, sure)`, so the sentence decides.
        unspaced = text_key(sentence)
        if any(self._is_tag(name) and text_key(mention) in unspaced for mention, name in pairs):
            return _whole_mentions(pairs, sentence)
        in_lines = pairs_in_lines(answer, self._is_type)
        if in_lines is not None:
            return in_lines
        if pairs or _EMPTY_LIST.search(answer) or _SAYS_NONE.fullmatch(answer):
            return _whole_mentions(pairs, sentence)  # Unknown types are kept, to be counted.
        return None


def _whole_mentions(pairs: list[Pair], sentence: str) -> list[Pair]:
    """An answer with tags like O or B-PER has a pair for each word, so its words are joined.

    Only neighbours in the sentence are joined, since the answer may leave words out.
    """
    if not any(tag == OUTSIDE or tag.startswith(("B-", "I-")) for _, tag in pairs):
        return pairs
    if any(" " in mention for mention, tag in pairs if not has_prefix(tag)):
        return [(mention, tag) for mention, tag in pairs if tag != OUTSIDE]

    unspaced = text_key(sentence)
    words: list[str] = []
    tags: list[str] = []
    for word, tag in pairs:
        if words and text_key(words[-1] + word) not in unspaced:
            words.append("")
            tags.append(OUTSIDE)
        words.append(word)
        tags.append(tag)
    return [(" ".join(words[span.start : span.end]), span.label) for span in spans_from_tags(tags)]
