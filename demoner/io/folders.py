"""The files of a folder."""

from collections.abc import Collection
from pathlib import Path

from demoner.io.reading import NoLabelsError, Reading
from demoner.runtime.reporting import notice, plural

_MOST_NAMED = 10


def files_in(folder: Path, suffixes: Collection[str], kind: str, reading: Reading) -> list[Path]:
    """The files at any depth that end in one of `suffixes`. A notice names the others.

    `kind` describes the wanted files, for messages. A .txt file that has the name of a wanted one
    goes with it, as in brat, and is not named.
    """
    files = sorted(file for file in folder.rglob("*") if not file.is_dir())
    visible = [file for file in files if not file.name.startswith(".")]
    wanted = [file for file in visible if file.suffix.lower() in suffixes]
    if not wanted:
        cause = f"this is a folder, with neither {kind} nor a saved data set"
        raise reading.error("", cause, NoLabelsError)
    used = {*wanted, *(file.with_suffix(".txt") for file in wanted)}
    skipped = [file.relative_to(folder).as_posix() for file in files if file not in used]
    if skipped:
        names = ", ".join(skipped[:_MOST_NAMED])
        if len(skipped) > _MOST_NAMED:
            names += ", ..."
        notice(f"{folder}: only {kind} are read; skipped {plural(len(skipped), 'file')}: {names}")
    return wanted
