"""The README of a model folder."""

from collections.abc import Mapping, Sequence
from typing import Any

from demoner.demonstrations.strategies import stored_strategy
from demoner.runtime.escaping import markdown_text

_CARD = """\
---
library_name: demoner
inference: false
---

# A named-entity tagger trained with demoner

{warning}

- Types: {labels}
- Started from: {start}
- Recipe {recipe}, strategy {strategy}, template {template}
{scores}{export}
Load it with demoner, as below. transformers' `pipeline()` would read only the encoder, without the
head, the CRF and the demonstrations, and would give random labels.

```python
import demoner

tagger = demoner.Tagger.from_pretrained("path/to/this/folder")
tagger.predict(["Ada joined Acme."])
```
"""

_EXPORT = "- Exported to ONNX in {}. Any scores above are from before the export.\n"
_WEIGHTS = "Like any trained weights, these may reveal something of the training data."


def model_card(
    labels: Sequence[str],
    settings: Mapping[str, Any],
    metrics: Mapping[str, Any],
    export_precision: str | None,
    has_terms: bool,
) -> str:
    strategy = stored_strategy(settings["strategy"])
    if strategy.draws_on_raw_text:
        warning = "**Warning: this folder holds the unlabeled text**, to draw demonstrations from."
    elif not strategy.stores_sentences:
        warning = f"This folder holds no training sentences. {_WEIGHTS}"
    elif settings["demos"] is not None:
        warning = (
            "This folder holds the demonstrations given for it, in plain text, "
            f"and no training sentences besides. {_WEIGHTS}"
        )
    else:
        warning = (
            "**Warning: this folder holds training sentences in plain text**, as demonstrations. "
            "Share it only with those who may read the training data."
        )
    scores = "".join(
        f"- F1 on {name}: {100 * found['f1']:.2f} ({found['sentences']} sentences)\n"
        for name, found in metrics.items()
        if found
    )
    return _CARD.format(
        warning=warning + " It also holds a list of terms, in plain text." * has_terms,
        labels=", ".join(map(markdown_text, labels)),
        start=markdown_text(settings["source"] or settings["encoder"]),
        scores=scores,
        export=_EXPORT.format(export_precision) if export_precision else "",
        **{name: markdown_text(settings[name]) for name in ("recipe", "strategy", "template")},
    )
