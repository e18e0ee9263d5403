"""The look-alike's tensors and stock ops, for scripts that use torch."""

from pathlib import Path

import pytest
import torch
from torch.nn import functional

from tests.emu.snippets import open_emulator
from xbench.scripts.files import KernelFiles
from xbench.scripts.lookalike import Session, installed
from xbench.scripts.lookalike.session import Unobserved

torch.set_num_threads(1)
QUESTIONS = Path(__file__).with_name("questions")
# The same expression for ttnn's tensors and for torch's, unless there are two.
OPS = [
    "lib.add(a, b) - 2 * a / lib.maximum(lib.abs(b), lib.ones_like(b))",
    "lib.where(lib.gt(a, b), lib.relu(a), lib.clamp(b, min=-0.5, max=0.5))",
    "lib.exp(a) + lib.sigmoid(b) * lib.rsqrt(lib.square(a) + 1)",
    "lib.matmul(a, lib.transpose(b, -1, -2))",
    "lib.permute(lib.concat([a, b], dim=1), (2, 0, 1))",
    "lib.reshape(a, (4, -1, 70))[1:3, :, 5:]",
    "lib.sum(a, dim=-1, keepdim=True) + lib.mean(b, dim=1, keepdim=True)",
    "lib.softmax(a, dim=1)",
    ("lib.gelu(a) + lib.silu(b)", "functional.gelu(a) + functional.silu(b)"),
    ("lib.layer_norm(a) + lib.rms_norm(b)", "functional.layer_norm(a, [70]) + functional.rms_norm(b, [70])"),
    ("lib.linear(a, b, transpose_b=True, activation='relu')", "(a @ b.mT).relu()"),
    ("lib.pad(a, [(1, 2), (0, 3)], 7)", "functional.pad(a, (0, 3, 1, 2), value=7)"),
    ("lib.slice(lib.repeat(a, [2, 1, 1]), [1, 0, 2], [4, 9, 8])", "a.repeat(2, 1, 1)[1:4, :9, 2:8]"),
    ("lib.typecast(lib.untilize(a), lib.bfloat16)", "a.bfloat16()"),
]


@pytest.fixture(scope="module")
def ttnn():
    emulator = open_emulator()
    emulator.allocate([])
    with installed(Session(emulator.info, lambda _: emulator, KernelFiles([]), Unobserved()), []) as module:
        yield module


@pytest.mark.parametrize("op", OPS, ids=lambda op: op if isinstance(op, str) else op[0])
def test_stock_ops_agree_with_torch(ttnn, op):
    ours, theirs = (op, op) if isinstance(op, str) else op
    values = dict(zip("ab", torch.randn(2, 2, 40, 70, generator=torch.Generator().manual_seed(1)), strict=True))
    device = ttnn.open_device(device_id=0)
    tensors = {name: ttnn.from_torch(each, layout=ttnn.TILE_LAYOUT, device=device) for name, each in values.items()}
    expected = eval(theirs, {"lib": torch, "functional": functional, **values})
    actual = ttnn.to_torch(eval(ours, {"lib": ttnn, **tensors}))
    assert actual.shape == expected.shape and torch.allclose(actual, expected, atol=1e-4, rtol=1e-4)


def test_a_keyword_that_a_stock_op_lacks_is_named(ttnn):
    with pytest.raises(AttributeError, match=r"lacks ttnn\.relu with these arguments .*slope"):
        ttnn.relu(ttnn.ones([2]), slope=2)


def test_a_spec_may_be_made_from_a_memory_config(ttnn):
    common, tile = ([32, 64], ttnn.bfloat16, ttnn.TILE_LAYOUT), ttnn.Tile([4, 32])
    assert ttnn.TensorSpec(*common, ttnn.L1_MEMORY_CONFIG, tile) == ttnn.TensorSpec(*common, ttnn.BufferType.L1, tile)


def test_tensors_go_to_and_from_torch_as_in_ttnn(user):
    done = user.xbench("script", str(QUESTIONS / "ask.py"), "device=emu", "--", str(QUESTIONS / "torch.txt"))
    answers = [line for line in done.out.splitlines() if line.startswith("? ")]
    assert answers == (QUESTIONS / "torch.answers").read_text().splitlines()
