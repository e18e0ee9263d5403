"""chlkc_descriptors.h, in which tt-metal gives each kernel its CBs' formats and tile shapes, and its config."""

from typing import NamedTuple

from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.hardware.dtypes import DTYPES, FACE_SIDE, FULL_TILE, DType, Tile, tile_bytes
from xbench.hardware.program import CircularBuffer, Compute, DataMovement

# Values of the kernel API's DataFormat that no tensor has.
_FLOAT16, _TF32, _NO_FORMAT = 1, 4, 255
# The host library writes the file, so its version is told by the headers that went out with it.
_UP_TO_0_69 = "tt_metal/hw/ckernels/blackhole/metal/llk_api/llk_sfpu/ckernel_sfpu_unary_selu.h"
_UP_TO_0_70 = "tt_metal/hw/inc/experimental/noc_semaphore.h"
_FIDELITIES = {"LoFi": 0, "HiFi2": 2, "HiFi3": 3, "HiFi4": 4}


class CbFormat(NamedTuple):
    dtype: DType | None = None  # None for an index without a CB
    tile: Tile = FULL_TILE
    face_geometry: tuple[int, int] | None = None

    @classmethod
    def of(cls, cb: CircularBuffer) -> "CbFormat":
        return cls(cb.dtype, cb.tile, cb.face_geometry)

    @property
    def shape(self) -> tuple[int, int, int]:
        """What the unpackers and the packer take for a tile: its rows, its columns, and the rows in a face."""
        face_rows, faces = self.face_geometry or self.tile.faces
        across = min(faces, self.tile.width // FACE_SIDE)
        return face_rows * (faces // across), FACE_SIDE * across, face_rows


def descriptors(formats: list[CbFormat], config: DataMovement | Compute, thread: str, tree: TtMetal) -> str:
    """What one processor sees of the file, so that it is not rebuilt for another's sake. `formats` is by index."""
    compute = config if isinstance(config, Compute) else Compute()
    cut = _cut_float32({each.dtype for each in formats if each.dtype}, compute, tree)
    rows = [_entries(index, each, compute, cut) for index, each in enumerate(formats)]
    names = [name for name in rows[0] if name.startswith("pack") == (thread == "pack") or name == "unpack_src_format"]
    lines = ["#pragma once"]
    for name in names if isinstance(config, Compute) else rows[0]:
        values = ",".join(str(row[name]) for row in rows)
        lines.append(f"constexpr uint{16 if name.endswith('size') else 8}_t {name}[{len(rows)}] = {{{values}}};")
    if isinstance(config, Compute):
        lines += [
            f"constexpr bool DST_ACCUM_MODE = {int(config.fp32_accumulation)};",
            f"#define DST_SYNC_MODE DstSync::Sync{'Full' if config.full_sync else 'Half'}",
        ]
        if thread == "math" or (thread == "pack" and not (tree.root / _UP_TO_0_70).exists()):
            lines += [
                '#include "llk_defs.h"',
                f"constexpr auto MATH_FIDELITY = static_cast<ckernel::MathFidelity>({_FIDELITIES[config.fidelity]});",
                f"constexpr bool APPROX = {int(config.approximate)};",
            ]
    return "\n".join([*lines, ""])


def _cut_float32(dtypes: set[DType], config: Compute, tree: TtMetal) -> int:
    """The format that float32 takes in the source registers. Its exponent is as wide as that of the other CBs."""
    has_wide = any(dtype == "bfloat16" or DTYPES[dtype].is_block for dtype in dtypes)
    is_wide = has_wide or not ("int8" in dtypes or (tree.root / _UP_TO_0_69).exists())
    if config.fp32_accumulation and (is_wide or dtypes == {"float32"}):
        return _TF32
    return DTYPES["bfloat16"].code if is_wide else _FLOAT16


def _entries(index: int, cb: CbFormat, config: Compute, cut: int) -> dict[str, int]:
    rows, columns, face_rows = cb.shape
    down, across = rows // face_rows, columns // FACE_SIDE
    geometry = {
        "tile_size": tile_bytes(cb.dtype or "bfloat8_b", cb.tile),
        "tile_r_dim": cb.tile.height,
        "tile_c_dim": cb.tile.width,
        "tile_face_r_dim": face_rows,
        "tile_num_faces": down * across,
        "num_faces_r_dim": down,
        "num_faces_c_dim": across,
        "partial_face": int(cb.tile.height < FULL_TILE.height),
        "narrow_tile": int(cb.tile.width < FULL_TILE.width),
    }
    in_l1 = DTYPES[cb.dtype].code if cb.dtype else _NO_FORMAT
    unpacked, packed = _register_formats(index, cb.dtype, config, cut) if cb.dtype else (_NO_FORMAT, _NO_FORMAT)
    formats = {
        "unpack_src_format": in_l1,
        "unpack_dst_format": unpacked,
        "pack_src_format": packed,
        "pack_dst_format": in_l1,
    }
    return formats | {f"{side}_{name}": value for side in ("unpack", "pack") for name, value in geometry.items()}


def _register_formats(index: int, dtype: DType, config: Compute, cut: int) -> tuple[int, int]:
    """What the unpacker turns a CB's values into, and what the packer starts from."""
    own, float32, bfloat16 = (DTYPES[name].code for name in (dtype, "float32", "bfloat16"))
    held = float32 if config.fp32_accumulation else bfloat16
    if dtype == "float32":
        return own if index in config.unpack_to_dest else cut, own if config.fp32_accumulation else cut
    if DTYPES[dtype].is_block:
        return own, held if config.bfp8_pack_precise else DTYPES["bfloat8_b"].code
    if dtype == "fp8_e4m3":
        return own, cut if cut == _FLOAT16 else bfloat16
    return own, own
