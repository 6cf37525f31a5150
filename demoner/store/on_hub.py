"""Models on the Hugging Face Hub."""

import glob
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from demoner.errors import DemonerError, first_line
from demoner.runtime.storage import read_json
from demoner.store.files import CONFIG_FILE, MANIFEST_FILE, is_reserved
from demoner.store.manifest import another_tools_model
from demoner.store.model import LoadedModel

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def locate(name: str | os.PathLike[str], revision: str | None = None) -> Path:
    """A local folder as it is. OWNER/NAME is on the Hub, unless OWNER is a folder here."""
    path = Path(name)
    if isinstance(name, str) and _NAME.fullmatch(name) and not path.parent.exists():
        return _downloaded(name, revision)
    if revision is not None:
        raise DemonerError(f"{path} is a local folder, which has no revision")
    return path


def _downloaded(name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        # The manifest is fetched first, so that another tool's large model is never downloaded.
        manifest = Path(hf_hub_download(name, MANIFEST_FILE, revision=revision))
    except Exception as error:  # The Hub's client raises many unrelated kinds.
        raise _why_no_manifest(name, revision, error) from None
    try:
        commit = manifest.parent.name
        return Path(snapshot_download(name, revision=commit))
    except Exception as error:
        raise DemonerError(f"cannot download {name}: {first_line(error)}") from None


def _why_no_manifest(name: str, revision: str | None, error: Exception) -> DemonerError:
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    if isinstance(error, EntryNotFoundError):
        if _has_file(name, CONFIG_FILE, revision):
            return another_tools_model(name)
        if not isinstance(error, LocalEntryNotFoundError):  # The Hub itself answered.
            return DemonerError(
                f"{name} is not a demoner model: its repository has no {MANIFEST_FILE}; "
                "if it is another tool's, tag with that tool"
            )
    return DemonerError(
        f"{name} is not a demoner model: no such folder, and the Hugging Face Hub gave none "
        f"({first_line(error)})"
    )


def _has_file(name: str, file: str, revision: str | None) -> bool:
    """Unlike `HfApi.file_exists`, this also works offline, for a model in the cache."""
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(name, file, revision=revision)
    except Exception:
        return False
    return True


def push(
    model: LoadedModel, name: str, *, private: bool, allow_text: bool, token: str | None
) -> str:
    """Upload the model in the place of any earlier one, and give the commit's address."""
    from huggingface_hub import HfApi

    held = model.manifest().user_text
    if held and not allow_text:
        raise DemonerError(
            f"the model holds {' and '.join(held.values())} in plain text; "
            "to upload it all the same, pass allow_text=True"
        )
    hub = HfApi(token=token)
    try:
        name = hub.create_repo(name, private=private, exist_ok=True).repo_id
        if private and not hub.model_info(name).private:
            raise DemonerError(f"{name} exists and is public; to upload there, pass private=False")
        stale = [glob.escape(file) for file in _files_of_earlier_model(hub, name)]
        with TemporaryDirectory() as folder:
            model.write(Path(folder))
            commit = hub.upload_folder(repo_id=name, folder_path=folder, delete_patterns=stale)
    except DemonerError:
        raise
    except Exception as error:
        raise DemonerError(f"cannot upload to {name}: {first_line(error)}") from None
    return str(commit.commit_url)


def _files_of_earlier_model(hub: Any, name: str) -> list[str]:
    """What earlier pushes put in the repository. The user's other files there are left alone."""
    files = hub.list_repo_files(name)
    if MANIFEST_FILE not in files:
        return []
    with TemporaryDirectory() as cache:
        manifest = hub.hf_hub_download(name, MANIFEST_FILE, cache_dir=cache)
        listed = read_json(Path(manifest)).get("files", ())
    return [file for file in files if file in listed or is_reserved(file)]
