"""Opening a model folder of either kind. Torch is imported only for one that needs it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from demoner.errors import DemonerError
from demoner.runtime.extras import require
from demoner.runtime.launcher import default_threads
from demoner.settings import RunSettings
from demoner.store.files import files_in
from demoner.store.manifest import read_manifest
from demoner.store.model import LoadedModel


def load(
    path: Path, running: RunSettings, strategy: Any = None, template: Any = None
) -> LoadedModel:
    """`strategy` and `template` are the user's own functions, if the model was trained with any."""
    if read_manifest(path).export:
        return _load_export(path, running)

    from demoner.runtime.workers import Workers, use_threads
    from demoner.store import folder

    device = Workers(running.device).device
    use_threads(running.threads)
    return folder.load(path, device, strategy, template)


def _load_export(path: Path, running: RunSettings) -> LoadedModel:
    if running.device not in ("auto", "cpu"):
        raise DemonerError(
            f"{path} is an export, which runs only on the CPU; for {running.device}, "
            "give the folder that it was exported from"
        )
    require(f"{path} is an exported model, which", "onnxruntime", "onnx")

    from demoner.store.export import folder

    return folder.load(path, running.threads or default_threads())


def packed(model: LoadedModel) -> dict[str, bytes]:
    """The files of the model's folder, which can go to another process or machine."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        model.write(folder)
        return {name: (folder / name).read_bytes() for name in files_in(folder)}


def unpacked(files: dict[str, bytes], running: RunSettings, **functions: Any) -> LoadedModel:
    # Windows cannot delete the weights while they are mapped into memory.
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return load(folder, running, **functions)
