"""For each of the profiler's ops, the call of ttnn that launches it with the same attributes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import ttnn

from benchmarks.ops.attributes import Struct, parsed
from benchmarks.ops.configs import built, memory_of
from benchmarks.ops.tensors import tensor_of

Launcher = Callable[[], Any]
_BINARY = {"SUB": "subtract", "MUL": "multiply", "DIV": "divide"}  # the others have their own names
_TRANSPOSED = {"CN": (0, 1), "HC": (1, 2), "WH": (2, 3)}


class Profiled:
    """One op, as the profiler logged it."""

    def __init__(self, call: Mapping[str, Any], device: Any) -> None:
        self.device, self.inputs, self.outputs = device, call["inputs"], call["outputs"]
        self.attributes = {name: parsed(value) for name, value in call.get("attributes", {}).items()}

    def __getitem__(self, name: str) -> Any:
        return built(self.attributes[name], name)

    def get(self, name: str) -> Any:
        return self[name] if self.attributes.get(name) is not None else None

    def tensor(self, number: int = 0, rank: int = 4, shape: Sequence[int] = ()) -> Any:
        """The profiler gives every tensor four dimensions."""
        shape = [1] * rank + list(shape or self.inputs[number]["shape"])
        return tensor_of(self.inputs[number] | {"shape": shape[-rank:]}, number, self.device)

    def tensors(self, rank: int = 4) -> list[Any]:
        return [self.tensor(number, rank) for number in range(len(self.inputs))]

    @property
    def memory(self) -> dict[str, Any]:
        return {"memory_config": self.get("output_mem_config") or memory_of(self.outputs[0], self.device)}

    @property
    def dtype(self) -> Any:
        return getattr(ttnn.DataType, self.outputs[0]["dtype"])

    @property
    def compute(self) -> dict[str, Any]:
        loose = {name: self.attributes[name] for name in ("math_fidelity", "packer_l1_acc") if name in self.attributes}
        return {"compute_kernel_config": built(Struct("", loose)) if loose else self.get("compute_kernel_config")}


def _binary(op: Profiled) -> Launcher:
    """An input beyond the operands is the output. It is taken to be the first operand, as in `ttnn.multiply_`."""
    kind, scalar, a = op["binary_op_type"], op.get("scalar"), op.tensor()
    if kind.startswith("WHERE_"):
        choices = (op.tensor(1), float(scalar))
        return partial(ttnn.where, a, *(choices if kind == "WHERE_TTS" else choices[::-1]), **op.memory)
    b, operands = (op.tensor(1), 2) if scalar is None else (float(scalar), 1)
    keywords = {"output_tensor": a} if len(op.inputs) > operands else op.memory
    for keyword, name in (("input_tensor_a_", "lhs"), ("input_tensor_b_", "rhs"), ("", "post")):
        if activations := op.get(f"{name}_activations"):
            keywords[f"{keyword}activations"] = activations
    if kind in ("MUL", "DIV"):
        keywords["fast_and_approximate_mode"] = not op["is_sfpu"]
    return partial(getattr(ttnn, _BINARY.get(kind, kind.lower())), a, b, **keywords)


def _unary(op: Profiled) -> Launcher:
    chain, x = op.attributes["op_chain"], op.tensor()
    steps = built([Struct("UnaryWithParam", {"op_type": chain})] if isinstance(chain, str) else chain)
    return partial(ttnn.unary_chain, x, steps, **({"output_tensor": x} if op.inputs[1:] else op.memory))


def _matmul(op: Profiled) -> Launcher:
    a, b, *bias = op.tensors()
    keywords = {name: op[name] for name in ("program_config", "transpose_a", "transpose_b") if op.get(name)}
    keywords |= {"dtype": op.dtype, **op.memory, **op.compute}
    return partial(ttnn.linear, a, b, bias=bias[0], **keywords) if bias else partial(ttnn.matmul, a, b, **keywords)


def _minimal_matmul(op: Profiled) -> Launcher:
    a, b, bias = [*op.tensors(), None][:3]
    keywords = {"bias_tensor": bias, "config": op.get("config"), "dtype": op.dtype, **op.memory, **op.compute}
    return partial(ttnn.experimental.minimal_matmul, a, b, **keywords)


def _layer_norm(op: Profiled) -> Launcher:
    x, *scales = op.tensors()
    keywords = dict(zip(("weight", "bias"), scales, strict=False)) | op.memory | op.compute
    norm = ttnn.rms_norm if op["norm_type"] == "RMSNORM" else ttnn.layer_norm
    return partial(norm, x, epsilon=op["eps"], program_config=op["program_config"], **keywords)


def _group_norm(op: Profiled) -> Launcher:
    (x, weight, bias, mask), config = op.tensors(), op.attributes["program_config"].fields
    columns, rows = config["compute_with_storage_grid_size"]
    keywords = {"weight": weight, "bias": bias, "input_mask": mask, "core_grid": ttnn.CoreGrid(x=columns, y=rows)}
    keywords |= {"inplace": bool(config["inplace"]), "num_out_blocks": config["num_out_blocks"]}
    keywords |= {"output_layout": getattr(ttnn.Layout, config["output_layout"]), "use_welford": op["use_welford"]}
    return partial(
        ttnn.group_norm, x, num_groups=op["num_groups"], epsilon=op["eps"], **keywords, **op.memory, **op.compute
    )


def _attention(op: Profiled) -> Launcher:
    q, k, v, mask = [*op.tensors(), None][:4]
    keywords = {name: op[name] for name in ("is_causal", "scale", "program_config")} | op.memory | op.compute
    return partial(ttnn.transformer.scaled_dot_product_attention, q, k, v, attn_mask=mask, **keywords)


def _slice(op: Profiled) -> Launcher:
    """The profiler's ends are padded to tiles. So a slice of a whole tensor was of a little less."""
    start, x = op["slice_start"], op.tensor(rank=len(op["step"]))
    end = [min(pair) for pair in zip(op["slice_end"], x.shape, strict=True)]
    if end == list(x.shape) and not any(start):
        end[-1] -= 1
    return partial(ttnn.slice, x, start, end, op["step"], **op.memory)


