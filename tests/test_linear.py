import copy

import pytest
import torch
import transformers

from demoner import linear
from demoner.linear import OneDnnLinear, has_onednn, use_fastest_linear
from demoner.tagger.pretrained import load_model
from tests.helpers import TINY

pytestmark = pytest.mark.skipif(not has_onednn(), reason="this torch has no oneDNN")


def twins(bias=True):
    torch.manual_seed(0)
    plain, ours = torch.nn.Linear(24, 40, bias), OneDnnLinear(24, 40, bias)
    ours.load_state_dict(plain.state_dict())
    return plain, ours


def output_and_gradients(layer, rows, loss):
    output = layer(rows)
    trained = [item for item in (rows, *layer.parameters()) if item.requires_grad]
    return output, *torch.autograd.grad(loss(output), trained)


@pytest.mark.parametrize("shape", [(24,), (0, 24), (1, 24), (7, 24), (3, 5, 24)])
@pytest.mark.parametrize("bias", [True, False])
# A plain sum's gradient is one number, repeated without a copy.
@pytest.mark.parametrize("loss", [torch.sum, lambda output: output.sin().sum()])
def test_outputs_and_gradients_are_torchs(shape, bias, loss):
    plain, ours = twins(bias)
    rows = torch.randn(shape, requires_grad=True)
    torch.testing.assert_close(
        output_and_gradients(ours, rows, loss), output_and_gradients(plain, rows, loss)
    )


@pytest.mark.parametrize("frozen", ["rows", "layer"])
def test_a_strided_input_with_one_side_frozen(frozen):
    plain, ours = (layer.requires_grad_(frozen != "layer") for layer in twins())
    rows = torch.randn(48, 9).T[:, ::2].requires_grad_(frozen != "rows")
    torch.testing.assert_close(
        output_and_gradients(ours, rows, torch.norm), output_and_gradients(plain, rows, torch.norm)
    )


def test_mixed_precision_is_left_to_torch():
    plain, ours = twins()
    rows = torch.randn(7, 24)
    with torch.autocast("cpu", torch.bfloat16):
        assert torch.equal(ours(rows), plain(rows))


@pytest.mark.parametrize("preferred", [True, False])
def test_only_wide_layers_change_and_only_where_it_is_faster(preferred, monkeypatch):
    monkeypatch.setattr(linear, "prefers_onednn", lambda: preferred)
    model = torch.nn.Sequential(torch.nn.Linear(512, 512), torch.nn.Linear(512, 128))
    use_fastest_linear(model)
    assert [isinstance(layer, OneDnnLinear) for layer in model] == [preferred, False]


def test_an_encoder_keeps_its_states_and_saves_as_usual(monkeypatch, tmp_path):
    monkeypatch.setattr(linear, "prefers_onednn", lambda: True)
    monkeypatch.setattr(linear, "_LEAST_WIDTH", 1)
    ours = copy.deepcopy(load_model(TINY)).eval()
    assert any(isinstance(module, OneDnnLinear) for module in ours.modules())
    ours.save_pretrained(tmp_path)
    plain = transformers.AutoModel.from_pretrained(tmp_path, add_pooling_layer=False)
    ids = torch.tensor([[101, 7592, 2088, 102]])
    with torch.inference_mode():
        torch.testing.assert_close(ours(ids)[0], plain(ids)[0], atol=1e-4, rtol=1e-4)
