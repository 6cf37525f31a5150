"""The one way in: any supported file, folder, Hub name or list of records, as sentences."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from demoner.io.readers import fields
from demoner.io.readers.context import MAX_TYPES, Reading, RecordError, quoted
from demoner.io.readers.sources import in_memory, read_path
from demoner.io.readers.tags import is_integer, is_tag
from demoner.runtime.reporting import notice
from demoner.settings import ReadSettings, each_source
from demoner.text.labels import every_label, mapped, relabel, spellings
from demoner.text.schemes import OUTSIDE
from demoner.text.sentence import Sentence, labels_of


def _begin(source: Any, settings: ReadSettings, role: str | None, labelled: bool) -> Reading:
    name = (
        os.fspath(source)
        if isinstance(source, str | os.PathLike)
        else f"the {role or 'given'} data"
    )
    names = [str(name) for name in settings.label_names] if settings.label_names else None
    return Reading("standard input" if name == "-" else name, settings, labelled, names, role)


def _batches(source: Any, reading: Reading) -> Iterator[Iterable[Sentence]]:
    if isinstance(source, str | os.PathLike):
        try:
            yield from read_path(os.fspath(source), reading)
        except (OSError, EOFError, zlib.error) as error:  # The last two are gzip's.
            raise reading.error("", str(getattr(error, "strerror", "") or error).lower()) from None
    elif isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        yield in_memory(source, reading)
    else:
        raise reading.error("", f"expected a path or a list of records, not {quoted(source)}")


def read_labelled(
    source: Any,
    settings: ReadSettings | None = None,
    *,
    role: str | None = None,
    known_labels: Sequence[str] = (),
    tell: bool = False,
) -> list[Sentence]:
    """One sentence for each record, of one source or of a list of files.

    `role` (train, dev or test) picks a data set's split. Of gold and predicted tags side by side,
    the role "predictions" reads the predicted ones. `tell` reports which shape was read.
    A label that differs from one of `known_labels` only in case or spaces takes its spelling.
    """
    sentences: list[Sentence] = []
    for one in each_source(source):
        reading = _begin(one, settings or ReadSettings(), role, True)
        earlier = labels_of(sentences)
        sentences += _labelled(one, reading, [*earlier, *known_labels])
        if tell:
            notice(f"{reading.name}: read as {', '.join(reading.shapes) or 'records'}")
        if len(types := labels_of(sentences)) > MAX_TYPES:
            raise reading.error(
                "",
                f"{len(types):,} entity types, where {MAX_TYPES} is the limit; if the wrong "
                "column was read, name the right one with --columns",
            )
    return sentences


def _labelled(source: Any, reading: Reading, known_labels: Sequence[str]) -> list[Sentence]:
    sentences = [sentence for batch in _batches(source, reading) for sentence in batch]
    if not any(sentence.offsets for sentence in sentences):
        reading.report()
        raise reading.error("", "there are no sentences in it")

    counts = Counter(every_label(sentences))
    counts.update(entity.label for sentence in sentences for entity in sentence.inner)
    renamed = {label: mapped(label, reading.settings.label_map) for label in counts}
    spelled = spellings((renamed[label] for label in counts.elements()), known_labels)
    _check_types({spelled[name] for name in renamed.values()} - {*known_labels}, reading)
    for label, times in counts.items():
        name = spelled[renamed[label]]
        if name == OUTSIDE:
            reading.count(f"{label!r} entities left out", times=times)
        elif name != renamed[label]:
            reading.count(f"labels {label!r} merged into {name!r}", times=times)
    reading.report()
    return relabel(sentences, {label: spelled[name] for label, name in renamed.items()})


def _check_types(types: set[str], reading: Reading) -> None:
    """Whatever the shape, such types show that it was misread."""
    if not types and reading.role in (None, "train") and not reading.settings.label_map:
        reading.count("warning: it holds no entity at all", times=0)
    for label in sorted(types):
        parts = label.split()
        if label.lower() in fields.NOTHING or is_integer(label):
            cause = f"is no name; give it one, or remove it with --label-map {label}=O"
        elif re.match(r"[BI]-\w+$", label) or (len(parts) > 1 and all(map(is_tag, parts[1:]))):
            cause = f"looks like tags; if it is meant, rename it with --label-map '{label}=NAME'"
        else:
            continue
        raise reading.error("", f"the entity type {quoted(label)} {cause}")


def read_inputs(
    source: Any, settings: ReadSettings | None = None, *, skip_bad: bool = False
) -> Iterator[list[Sentence]]:
    """Texts to tag, one for each record, in batches as they arrive. Labels are not read.

    A bad record raises its error after all those before it or, with `skip_bad`, is a `BadRecord`.
    """
    reading = _begin(source, settings or ReadSettings(), None, False)
    reading.skip_bad = skip_bad
    for batch in _batches(source, reading):
        records: list[Sentence] = []
        try:
            for record in batch:
                records.append(record)
        except RecordError:
            if records:
                yield records
            raise
        yield records
    reading.report()
