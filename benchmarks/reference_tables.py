"""The manual's reference tables, from the tables that the code itself uses."""

import inspect

from demoner import Demonstration, Sentence, Span
from demoner.cli.flags import choices_of, grouped
from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.strategies.base import FixedStrategy
from demoner.demonstrations.templates import TEMPLATES
from demoner.icl.settings import IclSettings
from demoner.io import fields
from demoner.io.formats import FORMATS
from demoner.io.labelled.shapes import SHAPES
from demoner.settings import Settings
from demoner.settings.recipes import RECIPES


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = []
    for row in [header, ["---"] * len(header), *rows]:
        cells = [cell.replace("|", "\\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def value(setting: object) -> str:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "" if setting in (None, {}) else f"`{setting}`"


def strategies() -> str:
    rows = [
        [f"`{name}`", " ".join(str(inspect.getdoc(found)).split())]
        + [value(isinstance(found, FixedStrategy)), value(found.suits_prompts)]
        for name, found in STRATEGIES.items()
    ]
    return table(["`--strategy`", "Shows", "Exports", "Prompts"], rows)


def templates() -> str:
    spans = [Span(0, 1, "PER"), Span(2, 3, "ORG")]
    demo = Demonstration(Sentence.from_words(["Ada", "joined", "Acme", "."], spans), spans[:1])
    names = {"PER": "person", "ORG": "organization"}
    rows = [[f"`{name}`", f"`{' '.join(form(demo, names))}`"] for name, form in TEMPLATES.items()]
    return table(["`--template`", "Renders"], rows)


def formats() -> str:
    return table(["`--format`", "Reads"], [[f"`{name}`", f.title] for name, f in FORMATS.items()])


def shapes() -> str:
    rows = [
        [
            shape.name,
            shape.needs,
            "any" if shape.gold is fields.SPANS else value(shape.gold[0]),
            shape.items.__doc__ or f"`{shape.edges[0]}`, `{shape.edges[1]}` and a label",
            " or ".join(shape.units),
        ]
        for shape in SHAPES
    ]
    return table(["Shape", "Needs", "Gold field", "An entity", "Offsets"], rows)


def _setting_row(schema: type[Settings | IclSettings], name: str) -> list[str]:
    field = schema.model_fields[name]
    meaning = str(field.description).replace("*", "\\*")
    if choices := choices_of(schema, name):
        meaning += ": " + ", ".join(f"`{choice}`" for choice in choices)
    return [f"`{name}`", value(field.default), meaning]


def settings() -> str:
    blocks, paper = [], RECIPES["paper"]
    for title, names in grouped(Settings).items():
        header, rows = ["Setting", "Default", "Meaning"], [_setting_row(Settings, n) for n in names]
        if paper.keys() & names:
            header.insert(2, "`paper`")
            for name, row in zip(names, rows, strict=True):
                row.insert(2, (value(paper[name]) or "unset") if name in paper else "")
        blocks += [f"## {title}", table(header, rows)]
    return "\n\n".join(blocks)


def prompt_settings() -> str:
    rows = [_setting_row(IclSettings, name) for name in IclSettings.__annotations__]
    return table(["Setting", "Default", "Meaning"], rows)
