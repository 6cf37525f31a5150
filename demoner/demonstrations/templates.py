"""The ways to render a demonstration as words."""

from collections.abc import Callable, Mapping, Sequence

from demoner.demonstrations.own_functions import own_function
from demoner.demonstrations.record import Demonstration, Template


def _no_context(demo: Demonstration, names: Mapping[str, str]) -> list[str]:
    return [
        word
        for span in demo.spans
        for word in (*demo.sentence.mention(span), "is", names[span.label], ".")
    ]


def _context(demo: Demonstration, names: Mapping[str, str]) -> list[str]:
    return [*demo.sentence.words, *_no_context(demo, names)]


def _in_place(rewrite: Callable[[Sequence[str], str], Sequence[str]]) -> Template:
    def render(demo: Demonstration, names: Mapping[str, str]) -> list[str]:
        words = list(demo.sentence.words)
        for span in reversed(demo.spans):
            words[span.start : span.end] = rewrite(demo.sentence.mention(span), names[span.label])
        return words

    return render


def _showing_all(template: Template) -> Template:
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
    is_built_in = isinstance(name, str) and name in TEMPLATES
    return TEMPLATES[str(name)] if is_built_in else own_function("template", name, TEMPLATES)
