"""The sentences that get scored."""

from collections.abc import Sequence
from typing import Any

from demoner.errors import DemonerError
from demoner.io.readers import read_labelled
from demoner.runtime.reporting import notice, plural
from demoner.settings import ReadSettings
from demoner.text.labels import every_label
from demoner.text.sampling import fixed_sample, passes_paper_filter
from demoner.text.sentence import Sentence


def scored_indices(
    records: Sequence[Sentence], role: str, paper_filter: bool, limit: int, seed: int = 0
) -> list[int]:
    """The filter comes first, and the sample depends on nothing but `seed`."""
    kept = [
        i for i, record in enumerate(records) if not paper_filter or passes_paper_filter(record)
    ]
    if not kept:
        raise DemonerError(f"the paper's filter leaves none of the {role} sentences")
    if paper_filter:
        notice(f"the paper's filter keeps {len(kept):,} of {len(records):,} {role} sentences")
    if 0 < limit < len(kept):
        notice(f"scoring a fixed sample of {limit:,} of the {len(kept):,} {role} sentences")
    return fixed_sample(kept, limit, seed)


def warn_of_unseen_types(records: Sequence[Sentence], role: str, labels: Sequence[str]) -> None:
    found = every_label(records)
    for label in dict.fromkeys(found):
        if label not in labels:
            notice(
                f"warning: the type {label} is in the {role} data but not in training; "
                f"its {plural(found.count(label), 'entity')} will count as missed"
            )


def read_test(
    source: Any,
    settings: ReadSettings,
    labels: Sequence[str],
    paper_filter: bool,
    limit: int = 0,
    seed: int = 0,
) -> list[Sentence]:
    """The records on which to score a tagger that knows `labels`."""
    records = read_labelled(source, settings, role="test", known_labels=labels)
    scored = [records[i] for i in scored_indices(records, "test", paper_filter, limit, seed)]
    warn_of_unseen_types(scored, "test", labels)
    return scored
