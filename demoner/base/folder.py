"""A base's folder: its description, its weights and its card."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from demoner.base.adapter import merge_adapter
from demoner.base.card import base_card
from demoner.base.description import DESCRIPTION_FILE, Description, read_description
from demoner.base.head import BaseHead
from demoner.errors import DemonerError, first_line
from demoner.runtime.storage import atomic_folder, check_writable, write_json

WEIGHTS_FILE = "adapter.safetensors"
CARD_FILE = "README.md"
_ADAPTER, _HEAD = "encoder.", "head."


@dataclass(frozen=True)
class Base:
    description: Description
    adapter: dict[str, torch.Tensor]
    head: BaseHead

    def check_encoder(self, model: Any, name: str) -> None:
        """An adapter would load into any encoder of the same shape, and give nonsense there."""
        if encoder_checksum(model) != self.description.encoder_checksum:
            raise DemonerError(
                f"the base was made for {self.description.encoder}, and {name} has other "
                "weights; give that encoder, or --base none"
            )

    def merge_into(self, model: Any, name: str) -> None:
        self.check_encoder(model, name)
        merge_adapter(model, self.adapter)

    def mixed_with(self, earlier: "Base", share: float) -> "Base":
        """A weighted mean of the weights, of which `share` is those of the base that this was."""
        adapter = _mean(self.adapter, earlier.adapter, share)
        head = BaseHead(len(self.head.mean))
        head.load_state_dict(_mean(self.head.state_dict(), earlier.head.state_dict(), share))
        return Base(self.description, adapter, head)

    def save(self, folder: Path) -> None:
        try:
            with atomic_folder(folder, replace=True) as draft:
                self._write(draft)
        except (OSError, SafetensorError) as error:
            raise DemonerError(f"cannot write {folder}: {first_line(error)}") from None

    def _write(self, folder: Path) -> None:
        # Half precision halves the adapter, and its rounding is far below the training's noise.
        weights = {_ADAPTER + name: item.half() for name, item in self.adapter.items()}
        weights |= {_HEAD + name: item for name, item in self.head.state_dict().items()}
        on_cpu = {name: item.detach().cpu().contiguous() for name, item in weights.items()}
        save_file(on_cpu, folder / WEIGHTS_FILE)
        write_json(folder / DESCRIPTION_FILE, self.description.model_dump())
        # safetensors makes its files private.
        (folder / WEIGHTS_FILE).chmod((folder / DESCRIPTION_FILE).stat().st_mode)
        (folder / CARD_FILE).write_text(base_card(self.description), "utf-8")


def check_destination(folder: Path, *, overwrite: bool) -> None:
    """Only a base is ever replaced, only when asked, and only if nothing else is in its folder."""
    if folder.exists() and not folder.is_dir():
        raise DemonerError(f"cannot write a base at {folder}: it is a file")
    names = {path.name for path in folder.glob("*")}
    if others := sorted(names - {DESCRIPTION_FILE, WEIGHTS_FILE, CARD_FILE}):
        raise DemonerError(f"{folder} holds {others[0]}; choose another output folder")
    if names and not overwrite:
        raise DemonerError(f"{folder} already holds a base; --overwrite replaces it")
    if CARD_FILE in names:
        card = (folder / CARD_FILE).read_text("utf-8", "replace")
        if card != base_card(read_description(folder)):
            raise DemonerError(f"{folder / CARD_FILE} was edited; move it away first")
    check_writable(folder)


def read_base(folder: Path) -> Base:
    description = read_description(folder)
    try:
        weights = load_file(folder / WEIGHTS_FILE)
        head = BaseHead(len(weights[_HEAD + "mean"]))
        head.load_state_dict(_under(_HEAD, weights))
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise DemonerError(f"{folder}: the base is damaged ({first_line(error)})") from None
    return Base(description, _under(_ADAPTER, weights), head)


def encoder_checksum(model: Any) -> str:
    """Of the encoder's last large matrix, which any fine-tuning changes."""
    matrices = [weight for weight in model.parameters() if weight.dim() == 2]
    return f"{zlib.crc32(matrices[-1].detach().cpu().numpy().tobytes()):08x}"


def _mean(
    first: dict[str, torch.Tensor], second: dict[str, torch.Tensor], share_of_second: float
) -> dict[str, torch.Tensor]:
    return {
        name: weight.detach().cpu().lerp(second[name], share_of_second)
        for name, weight in first.items()
    }


def _under(prefix: str, weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {
        name.removeprefix(prefix): item.float()
        for name, item in weights.items()
        if name.startswith(prefix)
    }
