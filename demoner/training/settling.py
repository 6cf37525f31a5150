"""Turning the settings that say `auto` into what they stand for."""

from pathlib import Path

from demoner.base.description import read_description
from demoner.demonstrations.strategies import strategy_named
from demoner.runtime.reporting import notice
from demoner.settings import Settings


def settled(settings: Settings) -> Settings:
    """The settings, with the base and the strategy that `auto` picks."""
    settings = _with_own_defaults(settings)
    if settings.base == "auto" and not settings.uses_base:
        notice(f"base auto picked none: {settings.why_no_base}")
        settings = settings.model_copy(update={"base": "none"})
    return _with_picked_strategy(with_encoder_of_base(settings))


def with_encoder_of_base(settings: Settings) -> Settings:
    """A base in a folder brings its own encoder, unless the user names one."""
    if settings.base in ("auto", "none"):
        return settings
    description = read_description(Path(settings.base))
    return _with_defaults(settings, description.model_dump(include={"encoder", "drop_layers"}))


def _with_own_defaults(settings: Settings) -> Settings:
    return _with_defaults(settings, strategy_named(settings.strategy).own_defaults)


def _with_defaults(settings: Settings, defaults: dict[str, object]) -> Settings:
    given = settings.model_fields_set
    return settings.model_copy(
        update={name: value for name, value in defaults.items() if name not in given}
    )


def _with_picked_strategy(settings: Settings) -> Settings:
    picked = strategy_named(settings.strategy).pick(settings)
    if picked is None:
        return settings
    name, reason = picked
    notice(f"strategy {settings.strategy} picked {name}: {reason}")
    if settings.is_exhaustive:
        notice("warning: there is no search without --strategy search")
    return settings.model_copy(update={"strategy": name})
