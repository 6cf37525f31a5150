"""`demoner.json`: the one record of what a model folder holds."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from demoner.errors import DemonerError, first_line
from demoner.evaluation.calibration import Calibration
from demoner.evidence import EVIDENCE
from demoner.model.subwords import SpecialIds
from demoner.model.windows import Layout
from demoner.runtime.storage import check_version, read_versioned, write_json
from demoner.store.demonstrations import FixedDemonstration, Pool
from demoner.store.files import CONFIG_FILE, HEAD_FILE, MANIFEST_FILE, REPORT_FILES, is_model_folder
from demoner.store.migrations import migrate
from demoner.text.words import WordStyle

FORMAT_VERSION = 5
EXPORT_VERSION = 1
_FIRST_WITH_A_DIGEST = 5


class Export(BaseModel):
    """What an exported folder says of its graph."""

    version: int = EXPORT_VERSION
    precision: str
    special_ids: SpecialIds


class Manifest(BaseModel):
    """A new part needs a default, which is what the folders that lack it then have."""

    model_config = ConfigDict(frozen=True)

    export: Export | None = None
    labels: list[str]
    head: str = "linear"  # A key of the table of heads.
    layout: Layout
    word_style: WordStyle
    demonstrations: FixedDemonstration | Pool
    evidence: list[str] = []  # Keys of the table of evidence.
    calibration: Calibration | None = None
    settings: dict[str, Any]
    reports: list[str] = []  # Keys of `REPORT_FILES`.
    # The checksum of each other file but the card. The earliest folders have names alone.
    files: dict[str, str | None] = {}
    # The checksum of the card as it was written, which shows whether the user has edited it.
    card: str | None = None

    @field_validator("evidence")
    @classmethod
    def _is_known(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in EVIDENCE:
                raise ValueError(f"this release does not know {name!r}; upgrade demoner")
        return names

    @property
    def user_text(self) -> dict[str, str]:
        """Each part of the folder that holds the user's text, and what it holds.

        This is the only such list. The card and the guard on pushing both read it.
        """
        held = {"demonstrations": self.demonstrations.user_text}
        for name in self.evidence:
            held[name] = EVIDENCE[name].user_text
        if "search" in self.reports:
            held[REPORT_FILES["search"]] = "the training mentions that the search tried"
        if self.word_style.holds_text:
            held["word_style"] = "training words in its rules for splitting text"
        return {part: text for part, text in held.items() if text}


def write_manifest(manifest: Manifest, folder: Path) -> None:
    content = {
        "format_version": FORMAT_VERSION,
        **manifest.model_dump(),
        "user_text": manifest.user_text,
    }
    content = {key: value for key, value in content.items() if value is not None}
    write_json(folder / MANIFEST_FILE, content | {"digest": _digest(content)})


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a folder of any version. One that was changed is refused."""
    if not is_model_folder(folder):
        raise _not_a_model(folder)
    content = read_versioned(folder / MANIFEST_FILE, FORMAT_VERSION)
    export = content.get("export")
    if isinstance(export, dict) and isinstance(export.get("version"), int):
        check_version(folder, export["version"], EXPORT_VERSION)

    digest = content.pop("digest", None)
    must_have_digest = content["format_version"] >= _FIRST_WITH_A_DIGEST
    if (must_have_digest or digest) and digest != _digest(content):
        raise damaged(folder, f"{MANIFEST_FILE} is not as it was saved")
    try:
        return Manifest.model_validate(migrate(content, folder))
    except ValidationError as error:
        mistake = error.errors()[0]
        raise damaged(folder, f"{MANIFEST_FILE}, {mistake['loc'][0]}: {mistake['msg']}") from None
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{MANIFEST_FILE} lacks a part, or has a wrong one: {first_line(error)}"
        raise damaged(folder, cause) from None


def damaged(folder: Path, cause: str) -> DemonerError:
    return DemonerError(f"{folder}: the model is damaged ({cause})")


def another_tools_model(name: str | Path) -> DemonerError:
    """For a model in transformers' format."""
    return DemonerError(
        f"{name} is another tool's model, not a demoner model; to make a tagger from it, run: "
        f"demoner train --source {name} --train FILE"
    )


def _not_a_model(folder: Path) -> DemonerError:
    if not folder.is_dir():
        cause = "it is a file, not a folder" if folder.exists() else "no such folder"
        return DemonerError(f"{folder} is not a demoner model: {cause}")
    if (folder / HEAD_FILE).is_file():
        return damaged(folder, f"{MANIFEST_FILE} is missing")
    if (folder / CONFIG_FILE).is_file():
        return another_tools_model(folder)
    return DemonerError(f"{folder} is not a demoner model: it has no {MANIFEST_FILE}")


def _digest(content: dict[str, Any]) -> str:
    """Of the values alone, since git or a formatter may change spacing and the order of keys."""
    canonical = json.dumps(content, sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()
