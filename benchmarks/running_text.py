"""F1 on a corpus' own words, and on the same sentences typed as ordinary text."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from typing import Any

from record import record

import demoner
from demoner.io.labelled import read_labelled
from demoner.text.sampling import fixed_sample

NO_SPACE_BEFORE = {*".,;:!?)]%'", "'s", "'S", "n't", "'re", "'ve", "'ll", "'d", "'m", "..."}
NO_SPACE_AFTER = set("([$")


def typed(sentences: Sequence[demoner.Sentence]) -> dict[str, Any]:
    """One text. A space follows a finished sentence, and a line break a headline or table row."""
    text, entities = "", []
    for sentence in sentences:
        places = []
        touches = True  # Whether the next word follows with no space.
        in_quote = False
        for word in sentence.words:
            closes = word in NO_SPACE_BEFORE or (word == '"' and in_quote)
            text += word if touches or closes else f" {word}"
            places.append((len(text) - len(word), len(text)))
            if word == '"':
                in_quote = not in_quote
            touches = word in NO_SPACE_AFTER or (word == '"' and in_quote)
        entities += [[places[s.start][0], places[s.end - 1][1], s.label] for s in sentence.spans]
        text += " " if text[-1] in '.!?"' else "\n"
    return {"text": text.strip(), "label": entities}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--passages", type=int, default=50, help="of 10 consecutive sentences")
    options = parser.parse_args()
    corpus, tagger = read_labelled(options.test), demoner.Tagger.from_pretrained(options.model)
    starts = fixed_sample(range(0, len(corpus), 10), options.passages)
    passages = [corpus[start : start + 10] for start in starts]
    sentences = [sentence for passage in passages for sentence in passage]
    forms = {
        "given_words": sentences,
        "typed_sentences": [typed([sentence]) for sentence in sentences],
        "typed_passages": [typed(passage) for passage in passages],
    }
    scores = {name: round(100 * tagger.evaluate(data)["f1"], 2) for name, data in forms.items()}
    record(
        "running_text", shlex.join(["python", *sys.argv]), {"sentences": len(sentences), **scores}
    )


if __name__ == "__main__":
    main()
