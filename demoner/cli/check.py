"""Count labelled data, and look for faults in it."""

import argparse
from collections import Counter
from collections.abc import Sequence

from demoner.cli import flags
from demoner.display.tables import print_table
from demoner.io.readers import read_labelled
from demoner.runtime.escaping import printable
from demoner.text.checks import also_in, labelled_two_ways
from demoner.text.documents import split_documents
from demoner.text.labels import every_label
from demoner.text.reach import learn_style, out_of_reach, warn_of_reach
from demoner.text.sentence import Sentence, labels_of

_MOST_ROWS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for role in ("train", "dev", "test"):
        flags.add_files(parser, role, f"the {role} data", required=role == "train")
    flags.add_switch(parser, "all", f"list past {_MOST_ROWS} of each finding")
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    parts: dict[str, list[Sentence]] = {}
    for role in ("train", "dev", "test"):
        if (source := getattr(options, role)) is not None:
            known = labels_of(parts.get("train", []))
            records = read_labelled(
                source, flags.reading(options), role=role, known_labels=known, tell=True
            )
            if role == "train":
                style = learn_style(records, flags.reading(options).language)
                warn_of_reach(records, style)
                lost = [(entity.text, item.origin) for item, entity in out_of_reach(records, style)]
            parts[role] = split_documents(records, style)
    _print_counts(parts)

    def report(title: str, header: list[str], rows: Sequence[Sequence[object]]) -> None:
        shown = rows if options.all else rows[:_MOST_ROWS]
        more = f" (the first {len(shown)}; --all lists all)" if len(shown) < len(rows) else ""
        if rows:
            print_table(f"{title}: {len(rows):,}{more}", header, shown, len(header))
        else:
            print(f"{title}: none")

    everything = [sentence for part in parts.values() for sentence in part]
    if len(parts) > 1:
        trained = labels_of(parts["train"])
        missing = [label for label in labels_of(everything) if label not in trained]
        print(printable(f"Types missing from training: {', '.join(missing) or 'none'}"))
    for role in list(parts)[1:]:
        copies = [(a.text, a.origin, b.origin) for a, b in also_in(parts[role], parts["train"])]
        title = f"{role.capitalize()} sentences that also occur in training"
        report(title, ["Sentence", f"In {role}", "In training"], copies)
    report("Training entities that raw text could not give", ["Mention", "Where"], lost)
    conflicts = [
        (
            mention,
            "; ".join(f"{label} ×{len(uses)} ({uses[0].origin})" for label, uses in by.items()),
        )
        for mention, by in labelled_two_ways(everything).items()
    ]
    report("Mentions labelled two ways", ["Mention", "Types, each with its first use"], conflicts)


def _print_counts(parts: dict[str, list[Sentence]]) -> None:
    counts = [Counter(every_label(part)) for part in parts.values()]
    rows: list[list[object]] = [
        ["sentences", *map(len, parts.values())],
        ["without entities", *(sum(not item.spans for item in part) for part in parts.values())],
        ["entities", *(count.total() for count in counts)],
    ]
    rows += [
        [f"  {name}", *(count[name] for count in counts)] for name in sorted(set().union(*counts))
    ]
    print_table("Counts", ["", *parts], rows)
