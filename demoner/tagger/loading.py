"""Opening a model folder of either kind. Torch is imported only for one that needs it."""

from pathlib import Path
from typing import Any

from demoner.cores import default_threads
from demoner.tagger.export.files import require
from demoner.tagger.location import is_export
from demoner.tagger.model import Storable


def load(path: Path, strategy: Any = None, template: Any = None) -> Storable:
    """`strategy` and `template` are the user's own functions, if the model was trained with any."""
    if is_export(path):
        return load_export(path)

    from demoner.tagger import folder
    from demoner.workers import Workers

    return folder.load(path, Workers().device, strategy, template)


def load_export(path: Path, threads: int | None = None) -> Storable:
    require(f"{path} is an exported model, which", "onnxruntime")

    from demoner.tagger.export import folder

    return folder.load(path, threads or default_threads())
