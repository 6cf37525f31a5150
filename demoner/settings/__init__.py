"""Every setting, under the one name that it has as a flag, a YAML key and a Python argument."""

# ruff: noqa: F401
from demoner.settings.resolving import read_yaml, resolve, validate
from demoner.settings.schema import (
    DATA_SETTINGS,
    LOCAL_FOLDER,
    DemoSettings,
    ReadSettings,
    RunSettings,
    Settings,
    without_paths,
)
from demoner.settings.values import each_source
