"""What changes a sentence's tag scores before they are decoded.

Prediction applies the kinds in the table's order. A model folder names them by its keys.
"""

from demoner.evidence import retyping, terms
from demoner.evidence.base import Evidence

EVIDENCE: dict[str, type[Evidence]] = {
    "retyping": retyping.Retyper,
    "terms": terms.Terms,
}


def evidence_name(evidence: Evidence) -> str:
    names = {kind: name for name, kind in EVIDENCE.items()}
    return names[type(evidence)]
