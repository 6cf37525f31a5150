"""The parser of every command. A flag that is given twice is used twice, or else refused."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from demoner.errors import DemonerError
from demoner.settings import each_source

_KEY_OF_PAIR = re.compile(r"(?:^|,)\s*([^,=]+?)\s*=")


class Parser(argparse.ArgumentParser):
    """Its subparsers and argument groups inherit its actions."""

    def __init__(self, **options: Any) -> None:
        # No abbreviated flags: a new flag would break the scripts that use them.
        super().__init__(allow_abbrev=False, **options)
        self.register("action", None, OneValue)
        self.register("action", "store", OneValue)

    def error(self, message: str) -> NoReturn:
        raise DemonerError(f"{message} (see {self.prog} --help)")


class OneValue(argparse.Action):
    """argparse's own action would keep the last of two values, and drop the first in silence."""

    def __call__(self, _: Any, options: argparse.Namespace, value: Any, __: Any = None) -> None:
        given = vars(options).setdefault("_given", {})
        if given.setdefault(self.dest, value) != value:
            raise argparse.ArgumentError(
                self, f"takes one value, but was given both {given[self.dest]} and {value}"
            )
        setattr(options, self.dest, value)


class OnOrOff(argparse.BooleanOptionalAction):
    """--name or --no-name, but not both. The value stays None if neither is given."""

    def __call__(self, _: Any, options: argparse.Namespace, __: Any, flag: Any = None) -> None:
        is_on = flag == self.option_strings[0]
        if getattr(options, self.dest) not in (None, is_on):
            raise argparse.ArgumentError(self, "give one or the other")
        setattr(options, self.dest, is_on)


class AddFile(argparse.Action):
    """One file stays a name. Several become a list of paths."""

    def __call__(self, _: Any, options: argparse.Namespace, name: Any, __: Any = None) -> None:
        earlier = getattr(options, self.dest)
        if earlier is None:
            setattr(options, self.dest, name)
        else:
            setattr(options, self.dest, [*map(Path, each_source(earlier)), Path(name)])


class AddNames(argparse.Action):
    """Lists such as A,B and C add up to A,B,C."""

    def __call__(self, _: Any, options: argparse.Namespace, names: Any, __: Any = None) -> None:
        earlier = getattr(options, self.dest)
        setattr(options, self.dest, f"{earlier},{names}" if earlier else names)


class AddPairs(argparse.Action):
    """Lists such as A=a and B=b add up to A=a,B=b."""

    def __call__(self, _: Any, options: argparse.Namespace, pairs: Any, __: Any = None) -> None:
        earlier = getattr(options, self.dest)
        joined = f"{earlier},{pairs}" if earlier else pairs
        _refuse_repeated_keys(self, _KEY_OF_PAIR.findall(joined))
        setattr(options, self.dest, joined)


class AddAssignment(argparse.Action):
    """(key, value) pairs add up to a dict."""

    def __call__(self, _: Any, options: argparse.Namespace, pair: Any, __: Any = None) -> None:
        earlier = getattr(options, self.dest)
        key, value = pair
        _refuse_repeated_keys(self, [*earlier, key])
        setattr(options, self.dest, {**earlier, key: value})


def _refuse_repeated_keys(action: argparse.Action, keys: list[str]) -> None:
    for key in keys:
        if keys.count(key) > 1:
            raise argparse.ArgumentError(action, f"{key} is given twice")
