"""F1 for the mentions that training showed, and for the others."""

from collections.abc import Sequence

from demoner.evaluation.scores import Entities, score
from demoner.text.sentence import Sentence, text_key


def novelty_figures(
    train: Sequence[Sentence], gold: Entities, predicted: Entities
) -> dict[str, float | None]:
    """A mention is seen if its text is a training entity's, of any type and in any letter case.

    Gold and predicted entities are divided alike. A part with no gold entity has no F1.
    """
    seen = {text_key(entity.text) for sentence in train for entity in sentence.entities}
    figures: dict[str, float | None] = {}
    for name, wanted in (("seen", True), ("unseen", False)):
        true, found = (
            [
                [entity for entity in row if (text_key(entity.text) in seen) == wanted]
                for row in side
            ]
            for side in (gold, predicted)
        )
        figures[f"{name}_entities"] = count = sum(map(len, true))
        figures[f"{name}_f1"] = score(true, found)["f1"] if count else None
    return figures
