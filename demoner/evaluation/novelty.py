"""F1 for the mentions that training showed, and for the others."""

from collections.abc import Sequence

from demoner.evaluation.scores import Entities, score
from demoner.text.sentence import Entity, Sentence, text_key


def novelty_figures(
    train: Sequence[Sentence], gold: Entities, predicted: Entities
) -> dict[str, float | None]:
    """A mention is seen if its text is a training entity's, of any type and in any letter case.

    Gold and predicted entities are divided alike. A part with no gold entity has no F1.
    """
    seen = {text_key(entity.text) for sentence in train for entity in sentence.entities}

    def part_of(entity: Entity) -> str:
        return "seen" if text_key(entity.text) in seen else "unseen"

    figures: dict[str, float | None] = {}
    for part in ("seen", "unseen"):
        true = [[entity for entity in row if part_of(entity) == part] for row in gold]
        found = [[entity for entity in row if part_of(entity) == part] for row in predicted]
        count = sum(map(len, true))
        figures[f"{part}_entities"] = count
        figures[f"{part}_f1"] = score(true, found)["f1"] if count else None
    return figures
