"""Starting a training from a base, which already finds the types by their names."""

import torch

from demoner.base.description import base_folder
from demoner.base.fitting import fit_head
from demoner.base.folder import read_base
from demoner.model.demo_source import DemoSource, FixedSource
from demoner.model.network import Network
from demoner.settings import Settings
from demoner.training.data import TrainingData
from demoner.training.start import Start


class BaseStart(Start):
    """The adapter is merged into the encoder, so the trained tagger does not need the base."""

    def __init__(self, settings: Settings, data: TrainingData, device: torch.device) -> None:
        self._base = read_base(base_folder(settings.base))
        super().__init__(settings, data, device)

    def pretrained_model(self) -> torch.nn.Module:
        model = super().pretrained_model()
        self._base.merge_into(model, self.settings.encoder)
        return model

    def set_first_weights(self, network: Network, data: TrainingData, demos: DemoSource) -> None:
        if self.settings.head_start == "prototypes":
            # A head is the same for every input, so it cannot follow per-input demonstrations.
            shown = demos.parts if isinstance(demos, FixedSource) else self.render(())
            fit_head(network, self._base.head, shown, data.trained_on)
