"""What cannot be exported, as far as a manifest tells. This needs no torch."""

from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.strategies.base import FixedStrategy
from demoner.errors import DemonerError
from demoner.evidence import EVIDENCE
from demoner.store.demonstrations import FixedDemonstration
from demoner.store.manifest import Manifest


def check_exportable(manifest: Manifest, name: str) -> None:
    """`name` is what to call the model in a refusal."""
    if manifest.export:
        raise DemonerError(f"{name} is already exported; give the folder that training wrote")
    if not isinstance(manifest.demonstrations, FixedDemonstration):
        fixed = [key for key, found in STRATEGIES.items() if isinstance(found, FixedStrategy)]
        raise DemonerError(
            f"cannot export {name}: its strategy chooses demonstrations for each input, and an "
            f"export holds one fixed demonstration; train with one of {', '.join(fixed)}"
        )
    for evidence in manifest.evidence:
        if refusal := EVIDENCE[evidence].export_refusal:
            raise DemonerError(f"cannot export {name}: {refusal}")
