"""What the user has added to a model folder, which a new model in its place must keep."""

import os
import shutil
from pathlib import Path

from demoner.errors import DemonerError
from demoner.runtime.reporting import notice
from demoner.runtime.storage import read_json
from demoner.store.card import model_card
from demoner.store.contents import checksum
from demoner.store.files import (
    CARD_FILE,
    MANIFEST_FILE,
    REPORT_FILES,
    SPARE_CARD_FILE,
    files_in,
    is_reserved,
    reserved_names,
)
from demoner.store.manifest import Manifest, read_manifest


def users_files(folder: Path) -> list[str]:
    """The files that we did not write, and a README that the user has edited.

    A folder is refused if any other of them has a name that a new model may need.
    """
    ours = _our_files(folder)
    theirs = [name for name in files_in(folder) if name not in ours]
    clashes = sorted(set(theirs) & reserved_names() - {CARD_FILE})
    if clashes:
        raise DemonerError(
            f"{folder} holds {', '.join(clashes)}, which demoner did not write and a new model "
            "might replace; move that away, or choose another output folder"
        )
    return theirs


def keep_users_files(folder: Path, draft: Path) -> None:
    """Put the user's files into the new model's `draft` too. `folder` stays whole meanwhile."""
    for name in users_files(folder):
        target = draft / name
        if name == CARD_FILE:
            target.rename(draft / SPARE_CARD_FILE)
            notice(f"keeping your {folder / name}; the new model's card is {SPARE_CARD_FILE}")
        elif target.exists():
            raise DemonerError(f"the new model would replace {folder / name}; move that away")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(folder / name, target, follow_symlinks=False)
        except (OSError, NotImplementedError):  # Some file systems have no hard links.
            shutil.copy2(folder / name, target, follow_symlinks=False)


def _our_files(folder: Path) -> set[str]:
    reserved = {name for name in files_in(folder) if is_reserved(name)}
    try:
        manifest = read_manifest(folder)
    except DemonerError:  # A damaged model may be replaced too.
        return reserved - {CARD_FILE}
    cards = {CARD_FILE, SPARE_CARD_FILE}
    ours = {MANIFEST_FILE, *manifest.files}
    if None in manifest.files.values():  # The earliest folders did not list all their files.
        ours |= reserved - cards
    return ours | {name for name in cards if _is_as_written(folder / name, manifest)}


def _is_as_written(card: Path, manifest: Manifest) -> bool:
    if not card.is_file():
        return False
    if manifest.card:
        return checksum(card) == manifest.card
    # An earlier folder has no checksum of its card, so we see what the card would be.
    try:
        metrics = read_json(card.parent / REPORT_FILES["metrics"])
        return card.read_text("utf-8") == model_card(manifest, metrics)
    except (ValueError, KeyError):
        return False
