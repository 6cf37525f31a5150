"""Records gathered into rows of like runs, and rows into groups with the same test sentences."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

from demoner.demonstrations.strategies import stored_strategy
from demoner.evaluation.intervals import Difference, RunKey, holm, paired_difference
from demoner.experiments.cells import READING_KEYS, digest, spell
from demoner.experiments.records import Record
from demoner.icl.settings import IclSettings
from demoner.runtime.reporting import plural

_RUN = ("sample", "seed")
_GROUP = ("corpus", "size", "train", "test", "test_limit", "paper_filter", *READING_KEYS)
_NAMED = ("predictions", "system", "llm", "method", "strategy", "template")
_USUAL_BASELINES: dict[str, dict[str, Any]] = {
    "tagger": {"strategy": "none"},
    "outside": {"strategy": "none"},
    "prompt": {"method": "vanilla", "strategy": "kshot", "mask_sentences": False},
}


@dataclass(eq=False)
class MethodRuns:
    """Runs that differ only in their sample and seed. `marks` are the settings in the label."""

    records: list[Record]
    label: str = ""
    marks: dict[str, str] = field(default_factory=dict)
    baseline: "MethodRuns | None" = None

    @property
    def settings(self) -> dict[str, Any]:
        return self.records[0]["settings"]

    @property
    def chosen(self) -> dict[str, Any]:
        return _without(self.records[0]["chosen"], _RUN + _GROUP)

    @property
    def f1(self) -> dict[RunKey, float]:
        return {_run_key(record): record["scores"]["f1"] for record in self.records}

    @property
    def deviation(self) -> float | None:
        scores = [record["scores"]["f1"] for record in self.records]
        return stdev(scores) if len(scores) > 1 else None

    @property
    def difference(self) -> Difference | None:
        return paired_difference(self.f1, self.baseline.f1) if self.baseline else None

    def mark(self, values: Mapping[str, str]) -> None:
        self.marks |= values
        self.label += "".join(f", {key}={value}" for key, value in values.items())

    def mean(self, part: str, name: str) -> float | None:
        values = [record[part].get(name) for record in self.records]
        return None if None in values else fmean(values)

    def type_f1(self, label: str) -> float:
        by_type = [record["scores"].get("per_type", {}) for record in self.records]
        return fmean(scores[label]["f1"] if label in scores else 0 for scores in by_type)

    @property
    def seconds(self) -> float:
        """0 for another system's predictions."""
        return fmean(sum(record["seconds"].values()) for record in self.records)


@dataclass
class Comparison:
    """One corpus, training size and set of test sentences. `shared` holds for all its rows."""

    rows: list[MethodRuns]
    title: str = ""
    shared: list[str] = field(default_factory=list)

    @property
    def first(self) -> Record:
        return self.rows[0].records[0]

    @property
    def corpus(self) -> str:
        settings = self.first["settings"]
        return settings["corpus"] or settings["train"] or "example"

    @property
    def test_hash(self) -> str:
        return self.first["data"]["test"]["hash"]

    def corrected_p(self) -> dict[MethodRuns, float]:
        """Holm's correction, over every row of this table that is tested against a baseline."""
        differences = {row: row.difference for row in self.rows}
        tested = {row: one.p for row, one in differences.items() if one and one.p is not None}
        return dict(zip(tested, holm(list(tested.values())), strict=True))

    def leaders(self) -> tuple[list[MethodRuns], list[MethodRuns]]:
        """The rows with the best F1, and those whose paired interval from it includes zero."""
        means = {row: row.mean("scores", "f1") or 0 for row in self.rows}
        if len(means) == 1:
            return [], []
        best = [row for row, mean in means.items() if mean == max(means.values())]
        near = []
        for row in self.rows:
            gap = paired_difference(row.f1, best[0].f1)
            if row not in best and gap and gap.interval and gap.interval[1] >= 0:
                near.append(row)
        return best, near


