"""Stand-ins for what an op's host code gives its kernels: compile-time args, defines and generated bindings."""

import re
from typing import NamedTuple

ARG_COUNT = 200

# What the host passes for these defines in one of its configurations. Any other define gets the guess, a number.
USUAL_DEFINES = {
    "ADDCMUL_DATA_FORMAT": "DataFormat::Int32",
    "BCAST_DIM": "BroadcastType::ROW",
    "BCAST_LLKOP": "EltwiseBinaryType::ELWADD",
    "BCAST_OP": "add_tiles_bcast",
    "BF16_ROUNDING_MODE": "ckernel::DstRoundingMode::NearestEven",
    "BINARY_OP": "add_tiles",
    "BINARY_OP_TYPE": "EltwiseBinaryType::ELWADD",
    "BINARY_SFPU_INIT": "add_binary_tile_init();",
    "BINARY_SFPU_OP": "add_binary_tile",
    "CHAIN_BCAST_DIM": "compute_kernel_lib::BroadcastDim::Row",
    "CHAIN_BCAST_OP": "compute_kernel_lib::BinaryFpuOp::Add",
    "COPY_DEST_DATA_FORMAT": "DataFormat::Float32",
    "ELTWISE_OP": "add_tiles",
    "ELTWISE_OP_TYPE": "EltwiseBinaryType::ELWADD",
    "EXP_APPROX_MODE": "false",
    "REDUCE_DIM": "ckernel::ReduceDim::REDUCE_ROW",
    "REDUCE_OP": "ckernel::PoolType::SUM",
    "SFPU_OP_CHAIN_0": "",
    "TERNARY_SFPU_OP_FUNC": "where_tile<DataFormat::Float16_b>",
    "TERNARY_SFPU_OP_INIT": "where_tile_init",
    "TYPECAST_LLK": "typecast_tile<5, 30>",
    "TYPECAST_LLK_INIT": "typecast_tile_init<5, 30>",
    "WHERE_DATA_FORMAT": "Float16_b",
}
# More of them, for the kernels whose paths hold these words.
FAMILY_DEFINES = {
    "accumulation_compute": {"BINARY_OP": "add_binary_tile", "BINARY_OP_INIT": "add_binary_tile_init"},
    "binary_ng/": {
        **{f"PROCESS_{part}_ACTIVATIONS(i)": "" for part in ("LHS", "RHS", "POST")},
        "BCAST_INPUT": "0",
        "SRC_BCAST": "1",
    },
    "eltwise_binary_sfpu_kernel": {"BINARY_SFPU_OP": "add_binary_tile(0, 1, 0);"},
    "eltwise_where": {"BINARY_SFPU_INIT": "where_tile_init();", "BINARY_SFPU_OP": "where_tile<DataFormat::Float16_b>"},
    "pool/generic/": {"REDUCE_DIM": "ckernel::ReduceDim::REDUCE_COL", "REDUCE_OP": "ckernel::PoolType::MAX"},
    "ternary_addc_ops": {
        "TERNARY_SFPU_OP_FUNC": "addcmul_tile<DataFormat::Float16_b>",
        "TERNARY_SFPU_OP_INIT": "addcmul_tile_init",
    },
}


# Names in capitals that tt-metal defines, and that must not be taken for the host's.
_OF_THE_API = ("NOC_", "MEM_", "RISCV_", "TT_", "TTI_", "SFPU_UNARY", "SFPLOAD", "ADDR_MOD")
_ENTRY = re.compile(r"(?:template\s*<([^>]*)>\s*)?TT_KERNEL\s+void\s+(\w+)\s*\(([^)]*)\)")
_BINDING = re.compile(r"(?<![\w:])(dfb|tensor|sem|args|scratch)::(?!AccessPattern|get_token_if_present)(\w+)")
_TILE = "binding_details::LLKMetadata{.format = 5}"
_TOKENS = {
    "dfb": f"constexpr DFBBindingToken<AccessPattern::STRIDED, AccessPattern::STRIDED> @NAME{{@INDEX, {_TILE}}};",
    "tensor": f"using @NAME_t = tensor_accessor::TensorBindingToken<@ACCESSOR, 0>;constexpr @NAME_t @NAME{{{_TILE}}};",
    "sem": "constexpr SemaphoreBindingToken @NAME{@INDEX % 8, SemScope::LOCAL_NONATOMIC};",
    "args": "constexpr experimental::CtaVal<uint32_t> @NAME{@VALUE};",
    "scratch": "constexpr ScratchpadBindingToken @NAME{0, 4096};",
}
_HEADERS = {
    "dfb": "api/dataflow/dataflow_buffer.h",
    "tensor": "api/tensor/tensor_binding_token.h",
    "sem": "api/dataflow/semaphore_binding_token.h",
    "args": "experimental/kernel_args.h",
    "scratch": "api/scratchpad.h",
}
_ABSENT = {
    "dfb": "DFBBindingToken<>",
    "tensor": "tensor_accessor::NullTensorBindingToken",
    "scratch": "ScratchpadBindingToken",
}
_VARARGS = """
inline uint32_t get_vararg(uint32_t index) { return get_arg_val<uint32_t>(index); }
inline uint32_t get_common_vararg(uint32_t index) { return get_common_arg_val<uint32_t>(index); }
constexpr uint32_t get_num_compile_time_varargs() { return 8; }
constexpr uint32_t get_compile_time_vararg(uint32_t index) { return kernel_compile_time_args[index]; }
template <uint32_t kIndex> constexpr uint32_t get_compile_time_vararg() { return kernel_compile_time_args[kIndex]; }
"""
_INTERLEAVED = (2, 2048)  # a tensor's accessor: in DRAM, and its pages' size


