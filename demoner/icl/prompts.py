"""The prompt's four zones: instruction, types, demonstrations and query."""

from collections.abc import Mapping, Sequence

from demoner.corpus.sentence import Sentence
from demoner.demonstrations.record import Demonstration, Template
from demoner.demonstrations.templates import ANSWER, QUESTION

_INSTRUCTION = (
    "Find the entities in the last sentence. Reply with nothing but a JSON list of "
    '["mention", "type"] pairs. Copy each mention exactly as the sentence has it, and use only '
    "the types below. If the sentence has no entity, reply with []."
)


def query(sentence: Sentence) -> str:
    return f"{QUESTION} {' '.join(sentence.text.split())}\n{ANSWER}"


def prompt(
    sentence: Sentence,
    demos: Sequence[Demonstration],
    template: Template,
    names: Mapping[str, str],
    descriptions: Mapping[str, str],
) -> str:
    """`names` maps each type that is asked for to its word. The query comes last, so that all
    before it is a prefix that requests share."""
    types = [
        f"- {name}: {descriptions[label]}" if label in descriptions else f"- {name}"
        for label, name in names.items()
    ]
    zones = [f"# Task\n{_INSTRUCTION}", "# Types\n" + "\n".join(types)]
    if demos:
        zones.append("# Examples\n" + "\n\n".join(" ".join(template(d, names)) for d in demos))
    return "\n\n".join([*zones, f"# Your turn\n{query(sentence)}"])
