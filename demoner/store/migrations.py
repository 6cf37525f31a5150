"""Reading the `demoner.json` of an earlier format version as one of the newest.

A migration is needed only where a new part's default does not describe the earlier folders. Thus
version 1 has no `word_ends` or `recase` in its layout, and reads as having neither.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from demoner.demonstrations.strategies import stored_strategy
from demoner.store.files import (
    ENCODER_FILES,
    EXPORT_FILES,
    HEAD_FILE,
    REPORT_FILES,
    RETRIEVER_FOLDER,
)

Content = dict[str, Any]


def list_needed_files(content: Content, folder: Path) -> Content:
    """The earliest folders list no files. They get the names of theirs, with no checksums."""
    if "files" in content:
        return content
    names = [*EXPORT_FILES] if "export" in content else [*ENCODER_FILES, HEAD_FILE]
    if (folder / RETRIEVER_FOLDER).exists():
        names += [f"{RETRIEVER_FOLDER}/{name}" for name in ENCODER_FILES]
    names += [name for name in REPORT_FILES.values() if (folder / name).exists()]
    return content | {"files": dict.fromkeys(names)}


def name_reports(content: Content, folder: Path) -> Content:
    reports = [name for name, file in REPORT_FILES.items() if file in content["files"]]
    return content | {"reports": reports}


def name_evidence(content: Content, folder: Path) -> Content:
    """A retyper was known by its setting, and terms by their file."""
    evidence = []
    if content["settings"].get("retype"):
        evidence.append("retyping")
    if "terms.json" in content["files"]:
        evidence.append("terms")
    return content | {"evidence": evidence}


def mark_text_in_demonstration(content: Content, folder: Path) -> Content:
    """Only the strategy's name told whether a fixed demonstration holds the user's text."""
    if "parts" not in content["demonstrations"]:
        return content
    holds_text = stored_strategy(content["settings"]["strategy"]).stores_sentences
    return content | {"demonstrations": content["demonstrations"] | {"holds_text": holds_text}}


# In order, each with the first format version that no longer needs it.
MIGRATIONS: list[tuple[int, Callable[[Content, Path], Content]]] = [
    (5, list_needed_files),
    (5, name_reports),
    (5, name_evidence),
    (5, mark_text_in_demonstration),
]


def migrate(content: Content, folder: Path) -> Content:
    for version, migration in MIGRATIONS:
        if content["format_version"] < version:
            content = migration(content, folder)
    return content
