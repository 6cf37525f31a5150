"""The README of a model folder."""

from collections.abc import Mapping
from typing import Any

from demoner.runtime.escaping import markdown_text
from demoner.store.demonstrations import RAW_TEXT
from demoner.store.manifest import Manifest

_CARD = """\
---
library_name: demoner
inference: false
---

# A named-entity tagger {made}

{text_held}

{facts}

Load it with demoner, as below. transformers' `pipeline()` would read only the encoder, without the
head, the CRF and the demonstrations, and would give random labels.

```python
import demoner

tagger = demoner.Tagger.from_pretrained("path/to/this/folder")
tagger.predict(["Ada joined Acme."])
```
"""

_WEIGHTS = "Like any trained weights, these may reveal something of the training data."


def model_card(manifest: Manifest, metrics: Mapping[str, Any]) -> str:
    facts = "\n".join(f"- {fact}" for fact in _facts(manifest, metrics))
    is_trained = _is_trained(manifest.settings)
    made = "trained with demoner" if is_trained else "made with demoner, with no training"
    return _CARD.format(made=made, text_held=_text_held(manifest), facts=facts)


def _is_trained(settings: Mapping[str, Any]) -> bool:
    return settings.get("epochs") != 0 or settings.get("unlabeled") is not None


def _facts(manifest: Manifest, metrics: Mapping[str, Any]) -> list[str]:
    settings = manifest.settings
    start = markdown_text(settings["source"] or settings["encoder"])
    if settings.get("base") not in (None, "none"):
        start += ", with a base tagger"
    facts = [f"Types: {', '.join(map(markdown_text, manifest.labels))}", f"Started from: {start}"]
    if _is_trained(settings):
        recipe = markdown_text(settings["recipe"])
        strategy = markdown_text(settings["strategy"])
        template = markdown_text(settings["template"])
        facts.append(f"Recipe {recipe}, strategy {strategy}, template {template}")
    for name, scores in metrics.items():
        if scores:
            f1 = 100 * scores["f1"]
            facts.append(f"F1 on {name}: {f1:.2f} ({scores['sentences']} sentences)")
    if manifest.export:
        precision = manifest.export.precision
        facts.append(
            f"Exported to ONNX in {precision}. Any scores above are from before the export."
        )
    return facts


def _text_held(manifest: Manifest) -> str:
    held = dict(manifest.user_text)
    shown = held.pop("demonstrations", None)
    if shown is None:
        warning = f"This folder holds no training sentences. {_WEIGHTS}"
    elif shown == RAW_TEXT:
        warning = "**Warning: this folder holds the unlabeled text**, to draw demonstrations from."
    elif manifest.settings["demos"] is not None:
        warning = (
            "This folder holds the demonstrations given for it, in plain text, "
            f"and no training sentences besides. {_WEIGHTS}"
        )
    else:
        warning = (
            "**Warning: this folder holds training sentences in plain text**, as demonstrations. "
            "Share it only with those who may read the training data."
        )
    for text in held.values():
        warning += f" It also holds {text}, in plain text."
    return warning
