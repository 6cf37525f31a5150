"""Answering Label Studio as its machine-learning backend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any
from xml.etree import ElementTree

from demoner.errors import DemonerError
from demoner.io.writers import label_studio_results
from demoner.text.labels import label_key
from demoner.text.sentence import Entity

MODEL_VERSION = "demoner"


@dataclass(frozen=True)
class Project:
    """What a labelling config says. `labels` maps our types' keys to its own names for them."""

    from_name: str
    to_name: str
    field: str | None  # None where tasks hold only the address of their text.
    labels: Mapping[str, str]

    @classmethod
    def of(cls, config: str) -> "Project":
        try:
            view = ElementTree.fromstring(config)
        except (ElementTree.ParseError, ValueError, LookupError):
            raise DemonerError("the labelling config is not valid XML") from None
        texts = {tag.get("name"): tag for tag in view.iter("Text")}
        for control in view.iter("Labels"):
            text = texts.get(control.get("toName"))
            if text is None:
                continue
            is_address = text.get("valueType", "").lower() == "url"
            field = None if is_address else text.get("value", "").removeprefix("$")
            return cls(control.get("name", ""), text.get("name", ""), field, _labels_of(control))
        raise DemonerError("the labelling config has no <Labels> whose toName is a <Text>")

    def text_of(self, task: Mapping[str, Any]) -> str:
        """An address is never fetched, so its task gets no suggestion."""
        data = task.get("data")
        if not isinstance(data, Mapping) or self.field is None:
            return ""
        # An uploaded plain-text file has its lines under this name until Label Studio renames it.
        found = data.get(self.field, data.get("$undefined$"))
        if found is None:
            found = data
            for name in self.field.split("."):
                found = found.get(name) if isinstance(found, Mapping) else None
        return found if isinstance(found, str) else ""

    def lacking(self, types: Sequence[str]) -> list[str]:
        """A config that lists no labels gets them with each task, and so lacks none."""
        return [name for name in types if self.labels and label_key(name) not in self.labels]

    def prediction(self, entities: Sequence[Entity]) -> dict[str, Any]:
        named = [
            replace(entity, label=self.labels.get(label_key(entity.label), entity.label))
            for entity in entities
            if not self.lacking([entity.label])
        ]
        scores = [entity.score or 0 for entity in named]
        return {
            "result": label_studio_results(named, self.from_name, self.to_name),
            "score": fmean(scores) if scores else 0.0,
            "model_version": MODEL_VERSION,
        }


def _labels_of(control: ElementTree.Element) -> dict[str, str]:
    """A <Label> answers to its value and its `predicted_values`, and is stored by its alias."""
    labels = {}
    for tag in control.iter("Label"):
        value = tag.get("value", "")
        for name in (value, *tag.get("predicted_values", "").split(",")):
            labels[label_key(name)] = tag.get("alias") or value
    return labels
