"""Models on the Hugging Face Hub."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from demoner.errors import DemonerError, first_line
from demoner.store.contents import DESCRIPTION_FILE

if TYPE_CHECKING:
    from demoner.store.model import LoadedModel

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# An earlier upload may have had these, and they hold the user's text.
_OPTIONAL_FILES = ["terms.json", "search.json", "folds.json", "history.json", "retriever/*"]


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
        # The description comes first, so that someone's large model of another kind does not.
        commit = Path(hf_hub_download(name, DESCRIPTION_FILE, revision=revision)).parent.name
        return Path(snapshot_download(name, revision=commit))
    except Exception as error:  # The Hub's client raises many unrelated kinds.
        raise DemonerError(
            f"{name} is not a demoner model: no such folder, and the Hugging Face Hub gave none "
            f"({first_line(error)})"
        ) from None


def push(
    model: "LoadedModel", name: str, *, private: bool, allow_text: bool, token: str | None
) -> str:
    from huggingface_hub import HfApi

    if (held := model.texts_held()) and not allow_text:
        raise DemonerError(
            f"the model holds {' and '.join(held)} in plain text; to upload it all the same, "
            "pass allow_text=True"
        )
    hub = HfApi(token=token)
    try:
        name = hub.create_repo(name, private=private, exist_ok=True).repo_id
        if private and not hub.model_info(name).private:
            raise DemonerError(f"{name} exists and is public; to upload there, pass private=False")
        with TemporaryDirectory() as folder:
            model.write(Path(folder))
            done = hub.upload_folder(
                repo_id=name, folder_path=folder, delete_patterns=_OPTIONAL_FILES
            )
    except DemonerError:
        raise
    except Exception as error:
        raise DemonerError(f"cannot upload to {name}: {first_line(error)}") from None
    return str(done.commit_url)