class Guess(NamedTuple):
    value: int
    counting: bool = False  # arg i is `value + i`, within the CBs' indices, for kernels whose CBs must differ
    fp32_accumulation: bool = False

    def values(self, count: int) -> list[int]:
        return [(self.value + index) % 32 if self.counting else self.value for index in range(count)]

    def compile_args(self) -> tuple[int, ...]:
        return (*self.values(ARG_COUNT), *_INTERLEAVED)

    def define(self, name: str, text: str) -> tuple[str, str]:
        """One that the kernel calls is taken for a hook that may do nothing."""
        if name not in USUAL_DEFINES and re.search(rf"\b{name}\(", text):
            return f"{name}(...)", ""
        return name, USUAL_DEFINES.get(name, str(self.value))

    def named_args(self, text: str) -> dict[str, int]:
        names = list(dict.fromkeys(re.findall(r'get_named_\w+\(\s*"(\w+)"', text)))
        return dict(zip(names, self.values(len(names)), strict=True))

    def bindings(self, text: str) -> str:
        """The header that ttnn would generate, for a kernel that names its buffers and args. Others get nothing."""
        found = list(dict.fromkeys(_BINDING.findall(text)))
        if not (found or _ENTRY.search(text)):
            return ""
        lines = ['#include "experimental/kernel_args.h"', '#include "internal/template_string.h"', _VARARGS]
        for space, token in _TOKENS.items():
            token = token.replace("@ACCESSOR", str(0 if self == _SHARDED else ARG_COUNT))
            names = [name for its, name in found if its == space]
            names = [name for name in names if space != "tensor" or name.removesuffix("_t") not in {*names} - {name}]
            if names or f"{space}::get_token_if_present" in text:
                lines += [f'#include "{_HEADERS[space]}"', f"namespace {space} {{"]
                for index, (name, value) in enumerate(zip(names, self.values(len(names)), strict=True)):
                    lines.append(
                        token.replace("@NAME", name).replace("@INDEX", str(index % 32)).replace("@VALUE", str(value))
                    )
                if space in _ABSENT:
                    lines.append("template <::internal::TemplateString>")
                    lines.append(f"constexpr const {_ABSENT[space]}* get_token_if_present() {{ return nullptr; }}")
                lines.append("}")
        return "\n".join(lines)

    def entry(self, text: str) -> str:
        """The `kernel_main` that ttnn would generate, for a kernel that takes its args as parameters."""
        if not (found := _ENTRY.search(text)):
            return ""
        fixed, given = (len(re.findall(r"[^,\s][^,]*", each or "")) for each in (found[1], found[3]))
        values = f"<{', '.join(map(str, self.values(fixed)))}>" if fixed else ""
        reads = ", ".join(f"get_arg_val<uint32_t>({index})" for index in range(given))
        return f"void kernel_main() {{ {found[2]}{values}({reads}); }}"


_SHARDED = Guess(1)
# 2 and 0 are also first words of an interleaved tensor's accessor, and 1 of a sharded one's.
GUESSES = {
    "data movement": (Guess(2), Guess(0), _SHARDED, Guess(32), Guess(2, counting=True)),
    "compute": (Guess(1), Guess(1, counting=True), Guess(2, fp32_accumulation=True), Guess(0)),
}


def usual_defines(path: str, text: str) -> dict[str, str]:
    undeclared = set(re.findall(r"\w+", text)) - set(re.findall(r"constexpr \w+ (\w+)", text))
    defines = {name: value for name, value in USUAL_DEFINES.items() if name in undeclared}
    for family, more in FAMILY_DEFINES.items():
        defines |= more if family in path else {}
    return defines


def defines_asked_for(message: str) -> set[str]:
    """By a compile error: the names in capitals that nothing declares."""
    names = re.findall(r"undeclared identifier '([A-Z][A-Z0-9_]+)'", message)
    return {name for name in names if not name.startswith(_OF_THE_API)}
