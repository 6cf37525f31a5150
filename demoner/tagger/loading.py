"""Opening a model folder of either kind. Torch is imported only for one that needs it."""

from pathlib import Path
from typing import Any

from demoner.cores import default_threads
from demoner.errors import DemonerError
from demoner.settings import RunSettings
from demoner.tagger.export.files import require
from demoner.tagger.location import read_description
from demoner.tagger.model import Storable


def load(path: Path, running: RunSettings, strategy: Any = None, template: Any = None) -> Storable:
    """`strategy` and `template` are the user's own functions, if the model was trained with any."""
    if "export" in read_description(path):
        if running.device not in ("auto", "cpu"):
            raise DemonerError(
                f"{path} is an export, which runs only on the CPU; for {running.device}, "
                "give the folder that it was exported from"
            )
        require(f"{path} is an exported model, which", "onnxruntime")

        from demoner.tagger.export import folder as exported

        return exported.load(path, running.threads or default_threads())

    from demoner.tagger import folder
    from demoner.workers import Workers, use_threads

    device = Workers(running.device).device
    use_threads(running.threads)
    return folder.load(path, device, strategy, template)
