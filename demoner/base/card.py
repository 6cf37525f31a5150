"""The README of a base."""

from demoner.base.description import Description, RunRecord
from demoner.runtime.escaping import markdown_text

_CARD = """\
# A base tagger for {encoder}

A LoRA adapter, and a head with no weight that belongs to one type. With them the encoder finds
whatever entity types its demonstration names and shows:

```sh
demoner predict --base THIS_FOLDER --types person,location --text "Ada lives in London."
demoner train --base THIS_FOLDER --train train.conll
```

The folder holds no sentences. Like any trained weights, these may reveal something of the data
below, whose licences may apply to them.
"""

_RUN = """
## {title}

{steps:,} steps over {subwords:,} subwords. {excluded:,} sentences were left out because they also
stand in a corpus of `--exclude`.

    {command}

| Corpus | Sentences | Types | Credit | Licence |
|---|--:|--:|---|---|
{rows}"""


def base_card(description: Description) -> str:
    card = _CARD.format(encoder=markdown_text(description.encoder))
    for number, run in enumerate(description.runs):
        card += _section("Pre-training, continued" if number else "Pre-training", run)
    return card


def _section(title: str, run: RunRecord) -> str:
    rows = ""
    for corpus in run.corpora:
        cells = [corpus.name, f"{corpus.sentences:,}", str(corpus.types)]
        cells += [corpus.credit or "not given", corpus.licence or "not given"]
        rows += f"| {' | '.join(map(markdown_text, cells))} |\n"
    return _RUN.format(
        title=title,
        steps=run.steps,
        subwords=run.subwords,
        excluded=run.excluded_sentences,
        command=" ".join(run.command.splitlines()),
        rows=rows,
    )
