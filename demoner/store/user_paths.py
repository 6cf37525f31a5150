"""Taking the user's paths out of the configuration files that other libraries write."""

from pathlib import Path
from typing import Any

from demoner.runtime.storage import read_json, write_json


def remove_paths(folder: Path) -> None:
    """transformers copies these from the encoder's own files, and needs none of them to load."""
    for file in folder.rglob("*config*.json"):
        config = read_json(file)
        cleaned = _without_paths(config)
        if cleaned != config:
            write_json(file, cleaned)


def _without_paths(config: Any) -> Any:
    if not isinstance(config, dict):
        return config
    return {key: _without_paths(value) for key, value in config.items() if not _is_path(key, value)}


def _is_path(key: str, value: Any) -> bool:
    """Such as `_name_or_path`, `special_tokens_map_file` and `cache_dir`."""
    return isinstance(value, str) and key.endswith(("_path", "_file", "_dir"))
