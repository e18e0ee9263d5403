"""The traps in the LLK that tell the checks what a compute kernel means to do.

None is required. Where a version lacks one of these functions, the checks know less, and blame nothing for that.
"""

import re

from xbench.emu.toolchain import vector_api
from xbench.emu.toolchain.overlay import Edit

LIBRARY = "{llk}/tt_llk_{arch}/llk_lib/**/"
BY_CB = "tt_metal/hw/ckernels/{arch}/metal/llk_api/**/"
COMPUTE_API = "tt_metal/hw/inc/api/compute/"


def at_top(file: str, function: str, code: str, parameters: str = "") -> Edit:
    """`function` is a regex for its name, and `parameters` one for something that they must hold."""
    return Edit(file, rf"\bvoid (?:{function})\((?=[^;{{]*{parameters})[^;{{]*\{{", rf"\g<0> {code}", required=False)


def trap(name: str, *args: str) -> str:
    return f"xbench::trap<xbench::Trap::{name}>({', '.join(args)});"


def trap_at_end(name: str, first: str, second: str) -> str:
    return (
        f"const xbench::TrapAtEnd<xbench::Trap::{name}> xbench_{name}(xbench::word({first}), xbench::word({second}));"
    )


def on_thread(macro: str, statement: str) -> str:
    return f"{macro}({statement.removesuffix(';')});"


def traits(**values: str) -> str:
    return " | ".join(f"xbench::abi::trait(xbench::abi::Trait::{name}, {value})" for name, value in values.items())


def init(family: str, variant: str = "0") -> str:
    return trap_at_end("kInit", f"xbench::abi::Family::{family}", variant)


def operation(family: str, variant: str = "0") -> str:
    return trap("kOperation", f"xbench::abi::Family::{family}", variant)


def uninit(family: str) -> str:
    return trap("kUninit", f"xbench::abi::Family::{family}")


def operands(first: str, second: str, name: str = "kOperands") -> str:
    return trap(name, first, second) + trap_at_end("kOperands", "xbench::abi::kNoCb", "0")


def mailed(file: str, cb: str) -> tuple[Edit, ...]:
    """For the two calls by which the unpack thread tells the others of a CB's page."""
    subjects = {"get_tile_address": cb, "read_tile_value": f"{cb} | (element_offset + 1) << 8"}
    return tuple(
        Edit(file, rf"\b{function}\([^;{{()]*\) \{{", rf"\g<0> {trap('kMailed', subject, 'tile_index')}", False)
        for function, subject in subjects.items()
    )


def pair(file: str, function: str, family: str, variant: str = "0", parameters: str = "") -> tuple[Edit, Edit]:
    """For an operation and its init, where both have what `variant` names."""
    return (
        at_top(LIBRARY + file, f"{function}init_", init(family, variant), parameters),
        at_top(LIBRARY + file, function, operation(family, variant), parameters),
    )


BLOCK = "xbench::abi::block_variant(rt_dim, ct_dim)"
ONE_OPERAND = traits(kBroadcast="BType", kReuse="binary_reuse_dest")
COPY = traits(kOperator="type", kBroadcast="src_b_bcast_type")
# To the LLK a transpose is a copy. These tell the two apart, and a copy's init may transpose too.
FOR_COPY, FOR_TRANSPOSE, TRANSPOSED = traits(kOperator="0"), traits(kOperator="1"), traits(kDimension="1")

UNPACK = (
    at_top(LIBRARY + "llk_unpack_common.h", "_llk_unpack_hw_configure_", uninit("kNone")),
    at_top(
        LIBRARY + "llk_unpack_A.h",
        "_llk_unpack_A_init_",
        init("kOneOperand", f"{ONE_OPERAND} | {FOR_COPY} | {traits(kDimension='transpose_of_faces != 0')}"),
    ),
    at_top(LIBRARY + "llk_unpack_A.h", "_llk_unpack_A_", operation("kOneOperand", ONE_OPERAND)),
    at_top(COMPUTE_API + "tile_move_copy.h", "copy_tile", on_thread("UNPACK", operation("kOneOperand", FOR_COPY))),
    at_top(
        COMPUTE_API + "transpose*.h",
        "transpose_init|transpose_wh_init|transpose_wh_init_short",
        on_thread("UNPACK", init("kOneOperand", FOR_TRANSPOSE)),
    ),
    at_top(
        COMPUTE_API + "transpose*.h",
        "transpose_tile|transpose_wh_tile",
        on_thread("UNPACK", operation("kOneOperand", TRANSPOSED)),
    ),
    *pair("llk_unpack_AB.h", "_llk_unpack_AB_", "kTwoOperands", traits(kBroadcast="BType")),
    *pair("llk_unpack_AB_matmul.h", "_llk_unpack_AB_matmul_", "kMatmul", BLOCK),
    *pair("llk_unpack_AB_reduce.h", "_llk_unpack_AB_reduce_", "kReduce", traits(kDimension="reduce_dim")),
    at_top(LIBRARY + "llk_unpack_tilize.h", "_llk_unpack_tilize_init_", init("kTilize", "ct_dim")),
    at_top(BY_CB + "llk_unpack_tilize_api.h", "llk_unpack_tilize_block", operation("kTilize", "block_c_tiles")),
    at_top(LIBRARY + "llk_unpack_tilize.h", "_llk_unpack_tilize_uninit_", uninit("kTilize")),
    at_top(LIBRARY + "llk_unpack*_tilize.h", "_llk_unpack_fast_tilize_init_", init("kFastTilize")),
    at_top(LIBRARY + "llk_unpack*_tilize.h", "_llk_unpack_fast_tilize_block_", operation("kFastTilize")),
    at_top(LIBRARY + "llk_unpack*_tilize.h", "_llk_unpack_fast_tilize_uninit_", uninit("kFastTilize")),
    at_top(LIBRARY + "llk_unpack_untilize.h", "_llk_unpack_untilize_init_", init("kUntilize")),
    at_top(LIBRARY + "llk_unpack_untilize.h", "_llk_unpack_untilize_pass_", operation("kUntilize")),
    at_top(BY_CB + "llk_unpack_untilize_api.h", "llk_unpack_untilize_uninit", uninit("kUntilize")),
)

