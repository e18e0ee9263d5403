"""Changes to the text of a tree's headers, where clang refuses what Tenstorrent's GCC takes."""

import re
from pathlib import Path

from xbench.emu.toolchain.overlay import Edit

_OLDER_LLK = "tt_metal/third_party/tt_llk/tt_llk_{arch}"
_FUNCTIONS = "tt_metal/hw/ckernels/{arch}/metal/llk_api/llk_sfpu"
_API = "tt_metal/hw/inc/api/compute"
_UNUSED_PARAMETER = r"^(template <.*)\[\[maybe_unused\]\] "
_BARE_TEMPLATE = r"\b(calculate_sfpu_(?:gcd|lcm)),"


def _fix(file: str, pattern: str, replacement: str) -> Edit:
    """A version without the fault needs no fix."""
    return Edit(file, pattern, replacement, required=False)


EDITS = (
    # A typedef with a modifier.
    _fix(f"{_OLDER_LLK}/common/inc/ckernel.h", r"\buint32_t short\b", "uint16_t"),
    # An attribute before a lambda's parameters.
    _fix(f"{_FUNCTIONS}/ckernel_sfpu_polygamma.h", r"\] (__attribute__\(\(\w+\)\)) (\(.*\)) \{", r"] \2 \1 {"),
    # An attribute on a template's parameter.
    _fix("tt_metal/tt-llk/tt_llk_{arch}/llk_lib/llk_pack.h", _UNUSED_PARAMETER, r"\1"),
    _fix(f"{_FUNCTIONS}/ckernel_sfpu_recip.h", _UNUSED_PARAMETER, r"\1"),
    # The keyword before a function that is no template.
    *(
        _fix(f"tt_metal/hw/inc/{folder}/endpoints.h", r"\.template (get_noc_addr_from_bank_id\()", r".\1")
        for folder in ("api/dataflow", "experimental")
    ),
    # A function template without its <>, where a type is to be deduced from it.
    _fix(f"{_API}/[gl]c[dm].h", _BARE_TEMPLATE, r"\1<>,"),
    _fix(f"{_FUNCTIONS}/llk_math_eltwise_binary_sfpu_[gl]c[dm].h", _BARE_TEMPLATE, r"\1<>,"),
)


def beside(source: Path) -> dict[Path, str]:
    """The new text of an op's own headers, which a user copies with its kernel.

    Sharded layer norm gives a template an array of no elements, in a branch that is discarded.
    """
    header = source.with_name("layernorm_dataflow_utils.h")
    if not header.is_file():
        return {}
    return {
        header: re.sub(r"(= RemoteNocCoord)\[N\];", r"\1[N ? N : 1];", header.read_text("utf-8", "surrogateescape"))
    }