def _concat(op: Profiled) -> Launcher:
    sizes = zip(op.inputs[0]["shape"], op.outputs[0]["shape"], strict=True)
    axis = max(axis for axis, (part, whole) in enumerate(sizes) if part != whole)
    return partial(ttnn.concat, op.tensors(4 - axis + op["dim"]), op["dim"], groups=op["groups"], **op.memory)


def _permute(op: Profiled) -> Launcher:
    """Some logs have only padded shapes. A dimension that is padded on one side is whole on the other."""
    dims, shape = op["dims"], op.inputs[0]["shape"]
    sizes = [min(size, op.outputs[0]["shape"][dims.index(axis)]) for axis, size in enumerate(shape)]
    return partial(ttnn.permute, op.tensor(shape=sizes), dims, **op.memory)


def _transpose(op: Profiled) -> Launcher:
    return partial(ttnn.transpose, op.tensor(), *_TRANSPOSED[op["dim"]], **op.memory)


def _tilize_with_padding(op: Profiled) -> Launcher:
    shape, keywords = op["output_padded_shape"], {"use_multicore": op["use_multicore"], **op.memory}
    x = op.tensor(rank=len(shape))
    return partial(ttnn.tilize_with_val_padding, x, ttnn.Shape(shape), float(op["pad_value"]), **keywords)


def _untilize_with_unpadding(op: Profiled) -> Launcher:
    end, keywords = op["output_tensor_end"], {"use_multicore": op["use_multicore"], **op.memory}
    return partial(ttnn.untilize_with_unpadding, op.tensor(rank=len(end)), ttnn.Shape(end), **keywords)


def _partly_sharded(op: Profiled) -> Launcher:
    shard, scheme = op["shard_spec"], op["output_mem_config"].memory_layout
    slicing = list(shard.shape), op["num_slices"], op["slice_index"], scheme, shard.orientation
    return partial(ttnn.interleaved_to_sharded_partial, op.tensor(), op["grid_size"], *slicing)


