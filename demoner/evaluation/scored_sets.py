"""The records that get scored."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from demoner.errors import DemonerError
from demoner.io.labelled import read_labelled
from demoner.runtime.reporting import notice, plural
from demoner.settings import ReadSettings
from demoner.text.sampling import fixed_sample, passes_paper_filter
from demoner.text.sentence import Sentence


def scored_indices(
    records: Sequence[Sentence], role: str, paper_filter: bool, limit: int, seed: int = 0
) -> list[int]:
    """The filter comes first, and the sample depends on nothing but `seed`."""
    kept = list(range(len(records)))
    if paper_filter:
        kept = [index for index in kept if passes_paper_filter(records[index])]
        if not kept:
            raise DemonerError(f"the paper's filter leaves none of the {role} records")
        notice(f"the paper's filter keeps {len(kept):,} of {len(records):,} {role} records")
    if 0 < limit < len(kept):
        notice(f"scoring a fixed sample of {limit:,} of the {len(kept):,} {role} records")
    return fixed_sample(kept, limit, seed)


def warn_of_unseen_types(records: Sequence[Sentence], role: str, labels: Sequence[str]) -> None:
    counts = Counter(entity.label for record in records for entity in record.all_entities)
    for label, count in counts.items():
        if label not in labels:
            notice(
                f"warning: the type {label} is in the {role} data but not in training; "
                f"its {plural(count, 'entity')} will count as missed"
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
    indices = scored_indices(records, "test", paper_filter, limit, seed)
    scored = [records[index] for index in indices]
    warn_of_unseen_types(scored, "test", labels)
    return scored
