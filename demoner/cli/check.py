"""Count labelled data, and look for faults in it."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from demoner.cli import flags
from demoner.display.tables import print_table
from demoner.io.labelled import read_labelled
from demoner.runtime.escaping import printable
from demoner.text.checks import also_in, labelled_two_ways
from demoner.text.documents import split_documents
from demoner.text.labels import every_label
from demoner.text.reach import learn_style, out_of_reach, warn_of_reach
from demoner.text.sentence import Sentence, labels_of

_MOST_ROWS = 20

# The sentences of train, and of dev and test if they were given.
Splits = dict[str, list[Sentence]]


@dataclass(frozen=True)
class _Findings:
    title: str
    header: list[str]
    rows: Sequence[Sequence[object]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for role in ("train", "dev", "test"):
        flags.add_files(parser, role, f"the {role} data", required=role == "train")
    flags.add_switch(parser, "all", f"list past {_MOST_ROWS} of each finding")
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    reading = flags.reading(options)
    train = read_labelled(options.train, reading, role="train", tell=True)
    trained_types = labels_of(train)
    style = learn_style(train, reading.language)
    warn_of_reach(train, style)
    splits = {"train": split_documents(train, style)}
    for role, source in flags.given(options, ("dev", "test")).items():
        records = read_labelled(source, reading, role=role, known_labels=trained_types, tell=True)
        splits[role] = split_documents(records, style)
    everything = [sentence for sentences in splits.values() for sentence in sentences]

    _print_counts(splits)
    if len(splits) > 1:
        missing = [label for label in labels_of(everything) if label not in trained_types]
        print(printable(f"Types missing from training: {', '.join(missing) or 'none'}"))
    unreachable = [(entity.text, record.origin) for record, entity in out_of_reach(train, style)]
    for findings in (
        *(_copies_of_training(splits, role) for role in splits if role != "train"),
        _Findings(
            "Training entities that raw text could not give", ["Mention", "Where"], unreachable
        ),
        _conflicts(everything),
    ):
        _print_findings(findings, show_all=options.all)


def _copies_of_training(splits: Splits, role: str) -> _Findings:
    copies = also_in(splits[role], splits["train"])
    return _Findings(
        f"{role.capitalize()} sentences that also occur in training",
        ["Sentence", f"In {role}", "In training"],
        [(sentence.text, sentence.origin, copy.origin) for sentence, copy in copies],
    )


def _conflicts(sentences: list[Sentence]) -> _Findings:
    rows = []
    for mention, by_type in labelled_two_ways(sentences).items():
        types = [f"{label} ×{len(uses)} ({uses[0].origin})" for label, uses in by_type.items()]
        rows.append((mention, "; ".join(types)))
    header = ["Mention", "Types, each with its first use"]
    return _Findings("Mentions labelled two ways", header, rows)


def _print_findings(findings: _Findings, *, show_all: bool) -> None:
    if not findings.rows:
        print(f"{findings.title}: none")
        return
    title = f"{findings.title}: {len(findings.rows):,}"
    rows = findings.rows
    if len(rows) > _MOST_ROWS and not show_all:
        title += f" (the first {_MOST_ROWS}; --all lists all)"
        rows = rows[:_MOST_ROWS]
    print_table(title, findings.header, rows, text_columns=len(findings.header))


def _print_counts(splits: Splits) -> None:
    counts = [Counter(every_label(sentences)) for sentences in splits.values()]
    empty = [sum(not one.spans for one in sentences) for sentences in splits.values()]
    rows: list[list[object]] = [
        ["sentences", *map(len, splits.values())],
        ["without entities", *empty],
        ["entities", *(count.total() for count in counts)],
    ]
    for label in sorted(set().union(*counts)):
        rows.append([f"  {label}", *(count[label] for count in counts)])
    print_table("Counts", ["", *splits], rows)