def _create_heads(op: Profiled) -> Launcher:
    heads = {"num_heads": op["num_q_heads"], "num_kv_heads": op["num_kv_heads"]}
    keywords = heads | {"transpose_k_heads": op["transpose_k_heads"]} | op.memory
    return partial(ttnn.experimental.nlp_create_qkv_heads, op.tensor(), **keywords)


def _create_heads_decode(op: Profiled) -> Launcher:
    heads = {"num_heads": op["num_q_heads"], "num_kv_heads": op["num_kv_heads"]}
    keywords = heads | {"overlap_qk_coregrid": op["overlap_qk_coregrid"]} | op.memory
    return partial(ttnn.experimental.nlp_create_qkv_heads_decode, op.tensor(), **keywords)


def _grid_sample(op: Profiled) -> Launcher:
    names = ("mode", "padding_mode", "align_corners", "use_precomputed_grid", "batch_output_channels")
    # Zeros point into the image, whether or not the grid is precomputed.
    grid = tensor_of(op.inputs[1] | {"values": "zeros"}, 1, op.device)
    return partial(ttnn.grid_sample, op.tensor(), grid, **{name: op[name] for name in names}, **op.memory)


def _accumulation(op: Profiled) -> Launcher:
    accumulate = getattr(ttnn, op["op"].lower())
    return partial(accumulate, op.tensor(), op["dim"], reverse_order=op["flip"], **op.memory)


# By `holdout.base_name`.
TRANSLATIONS: dict[str, Callable[[Profiled], Launcher]] = {
    "Accumulation": _accumulation,
    "BinaryNg": _binary,
    "Clone": lambda op: partial(ttnn.clone, op.tensor(), **op.memory),
    "Concat": _concat,
    "Copy": lambda op: partial(ttnn.assign, op.tensor(), dtype=op.dtype, **op.memory),
    "Embeddings": lambda op: partial(ttnn.embedding, op.tensor(0, 2), op.tensor(1, 2), **op.memory),
    "GridSample": _grid_sample,
    "GroupNorm": _group_norm,
    "IntImg": lambda op: partial(ttnn.experimental.intimg, op.tensor()),
    "InterleavedToSharded": lambda op: partial(ttnn.interleaved_to_sharded, op.tensor(), op["output_mem_config"]),
    "InterleavedToShardedPartial": _partly_sharded,
    "LayerNorm": _layer_norm,
    "linear": _matmul,
    "Matmul": _matmul,
    "MinimalMatmul": _minimal_matmul,
    "NLPConcatHeads": lambda op: partial(ttnn.experimental.nlp_concat_heads, op.tensor(), **op.memory),
    "NLPCreateQKVHeadsDecode": _create_heads_decode,
    "NlpCreateHeads": _create_heads,
    "Permute": _permute,
    "Reshape": lambda op: partial(ttnn.reshape, op.tensor(), op["logical_output_shape"], **op.memory),
    "SDPA": _attention,
    "Slice": _slice,
    "Softmax": lambda op: partial(
        ttnn.softmax, op.tensor(), op["dim"], numeric_stable=op["numeric_stable"], **op.memory, **op.compute
    ),
    "Split": lambda op: partial(ttnn.split, op.tensor(), op.outputs[0]["shape"][op["dim"]], op["dim"], **op.memory),
    "Ternary": lambda op: partial(getattr(ttnn, op["ternary_op_type"].lower()), *op.tensors(), **op.memory),
    "Tilize": lambda op: partial(ttnn.tilize, op.tensor(), use_multicore=op["use_multicore"], **op.memory),
    "TilizeWithValPadding": _tilize_with_padding,
    "Transpose": _transpose,
    "Typecast": lambda op: partial(ttnn.typecast, op.tensor(), op.dtype, **op.memory),
    "Unary": _unary,
    "Untilize": lambda op: partial(ttnn.untilize, op.tensor(), use_multicore=op["use_multicore"], **op.memory),
    "UntilizeWithUnpadding": _untilize_with_unpadding,
}
TRANSLATIONS["ReshapeView"] = TRANSLATIONS["Reshape"]
