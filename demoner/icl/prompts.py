"""The prompt's four zones: instruction, types, demonstrations and query."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from demoner.demonstrations.ablations import masked_text
from demoner.demonstrations.record import Demonstration
from demoner.icl.settings import IclSettings
from demoner.text.sentence import Sentence

QUESTION, ANSWER = "Sentence:", "Entities:"

_INSTRUCTION = (
    "Find the entities in the last sentence. Reply with nothing but {form}. "
    "Copy each mention exactly as the sentence has it, and use only "
    "the types below. If the sentence has no entity, reply with {nothing}."
)
_FORMS = {
    "paper": {"form": 'a JSON list of ["mention", "type"] pairs', "nothing": "[]"},
    "json": {
        "form": 'a JSON object {"entities": [{"mention": ..., "type": ...}]}',
        "nothing": '{"entities": []}',
    },
}


def answer_schema(types: Sequence[str]) -> dict[str, Any]:
    """OpenAI's `response_format`, which needs an object at the top and every field required."""
    entity = _closed_object(
        mention={"type": "string"}, type={"type": "string", "enum": list(types)}
    )
    schema = _closed_object(entities={"type": "array", "items": entity})
    named = {"name": "entities", "strict": True, "schema": schema}
    return {"type": "json_schema", "json_schema": named}


def _closed_object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def query(sentence: Sentence) -> str:
    return f"{QUESTION} {' '.join(sentence.text.split())}\n{ANSWER}"


def prompt(
    sentence: Sentence,
    demos: Sequence[Demonstration],
    names: Mapping[str, str],
    settings: IclSettings,
) -> str:
    """`names` maps each type that is asked for to its word.

    The query comes last, so that all before it is a prefix that requests share.
    """
    task = _INSTRUCTION.format_map(_FORMS[settings.answers])
    types = []
    for label, name in names.items():
        description = settings.descriptions.get(label)
        types.append(f"- {name}: {description}" if description else f"- {name}")
    zones = [f"# Task\n{task}", "# Types\n" + "\n".join(types)]
    if demos:
        examples = [_example(demo, names, settings) for demo in demos]
        zones.append("# Examples\n" + "\n\n".join(examples))
    zones.append(f"# Your turn\n{query(sentence)}")
    return "\n\n".join(zones)


def _example(demo: Demonstration, names: Mapping[str, str], settings: IclSettings) -> str:
    answer: Any = [[demo.sentence.entity(span).text, names[span.label]] for span in demo.spans]
    if settings.answers == "json":
        answer = {"entities": [{"mention": mention, "type": name} for mention, name in answer]}
    text = masked_text(demo.sentence) if settings.mask_sentences else demo.sentence.text
    return f"{QUESTION} {' '.join(text.split())}\n{ANSWER} {json.dumps(answer, ensure_ascii=False)}"
