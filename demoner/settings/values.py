"""The kinds of value that settings take, and how they are typed as flags."""

import os
import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

_FILE_NAME = re.compile(r"\S+(?:\.\w{2,8}|/\S+)", re.ASCII)
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def _pairs(value: Any, separator: str = ",") -> Any:
    if not isinstance(value, str):
        return value
    pairs = {}
    for item in re.split(separator, value):
        name, _, text = item.partition("=")
        if not (name.strip() and text.strip()):
            raise ValueError("write it as NAME=value,NAME=value")
        pairs[name.strip()] = text.strip()
    return pairs


def _descriptions(value: Any) -> Any:
    """A comma divides two descriptions only where a name and an equals sign follow it."""
    return _pairs(value, separator=",(?=[^,=]+=)")


def _names(value: Any) -> Any:
    if isinstance(value, int):
        value = str(value)
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _language(value: Any) -> str | None:
    if value is None:
        return None
    code = "no" if value is False else str(value).lower()  # YAML reads Norwegian's code as False.
    if not re.fullmatch("[a-z]{2,3}([-_][a-z0-9]+)*", code):
        raise ValueError("give the language's code, such as de for German, or pt-BR")
    return re.split("[-_]", code)[0]


def _device(value: Any) -> str:
    name = str(value)  # It may be a torch.device.
    if not re.fullmatch("auto|cpu|mps|cuda(:[0-9]{1,2})?", name.lower()):
        raise ValueError("choose from auto, cpu, cuda, cuda:N and mps")
    return name.lower()


Device = Annotated[str, BeforeValidator(_device)]
Pairs = Annotated[dict[str, str], BeforeValidator(_pairs)]
Descriptions = Annotated[dict[str, str], BeforeValidator(_descriptions)]
Names = Annotated[list[str | int], BeforeValidator(_names)]
Location = Annotated[str, BeforeValidator(_path), Field(min_length=1)]
Language = Annotated[str | None, BeforeValidator(_language)]
Unit = Literal["characters", "inclusive", "utf-16", "bytes", "words", "inclusive-words"] | None
Whole = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
Score = Annotated[float, Field(ge=0, le=100)]


def setting(default: Any, description: str, **facts: Any) -> Any:
    """A new setting gives its `neutral` value: the one that works as things did before it existed.

    Stored experiment results that lack the setting count as having had that value.
    """
    return Field(default=default, description=description, json_schema_extra=facts)


def is_file_list(data: Any) -> bool:
    """Whether a list names files. Strings may also be raw texts, which look unlike file names."""
    if not (isinstance(data, list | tuple) and data):
        return False
    return all(map(_names_a_file, data))


def _names_a_file(item: Any) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    # Path.exists would raise an error for a text that is too long to be a name.
    return bool(_FILE_NAME.fullmatch(item)) or os.path.exists(item)  # noqa: PTH110


def is_hub_name(name: str) -> bool:
    """As in transformers, a local folder wins over the repository of the same name."""
    return bool(_HUB_NAME.fullmatch(name)) and not os.path.isdir(name)  # noqa: PTH112


def each_source(data: Any) -> list[Any]:
    """The files of a list of files. Anything else is one source."""
    return list(data) if is_file_list(data) else [data]
