"""The default, which leaves the work to another strategy."""

from typing import Any

from demoner.demonstrations.strategies.popular import Nothing

_ONLY_FOR_DEMONSTRATIONS = ("template", "label_tokens", "demo_refresh")
_ALSO_FOR_NAMING_TYPES = ("label_words", "label_style")


class Auto(Nothing):
    """What measured best for the data given: `popular` if you set how demonstrations look, or give
    your own, and otherwise `none`."""

    suits_prompts = False

    def pick(self, settings: Any) -> tuple[str, str]:
        if settings.demos is not None:
            return "popular", "it shows all the demonstrations that you gave"
        if settings.recipe == "paper":
            return "popular", "demonstrations add much under the paper's recipe"
        names = list(_ONLY_FOR_DEMONSTRATIONS)
        if not (settings.retype or settings.uses_base):
            names += _ALSO_FOR_NAMING_TYPES
        if given := [name for name in names if name in settings.model_fields_set]:
            return "popular", f"you set {given[0]}, which only demonstrations use"
        if settings.uses_base:
            return "none", "the base reads the types' names, and more has not measured better"
        return "none", "under this recipe, demonstrations have not measured better"
