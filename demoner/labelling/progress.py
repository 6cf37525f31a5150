"""What a labelling keeps besides its labels, so that it can go on where it stopped."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from demoner.errors import DemonerError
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
        if not (labels.exists() and (path := cls.path_beside(labels)).exists()):
            return cls()
        stored = read_versioned(path, FORMAT_VERSION)
        if not all(isinstance(stored.get(key), type(one)) for key, one in vars(cls()).items()):
            raise DemonerError(f"{path} is damaged; delete it, which loses no label")
        return cls(stored["types"], stored["skipped"], stored["batches"])

    def write(self, labels: Path) -> None:
        labels.touch()
        write_json(self.path_beside(labels), {"format_version": FORMAT_VERSION, **asdict(self)})

    def count(self, trained_on: int, suggested: set[object], given: set[object]) -> None:
        new = {"sentences": 1, "right": len(suggested & given), "suggested": len(suggested)}
        batch = self.batches.setdefault(str(trained_on), {})
        for name, count in (new | {"given": len(given)}).items():
            batch[name] = batch.get(name, 0) + count

    def curve(self) -> list[dict[str, float]]:
        return [
            {"trained_on": int(size), "sentences": one["sentences"], "f1": 2 * one["right"] / total}
            for size, one in sorted(self.batches.items(), key=lambda item: int(item[0]))
            if (total := one["suggested"] + one["given"])
        ]