def summarise(records: Sequence[Record], baseline: Mapping[str, Any] | None) -> list[Comparison]:
    def group_key(record: Record) -> Any:
        settings = record["settings"]
        return record["data"]["test"]["hash"], [settings[k] for k in ("corpus", "size", "train")]

    def row_key(record: Record) -> Any:
        others = _without(record["data"], ("train", "test", "dev", "predictions"))
        hashes = {role: part["hash"] for role, part in others.items()}
        return _without(record["settings"], _RUN), hashes

    done = [record for record in records if record["status"] == "done"]
    groups = []
    for of_group in _grouped_by(group_key, done):
        rows = [MethodRuns(runs) for runs in _grouped_by(row_key, of_group)]
        groups.append(Comparison(rows))
    _label_rows(groups)
    _title_groups(groups)
    for group in groups:
        for row in group.rows:
            wanted = baseline or _USUAL_BASELINES[row.records[0]["kind"]]
            row.baseline = _nearest_baseline(row, group.rows, wanted)
    return groups


def _grouped_by(key: Callable[[Record], Any], records: Iterable[Record]) -> list[list[Record]]:
    found: dict[str, list[Record]] = {}
    for record in records:
        found.setdefault(digest(key(record)), []).append(record)
    return list(found.values())


def _without(values: Mapping[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}


def _run_key(record: Record) -> RunKey:
    return record["data"]["train"]["hash"], record["settings"]["seed"]


def _varying(rows: Sequence[MethodRuns], keys: Iterable[str]) -> list[str]:
    """Among the rows that have the setting at all: a prompt has no recipe."""
    varying = []
    for key in keys:
        values = {spell(row.settings[key]) for row in rows if key in row.settings}
        if len(values) > 1:
            varying.append(key)
    return varying


def _label_rows(groups: Sequence[Comparison]) -> None:
    """A setting that varies within any group goes into the labels, in every group alike."""
    varying: set[str] = set()
    for group in groups:
        for row in group.rows:
            varying.update(_varying(group.rows, row.chosen))
    for group in groups:
        shared: dict[str, Any] = {}
        for row in group.rows:
            own = _without(row.chosen, _NAMED)
            shared |= _without(own, list(varying))
            row.label = _method(row.settings)
            row.mark({key: _brief(value) for key, value in own.items() if key in varying})
        group.shared = [f"{key}={spell(value)}" for key, value in shared.items()]
        for label, count in Counter(row.label for row in group.rows).items():
            if count > 1:
                _tell_apart([row for row in group.rows if row.label == label])


def _brief(value: Any) -> str:
    """A source that the grid trained goes by its corpus."""
    return value["corpus"] if isinstance(value, dict) and "corpus" in value else spell(value)


def short_model_name(model: str) -> str:
    """Without its owner or its folder."""
    return model.rstrip("/").rpartition("/")[2]


def _method(settings: Mapping[str, Any]) -> str:
    if "predictions" in settings:
        return str(settings["system"] or settings["predictions"])
    strategy = settings["strategy"]
    if "llm" in settings:
        name = f"{short_model_name(settings['llm'])}: {settings['method']}"
        return name if strategy == IclSettings().strategy else f"{name} + {strategy}"
    has_template = stored_strategy(strategy).shows_anything
    return f"{strategy} + {settings['template']}" if has_template else strategy


def _tell_apart(rows: Sequence[MethodRuns]) -> None:
    """Rows get the same label if a default or a file changed between runs. Add what differs."""
    keys = _varying(rows, _without(rows[0].settings, _RUN))
    for number, row in enumerate(rows, 1):
        row.mark({key: spell(row.settings.get(key)) for key in keys})
        if not keys:
            row.label += f", version {number}"
            row.marks["version"] = str(number)


def _title_groups(groups: Sequence[Comparison]) -> None:
    for group in groups:
        size = group.first["settings"]["size"]
        group.title = group.corpus
        if size != "all":
            group.title += f", {plural(size, 'sentence')}"
    uses = Counter(group.title for group in groups)
    for group in groups:
        if uses[group.title] > 1:
            details = [group.first["settings"]["train"], f"test set {group.test_hash[:6]}"]
            group.title += f" ({', '.join(filter(None, details))})"


def _nearest_baseline(
    row: MethodRuns, rows: Sequence[MethodRuns], wanted: Mapping[str, Any]
) -> MethodRuns | None:
    """Of the rows that have the baseline's settings, the one most like this row."""

    def is_baseline(other: MethodRuns) -> bool:
        return all(other.settings.get(key) == value for key, value in wanted.items())

    def distance(other: MethodRuns) -> int:
        keys = row.chosen.keys() | other.chosen.keys()
        return sum(row.settings.get(key) != other.settings.get(key) for key in keys)

    if is_baseline(row):
        return None
    return min(filter(is_baseline, rows), key=distance, default=None)
