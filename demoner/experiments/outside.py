"""Another system's predictions, as a cell of a grid."""

from typing import ClassVar

from demoner.settings import ReadSettings
from demoner.settings.values import Location


class OutsideSettings(ReadSettings):
    """Nothing is trained. The sample and `seed` say which of our runs it is paired with."""

    predictions: Location
    system: Location | None = None
    seed: int = 42
    strategy: ClassVar[str] = "none"
    device: ClassVar[str] = "auto"
