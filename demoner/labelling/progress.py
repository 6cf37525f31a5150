"""What a labelling keeps besides its labels, so that it can go on where it stopped."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from demoner.errors import DemonerError
from demoner.evaluation.scores import TypedSpan
from demoner.runtime.storage import read_versioned, write_json

FORMAT_VERSION = 1


@dataclass
class Progress:
    """`batches` has, for each number of sentences trained on, how that tagger then did."""

    types: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    batches: dict[str, dict[str, int]] = field(default_factory=dict)

    @staticmethod
    def path_beside(labels: Path) -> Path:
        return labels.with_name(f"{labels.name}.progress")

    @classmethod
    def read(cls, labels: Path) -> "Progress":
        """Deleting the labels starts anew."""
        path = cls.path_beside(labels)
        if not (labels.exists() and path.exists()):
            return cls()
        stored = read_versioned(path, FORMAT_VERSION)
        for name, kind in {"types": list, "skipped": list, "batches": dict}.items():
            if not isinstance(stored.get(name), kind):
                raise DemonerError(f"{path} is damaged; delete it, which loses no label")
        return cls(stored["types"], stored["skipped"], stored["batches"])

    def write(self, labels: Path) -> None:
        labels.touch()
        write_json(self.path_beside(labels), {"format_version": FORMAT_VERSION, **asdict(self)})

    def count(self, trained_on: int, suggested: set[TypedSpan], given: set[TypedSpan]) -> None:
        """Score one sentence's suggestions against the person's answer."""
        batch = Counter(self.batches.get(str(trained_on), {}))
        batch.update(
            sentences=1, right=len(suggested & given), suggested=len(suggested), given=len(given)
        )
        self.batches[str(trained_on)] = dict(batch)

    def curve(self) -> list[dict[str, float]]:
        """Each tagger's F1, in the order of the number of sentences that it was trained on."""
        points = []
        for size in sorted(self.batches, key=int):
            batch = self.batches[size]
            total = batch["suggested"] + batch["given"]
            if total:
                f1 = 2 * batch["right"] / total
                points.append({"trained_on": int(size), "sentences": batch["sentences"], "f1": f1})
        return points