MATH = (
    at_top(
        COMPUTE_API + "compute_kernel_hw_startup.h", "compute_kernel_hw_startup", on_thread("MATH", trap("kStartup"))
    ),
    at_top(LIBRARY + "llk_math_common.h", "_llk_math_hw_configure_", uninit("kNone")),
    at_top(
        LIBRARY + "llk_math_eltwise_unary_datacopy.h",
        "_llk_math_eltwise_unary_datacopy_init_",
        init("kOneOperand", COPY),
    ),
    # A tile that is unpacked straight to its register needs no init of math.
    Edit(
        LIBRARY + "llk_math_eltwise_unary_datacopy.h",
        r"else\s*\{(?=\s*math::set_dst_write_addr<DstTileShape::Tile32x32, UnpackDestination::SrcRegs>)",
        rf"\g<0> {operation('kOneOperand', COPY)}",
        required=False,
    ),
    *pair(
        "llk_math_eltwise_binary.h",
        "_llk_math_eltwise_binary_",
        "kTwoOperands",
        traits(kOperator="eltwise_binary_type", kBroadcast="src_b_bcast_type", kReuse="binary_reuse_dest"),
        parameters="tensor_shape",
    ),
    *pair("llk_math_matmul.h", "_llk_math_matmul_", "kMatmul", BLOCK),
    *pair(
        "llk_math_reduce.h", "_llk_math_reduce_", "kReduce", traits(kOperator="type == PoolType::MAX", kDimension="dim")
    ),
    *pair("llk_math_transpose_dest.h", "_llk_math_transpose_dest_", "kTranspose"),
)

PACK = (
    *pair("llk_pack.h", "_llk_pack_", "kTiles"),
    *pair("llk_pack_untilize.h", "_llk_pack_untilize_", "kUntilize"),
)

OPERANDS = (
    at_top(
        BY_CB + "llk_unpack_*api.h",
        "llk_unpack_(?:A|A_block|tilize|untilize_pass|fast_tilize_block|fast_untilize_block)",
        operands("operand", "operand"),
        parameters=r"\boperand\b",
    ),
    at_top(BY_CB + "llk_unpack_AB_api.h", "llk_unpack_AB", operands("operandA", "operandB")),
    at_top(BY_CB + "llk_unpack_AB_matmul_api.h", "llk_unpack_AB_matmul", operands("operandB", "operandA")),
    at_top(
        BY_CB + "llk_unpack_AB_reduce_api.h", "llk_unpack_AB_reduce", operands("operandA", "operandB", "kAnyOperands")
    ),
    at_top(
        BY_CB + "llk_pack_*api.h",
        "llk_matmul_pack|llk_pack(?:_untilize|_rows|_fast_tilize_block|_fast_tilize_row_chunk|_fast_untilize_block(?:_strided)?)?",
        operands("output", "output"),
        parameters=r"\boutput\b",
    ),
)

MAIL = (
    *mailed(COMPUTE_API + "cb_api.h", "cb_id"),
    *mailed("tt_metal/hw/inc/*/**/circular_buffer.h", "cb_id_"),
    *mailed("tt_metal/hw/inc/internal/tt-1xx/dataflow_buffer.inl", "logical_dfb_id_"),
)

REGISTERS = (
    at_top(COMPUTE_API + "pack.h", "pack_tile", on_thread("MATH", trap("kPackedTile", "ifrom_dst"))),
    at_top(COMPUTE_API + "reg_api.h", "tile_regs_commit", on_thread("MATH", trap("kHandOver", "1"))),
    at_top(COMPUTE_API + "reg_api.h", "tile_regs_release", on_thread("MATH", trap("kHandOver", "0"))),
)


def bracket(function: vector_api.Function, init: vector_api.Function | None) -> str:
    """An init's option has the value of the function's template parameter of the same name."""
    names = {each.name for each in function.options}
    options = [
        f"static_cast<uint32_t>({each.name})" if each.name in names else "xbench::abi::kAnyOption"
        for each in (init.options if init else ())
    ]
    kind = f"xbench::abi::VectorCall::{'kInit' if function.is_init else 'kFunction'}"
    arguments = ", ".join([str(function.threads), kind, str(init.number if init else 0), *options])
    return f" const xbench::vector::Call<{arguments}> xbench_call;"


def with_brackets(header: re.Match[str]) -> str:
    text = header[0]
    for function, init in reversed(vector_api.pairs_in(text)):
        text = text[: function.start] + bracket(function, init) + text[function.start :]
    return text


VECTOR = (Edit(vector_api.HEADERS, r"\A(?s:.+)", with_brackets, required=False),)

EDITS = (*VECTOR, *UNPACK, *MATH, *PACK, *OPERANDS, *MAIL, *REGISTERS)
