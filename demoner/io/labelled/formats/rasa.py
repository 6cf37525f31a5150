"""Rasa's training data in YAML, whose examples mark entities as `[mention](type)`."""

import json
import re
from collections.abc import Iterator
from functools import partial

import yaml

from demoner.errors import first_line
from demoner.io.files import InputFile
from demoner.io.labelled.annotated import annotated_sentence
from demoner.io.labelled.drafts import Draft
from demoner.io.labelled.markup import unmarked
from demoner.io.reading import Reading, quoted
from demoner.text.sentence import Sentence

SUFFIXES = (".yml", ".yaml")

_OPENS_NLU = re.compile(r"^nlu:\s*(?:#.*\s*)*- +(?:intent|synonym|regex|lookup):", re.MULTILINE)
# [mention](type), [mention](type:synonym), [mention]{"entity": type}, or a list of such objects.
_ENTITY = re.compile(
    r"\[(?P<mention>[^\[\]]+)\]"
    r"(?:\((?P<type>[^:)]+)(?::[^)]*)?\)|(?P<json>\{[^}]*\}|\[\s*\{[^\]]*\]))"
)


def recognises(file: InputFile, reading: Reading) -> bool:
    return _OPENS_NLU.search(file.opening) is not None


def documents(file: InputFile, reading: Reading) -> Iterator[Draft]:
    """A draft for each example of an intent. Synonyms, patterns and lookups are no sentences."""
    sections = _child(_parsed(file.text(), reading), "nlu")
    if not isinstance(sections, yaml.SequenceNode):
        raise reading.error("", "this YAML has no list named 'nlu', so it is not Rasa's data")
    seen = set()  # An alias gives its section again.
    for section in sections.value:
        examples = _child(section, "examples")
        if examples is None or _child(section, "intent") is None or examples in seen:
            continue
        seen.add(examples)
        for place, text in _examples(examples, reading):
            yield unmarked(text, place, _ENTITY, partial(_types, place=place, reading=reading))


def read(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    return (annotated_sentence(draft, reading) for draft in documents(file, reading))


def _parsed(text: str, reading: Reading) -> yaml.Node | None:
    """Nodes, unlike loaded values, keep their lines and leave "no" and "007" as text."""
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise reading.error(place, f"not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise reading.error("", f"not valid YAML ({first_line(error)})") from None
    return root


def _child(node: yaml.Node | None, name: str) -> yaml.Node | None:
    if not isinstance(node, yaml.MappingNode):
        return None
    return next((value for key, value in node.value if key.value == name), None)


def _examples(examples: yaml.Node, reading: Reading) -> Iterator[tuple[str, str]]:
    """Examples are the lines "- text" of one block, or a list of objects with `text`."""
    if isinstance(examples, yaml.ScalarNode):
        for number, line in enumerate(examples.value.split("\n"), _line_of(examples) + 1):
            line = line.strip()
            if line.startswith("-"):
                yield f"line {number}", line[1:].strip()
            elif line and not line.startswith("#"):
                cause = f"the example {quoted(line)} does not start with '- '"
                raise reading.error(f"line {number}", cause)
        return
    items = examples.value if isinstance(examples, yaml.SequenceNode) else [examples]
    for item in items:
        place = f"line {_line_of(item)}"
        text = _child(item, "text") or item
        if not isinstance(text, yaml.ScalarNode):
            raise reading.error(place, "an example needs a text")
        yield place, text.value.strip()


def _line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _types(match: re.Match[str], place: str, reading: Reading) -> list[str]:
    if match["type"]:
        return [match["type"]]
    try:
        given = json.loads(match["json"])
        items = given if isinstance(given, list) else [given]
        return [item["entity"].strip() for item in items]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        cause = f'{quoted(match[0])} is not an entity like [Ada]{{"entity": "PER"}}'
        raise reading.error(place, cause) from None
