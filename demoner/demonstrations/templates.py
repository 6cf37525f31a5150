"""The ways to render a demonstration as words."""

from collections.abc import Callable, Mapping, Sequence

from demoner.demonstrations.own_functions import own_function
from demoner.demonstrations.record import Demonstration, Template


def _no_context(demo: Demonstration, names: Mapping[str, str]) -> list[str]:
    words = []
    for span in demo.spans:
        words += [*demo.sentence.mention(span), "is", names[span.label], "."]
    return words


def _context(demo: Demonstration, names: Mapping[str, str]) -> list[str]:
    return [*demo.sentence.words, *_no_context(demo, names)]


def _in_place(rewrite: Callable[[Sequence[str], str], Sequence[str]]) -> Template:
    """A template that puts `rewrite(mention, type's name)` in the place of each shown mention."""

    def render(demo: Demonstration, names: Mapping[str, str]) -> list[str]:
        words = list(demo.sentence.words)
        for span in reversed(demo.spans):
            words[span.start : span.end] = rewrite(demo.sentence.mention(span), names[span.label])
        return words

    return render


def _showing_all(template: Template) -> Template:
    """The same template, for all of the sentence's mentions and not only the chosen ones."""
    return lambda demo, names: template(Demonstration(demo.sentence), names)


_lexical = _in_place(lambda mention, name: [name])
_structure = _in_place(lambda mention, name: ["[", *mention, "|", name, "]"])

TEMPLATES: dict[str, Template] = {
    "no-context": _no_context,
    "context": _context,
    "lexical": _lexical,
    "structure": _structure,
    "context-all": _showing_all(_context),
    "lexical-all": _showing_all(_lexical),
    "structure-all": _showing_all(_structure),
}


def template_named(name: str | Template) -> Template:
    if isinstance(name, str) and name in TEMPLATES:
        return TEMPLATES[name]
    return own_function("template", name, TEMPLATES)
