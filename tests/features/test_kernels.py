"""The oneDNN linear layer has a backward pass of its own, which must agree with autograd's."""

from itertools import product

import pytest
import torch

from pcl_detect.features.kernels import _OnednnLinear

pytestmark = pytest.mark.skipif(
    not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN"
)

INPUTS = ("states", "weight", "bias")
NEEDED = [
    [name for name, wanted in zip(INPUTS, choice, strict=True) if wanted]
    for choice in product((True, False), repeat=len(INPUTS))
    if any(choice)
]


def inputs_of(shape, needed):
    """The same random values each time, of which those in `needed` ask for a gradient."""
    tokens, width_in, width_out = shape
    sizes = {"states": (tokens, width_in), "weight": (width_out, width_in), "bias": (width_out,)}
    random = torch.Generator().manual_seed(0)
    return {
        name: torch.randn(sizes[name], generator=random).requires_grad_(name in needed)
        for name in INPUTS
    }


def uneven_loss(output):
    """Every element gets a gradient of its own, so that a swapped axis cannot go unseen."""
    return (output * torch.randn(output.shape, generator=torch.Generator().manual_seed(1))).sum()


# A plain sum hands back one number spread over the output, with strides of zero.
@pytest.mark.parametrize("loss_of", [uneven_loss, torch.sum], ids=["uneven", "sum"])
# Where all sizes are equal, a missing transpose gives wrong values and no error.
@pytest.mark.parametrize("shape", [(37, 24, 40), (16, 16, 16), (1, 8, 1)], ids=str)
@pytest.mark.parametrize("needed", NEEDED, ids="+".join)
def test_the_gradients_are_autograds(needed, shape, loss_of):
    ours, stock = inputs_of(shape, needed), inputs_of(shape, needed)
    output = _OnednnLinear.apply(*ours.values())
    expected = torch.nn.functional.linear(*stock.values())
    torch.testing.assert_close(output, expected)

    loss_of(output).backward()
    loss_of(expected).backward()
    assert [name for name in INPUTS if ours[name].grad is not None] == needed
    for name in needed:
        torch.testing.assert_close(ours[name].grad, stock[name].grad)


def test_with_no_gradient_needed_the_output_asks_for_none():
    inputs = inputs_of((37, 24, 40), needed=[])
    output = _OnednnLinear.apply(*inputs.values())
    assert not output.requires_grad
    torch.testing.assert_close(output, torch.nn.functional.linear(*inputs.values()))
