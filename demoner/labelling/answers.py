"""A person's labels, in our JSON Lines. Each is on disk before the next is asked for."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from demoner.errors import DemonerError
from demoner.io.labelled import read_labelled
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line
from demoner.runtime.reporting import quiet
from demoner.runtime.storage import atomic_file
from demoner.settings import ReadSettings
from demoner.text.sentence import Entity, Sentence, Span
from demoner.text.words import WordStyle


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def id_of(sentence: Sentence) -> str:
    return short_hash(sentence.key)


class Answers:
    """Lines that the file already has stay as they are, unless their sentence is labelled anew."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.by_id: dict[str, Sentence] = {}
        self._lines: list[str] = []
        self._line_of: dict[str, int] = {}
        self._content = b""
        self.refresh()

    def refresh(self) -> None:
        """Take in what another program has written to the file."""
        content = self.path.read_bytes() if self.path.exists() else b""
        if content == self._content:
            return
        lines = _own_lines(content, self.path)
        sentences = []
        if lines:
            with quiet():
                sentences = read_labelled(self.path, ReadSettings(format="jsonl", encoding="utf-8"))
        if len(sentences) != len(lines):
            raise DemonerError(
                f"{self.path} has records that are not labelled; choose another output"
            )
        self._content, self._lines = content, lines
        self._line_of = {id_of(sentence): index for index, sentence in enumerate(sentences)}
        self.by_id = {key: sentences[index] for key, index in self._line_of.items()}

    def revision(self, key: str) -> str:
        """Changes with the sentence's answer, and is empty while it has none."""
        return short_hash(self._lines[self._line_of[key]]) if key in self._line_of else ""

    def put(self, sentence: Sentence, entities: Sequence[Entity]) -> None:
        key = id_of(sentence)
        labelled = _with_entities(sentence, entities)
        new_line = json_line(as_record(labelled))
        lines = list(self._lines)
        index = self._line_of.get(key, len(lines))
        if index < len(lines):
            lines[index] = new_line
        else:
            lines.append(new_line)
        content = "".join(f"{line}\n" for line in lines).encode()
        with atomic_file(self.path) as draft, draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        self._content, self._lines = content, lines
        self._line_of[key] = index
        self.by_id[key] = labelled


def _own_lines(content: bytes, path: Path) -> list[str]:
    lines = []
    for number, line in enumerate(content.splitlines(), 1):
        if not line.strip():
            continue
        if not _is_own(line):
            raise DemonerError(
                f"{path}, line {number}: not a labelled sentence in our JSON Lines; "
                "choose another output, or convert this file first"
            )
        lines.append(line.decode("utf-8-sig"))
    return lines


def _is_own(line: bytes) -> bool:
    try:
        return {"text", "entities"} <= json.loads(line.decode("utf-8-sig")).keys()
    except (ValueError, AttributeError):
        return False


def _with_entities(sentence: Sentence, entities: Sequence[Entity]) -> Sentence:
    """As raw text, since the person may have marked a part of a word.

    The page shows only the outermost entities, so inner ones stay while an entity holds them.
    """
    offsets = tuple((entity.start, entity.end) for entity in entities)
    spans = tuple(Span(at, at + 1, entity.label) for at, entity in enumerate(entities))
    inner = tuple(
        nested
        for nested in sentence.inner
        if any(outer.start <= nested.start and nested.end <= outer.end for outer in entities)
    )
    marked = replace(sentence, offsets=offsets, spans=spans, inner=inner, raw=True)
    return marked.with_words(WordStyle().split(sentence.text))
