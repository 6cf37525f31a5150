"""The one way in: any supported file, folder, Hub name or list of records, as sentences."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from demoner.corpus.labels import every_label, mapped, relabel, spellings
from demoner.corpus.readers.context import MAX_TYPES, Reading, RecordError, quoted
from demoner.corpus.readers.sources import in_memory, read_path
from demoner.corpus.schemes import OUTSIDE
from demoner.corpus.sentence import Sentence, labels_of
from demoner.settings import ReadSettings, each_source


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
        except OSError as error:
            raise reading.error("", (error.strerror or str(error)).lower()) from None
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
) -> list[Sentence]:
    """One sentence for each record, of one source or of a list of files.

    `role` (train, dev or test) picks a data set's split. Of gold and predicted tags side by side,
    the role "predictions" reads the predicted ones.
    A label that differs from one of `known_labels` only in case or spaces takes its spelling.
    """
    sentences: list[Sentence] = []
    for one in each_source(source):
        reading = _begin(one, settings or ReadSettings(), role, True)
        earlier = labels_of(sentences)
        sentences += _labelled(one, reading, [*earlier, *known_labels])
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
    renamed = {label: mapped(label, reading.settings.label_map) for label in counts}
    spelled = spellings((renamed[label] for label in counts.elements()), known_labels)
    for label, times in counts.items():
        name = spelled[renamed[label]]
        if name == OUTSIDE:
            reading.count(f"{label!r} entities left out", times=times)
        elif name != renamed[label]:
            reading.count(f"labels {label!r} merged into {name!r}", times=times)
    reading.report()
    return relabel(sentences, {label: spelled[name] for label, name in renamed.items()})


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
