"""From arguments and YAML files to checked settings."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from demoner.errors import DemonerError, first_line, unknown_name
from demoner.settings.recipes import RECIPES
from demoner.settings.schema import Settings

Schema = TypeVar("Schema", bound=BaseModel)


def validate(model: type[Schema], values: Mapping[str, Any]) -> Schema:
    """Build `model`, or say in one line what is wrong with `values`."""
    try:
        return model(**values)
    except ValidationError as error:
        problem = error.errors()[0]
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        raise unknown_name("setting", name, model.model_fields)
    if problem["type"] == "literal_error":
        choices = re.findall("'([^']+)'", problem["ctx"]["expected"])
        raise unknown_name(name, values[name], choices)
    cause = problem["msg"].removeprefix("Value error, ")
    raise DemonerError(f"{name} cannot be {values[name]!r}: {cause[0].lower()}{cause[1:]}")


def resolve(config: str | os.PathLike[str] | None = None, **given: Any) -> Settings:
    """Arguments win over the YAML file, and the file over the recipe."""
    values = _read_config(Path(config)) if config is not None else {}
    values.update({name: value for name, value in given.items() if value is not None})
    recipe = RECIPES.get(str(values.get("recipe")), {})
    return validate(Settings, recipe | values)


def read_yaml(path: Path) -> dict[Any, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise DemonerError(f"{path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise DemonerError(f"{where}: not valid YAML ({first_line(error)})") from None
    if not isinstance(content, dict):
        raise DemonerError(f"{path}: expected lines of 'setting: value'")
    return content


def _read_config(path: Path) -> dict[str, Any]:
    values = {str(key).replace("-", "_"): value for key, value in read_yaml(path).items()}
    try:
        validate(Settings, values)
    except DemonerError as error:
        raise DemonerError(f"{path}: {error}") from None
    return values
