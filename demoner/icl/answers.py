"""Reading a model's answer as (mention, type) pairs. Nothing in it is ever run."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic_core import from_json

from demoner.icl.answer_lines import Pair, pairs_in_lines
from demoner.icl.prompts import QUESTION
from demoner.text.labels import label_key
from demoner.text.schemes import OUTSIDE, has_prefix, spans_from_tags, split_tag

_LONGEST = 20_000
_QUOTE = "[\"'`‘’“”「」]"
# A quoted item ends only before a bracket or another item, so it may hold quotes and commas.
_ITEM = rf"{_QUOTE}((?:(?!{_QUOTE}\s*(?:[\])]\s*[,\])\n]|,\s*{_QUOTE})).){{0,300}}?){_QUOTE}"
_QUOTED_PAIR = re.compile(rf"[\[(（]\s*{_ITEM}\s*[,，]\s*{_ITEM}\s*,?\s*[\])）]")
_BARE_PAIR = re.compile(r"[\[(（]([^\[\]()（）\n]{1,300})[\])）]")
_OPENER = re.compile(r"[\[({（]")
_PYTHON_STRING = re.compile(r"""("(?:[^"\\\n]|\\.)*")|'((?:[^'\\\n]|\\.|'(?=\w))*)'""")
_SAYS_NONE = re.compile(
    r"(?i)\W*(?:entities:\W*)?(?:none|(?:there (?:are|is) )?no (?:named )?entit(?:y|ies)"
    r"(?: (?:were |was )?found)?(?: in (?:the|this) sentence)?)\W*"
)
_MENTION_KEYS = ("mention", "text", "entity", "name", "span", "word", "value")
_TYPE_KEYS = ("type", "label", "entity_type", "category", "tag", "entity")


class AnswerReader:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` maps each type to the word by which the prompt calls it."""
        self._labels = {label_key(label): label for label in names}
        self._labels |= {label_key(name): label for label, name in names.items()}

    def label(self, name: str) -> str | None:
        return self._labels.get(label_key(name))

    def pairs(self, answer: str) -> list[Pair] | None:
        """Each mention with its type as written; None if the answer cannot be read."""
        answer = answer.rpartition("</think>")[2][:_LONGEST]
        if answer.lstrip().startswith("<think>"):
            return None  # Cut off while still reasoning.
        # A model may repeat the query first, and may go on to invent further examples.
        for part in answer.split(f"\n{QUESTION}"):
            if (found := self._pairs_in(part)) is not None:
                return found
        return None

    def _pairs_in(self, answer: str) -> list[Pair] | None:
        lists = list(self._structures(answer))
        pairs = [pair for found in lists for pair in found]
        if any(self.label(split_tag(name)[1]) for _, name in pairs):
            return _joined(pairs)
        if (lines := pairs_in_lines(answer, self.label)) is not None:
            return [(_unquoted(mention), name) for mention, name in lines]
        return _joined(pairs) if lists or _SAYS_NONE.fullmatch(answer) else None

    def _structures(self, answer: str) -> Iterator[list[Pair]]:
        """Where a list as a whole is broken or cut off, its whole items are still found."""
        readers: list[Callable[[str, int], tuple[list[Pair] | None, int]]]
        readers = [self._json, self._quoted, self._python_object, self._cut_off, self._bare]
        at = 0
        while opener := _OPENER.search(answer, at):
            at = opener.end()
            for reader in readers:
                found, end = reader(answer, opener.start())
                if found is not None:
                    yield found
                    at = end
                    break

    def _json(self, answer: str, start: int) -> tuple[list[Pair] | None, int]:
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(answer, start)
            return self._interpreted(value), end
        except (ValueError, RecursionError):
            return None, start

    def _python_object(self, answer: str, start: int) -> tuple[list[Pair] | None, int]:
        end = answer.find("}", start) + 1
        if answer[start] != "{" or not end:
            return None, start
        as_json = _PYTHON_STRING.sub(
            lambda match: match[1] or json.dumps(match[2].replace("\\'", "'")), answer[start:end]
        )
        return self._json(as_json, 0)[0], end

    def _cut_off(self, answer: str, start: int) -> tuple[list[Pair] | None, int]:
        """An object that is never closed, without the string that was cut short."""
        if answer[start] != "{" or answer.count("{", start) <= answer.count("}", start):
            return None, start
        try:
            return self._interpreted(from_json(answer[start:], allow_partial=True)) or None, len(
                answer
            )
        except (ValueError, TypeError):
            return None, start

    def _quoted(self, answer: str, start: int) -> tuple[list[Pair] | None, int]:
        if not (match := _QUOTED_PAIR.match(answer, start)):
            return None, start
        first, second = (re.sub(r"\\(['\"])", r"\1", item) for item in match.groups())
        return [self._ordered(first, second)], match.end()

    def _bare(self, answer: str, start: int) -> tuple[list[Pair] | None, int]:
        """Unquoted text in brackets is a pair only if it names a known type."""
        if match := _BARE_PAIR.match(answer, start):
            for first, _, second in (match[1].rpartition(","), match[1].partition(",")):
                mention, name = self._ordered(_unquoted(first), _unquoted(second))
                if mention and self.label(name):
                    return [(mention, name)], match.end()
        return None, start

    def _ordered(self, first: str, second: str) -> Pair:
        is_swapped = self.label(first) and not self.label(second)
        return (second, first) if is_swapped else (first, second)

    def _interpreted(self, value: Any) -> list[Pair] | None:
        if isinstance(value, dict):
            return self._from_object({str(key).lower(): key for key in value}, value)
        if not isinstance(value, list):
            return None
        if len(value) == 2 and all(isinstance(item, str | int) for item in value):
            is_pair = any(isinstance(item, str) for item in value)
            return [self._ordered(*map(str, value))] if is_pair else None
        items = [self._interpreted(item) for item in value]
        return None if None in items else [pair for item in items for pair in item or ()]

    def _from_object(self, keys: Mapping[str, str], value: Mapping[str, Any]) -> list[Pair] | None:
        mention = next((key for key in _MENTION_KEYS if key in keys), None)
        kind = next((key for key in _TYPE_KEYS if key in keys and key != mention), None)
        if mention and kind:
            return self._interpreted([value[keys[mention]], value[keys[kind]]])
        if "entities" in keys:
            return self._interpreted(value[keys["entities"]])
        pairs = []
        for key, items in value.items():  # {"PER": ["Ada"]} or {"Ada": "PER"}
            for item in items if isinstance(items, list) else [items]:
                if not isinstance(item, str | int):
                    return None
                pairs.append(self._ordered(str(item), key))
        return pairs if not pairs or any(self.label(name) for _, name in pairs) else None


def _joined(pairs: list[Pair]) -> list[Pair]:
    """An answer with tags like O or B-PER has a pair for each word, so its words are joined."""
    words, tags = [word for word, _ in pairs], [tag for _, tag in pairs]
    if not any(tag == OUTSIDE or tag.startswith(("B-", "I-")) for tag in tags):
        return pairs
    if any(" " in word for word, tag in pairs if not has_prefix(tag)):
        return [pair for pair in pairs if pair[1] != OUTSIDE]  # These are whole mentions already.
    return [(" ".join(words[span.start : span.end]), span.label) for span in spans_from_tags(tags)]


def _unquoted(text: str) -> str:
    return re.sub(f"^{_QUOTE}|{_QUOTE}$", "", text.strip())
