"""The names in a model folder."""

from pathlib import Path

from demoner.evidence import EVIDENCE

MANIFEST_FILE = "demoner.json"
CARD_FILE = "README.md"
# Where the card goes when the user has made README.md their own.
SPARE_CARD_FILE = "README.demoner.md"
HEAD_FILE = "head.safetensors"
CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
GRAPH_FILE = "model.onnx"
GRAPH_DATA_FILE = "model.onnx.data"
RETRIEVER_FOLDER = "retriever"

ENCODER_FILES = (CONFIG_FILE, "model.safetensors", TOKENIZER_FILE, "tokenizer_config.json")
EXPORT_FILES = (GRAPH_FILE, GRAPH_DATA_FILE, TOKENIZER_FILE)
REPORT_FILES = {name: f"{name}.json" for name in ("metrics", "search", "folds", "history")}
_OPTIONAL_TOKENIZER_FILES = ("chat_template.jinja", "special_tokens_map.json", "added_tokens.json")


def is_model_folder(path: str | Path) -> bool:
    return Path(path, MANIFEST_FILE).is_file()


def reserved_names() -> set[str]:
    """Every name that we write at the top of a folder, or that loading would read there."""
    names = {MANIFEST_FILE, CARD_FILE, SPARE_CARD_FILE, HEAD_FILE, RETRIEVER_FOLDER}
    names.update(ENCODER_FILES, EXPORT_FILES, REPORT_FILES.values(), _OPTIONAL_TOKENIZER_FILES)
    for kind in EVIDENCE.values():
        names.update(kind.files)
    return names


def is_reserved(name: str) -> bool:
    """Whether this path within a folder is a reserved name, or lies under one."""
    top, _, _ = name.partition("/")
    return top in reserved_names()


def files_in(folder: Path) -> list[str]:
    """The paths within the folder, at any depth. A link counts as a file."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)
