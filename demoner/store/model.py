"""A loaded model, and the parts of its folder that are the same for any form of its weights."""

import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from demoner.evidence import EVIDENCE, evidence_name
from demoner.evidence.terms import Terms
from demoner.model.demo_source import DemoSource
from demoner.runtime.storage import read_json, write_json
from demoner.settings import without_paths
from demoner.store.card import model_card
from demoner.store.contents import checksum
from demoner.store.demonstrations import stored_demonstrations
from demoner.store.files import CARD_FILE, MANIFEST_FILE, REPORT_FILES, files_in
from demoner.store.location import new_folder
from demoner.store.manifest import Export, Manifest, read_manifest, write_manifest
from demoner.store.user_paths import remove_paths
from demoner.tagging.prediction import AnyNetwork, Predictor
from demoner.text.terms import TermList


class LoadedModel(ABC):
    """All that a folder holds. Each of `reports` is the JSON file of that name."""

    predictor: Predictor
    settings: dict[str, Any]
    reports: dict[str, Any]
    export: Export | None = None

    @abstractmethod
    def write_network(self, folder: Path) -> None:
        """Write the weights and the tokenizer."""

    @abstractmethod
    def describe_device(self) -> str:
        """Where it tags, and in which precision."""

    def manifest(self) -> Manifest:
        """What its folder would say, but for the checksums."""
        predictor = self.predictor
        return Manifest(
            export=self.export,
            labels=predictor.network.labels,
            head=predictor.network.head_name,
            layout=predictor.network.layout,
            word_style=predictor.word_style,
            demonstrations=stored_demonstrations(predictor.demo_source),
            evidence=[evidence_name(evidence) for evidence in predictor.evidence],
            calibration=predictor.calibration,
            settings=without_paths(self.settings),
            reports=list(self.reports),
        )

    def write(self, folder: Path) -> None:
        """Fill an empty folder."""
        self.write_network(folder)
        for evidence in self.predictor.evidence:
            evidence.save(folder)
        remove_paths(folder)
        for name, report in self.reports.items():
            write_json(folder / REPORT_FILES[name], report)
        files = {name: checksum(folder / name) for name in files_in(folder)}

        manifest = self.manifest()
        card = folder / CARD_FILE
        card.write_text(model_card(manifest, self.reports["metrics"]), "utf-8", "backslashreplace")
        write_manifest(manifest.model_copy(update={"files": files, "card": checksum(card)}), folder)
        for name in files:  # safetensors and onnx let only the owner read their files.
            shutil.copymode(folder / MANIFEST_FILE, folder / name)

    def save(self, path: Path, *, overwrite: bool) -> None:
        with new_folder(path, overwrite=overwrite) as draft:
            self.write(draft)


def stored_predictor(
    folder: Path, manifest: Manifest, network: AnyNetwork, demo_source: DemoSource, device: str
) -> Predictor[AnyNetwork]:
    evidence = tuple(EVIDENCE[name].load(folder, device) for name in manifest.evidence)
    return Predictor(network, demo_source, manifest.word_style, evidence, manifest.calibration)


def stored_reports(folder: Path, manifest: Manifest) -> dict[str, Any]:
    reports = {name: read_json(folder / REPORT_FILES[name]) for name in manifest.reports}
    reports.setdefault("metrics", {"dev": None, "test": None})
    return reports


def stored_terms(folder: Path) -> tuple[TermList, ...]:
    if "terms" not in read_manifest(folder).evidence:
        return ()
    return Terms.load(folder, "cpu").lists
