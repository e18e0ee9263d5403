"""chlkc_descriptors.h, in which tt-metal gives each kernel its CBs' formats and tile shapes, and its config."""

from typing import NamedTuple

from xbench.hardware.dtypes import DTYPES, FACE_SIDE, FULL_TILE, DType, Tile, tile_bytes
from xbench.hardware.program import CircularBuffer, Compute, DataMovement

# Values of the kernel API's DataFormat that no tensor has.
_TF32, _NO_FORMAT = 4, 255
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
        if self.face_geometry is None:
            return *self.tile.shape, self.tile.face[0]
        face_rows, faces = self.face_geometry
        across = min(faces, self.tile.width // FACE_SIDE)
        return face_rows * (faces // across), FACE_SIDE * across, face_rows


def descriptors(formats: list[CbFormat], config: DataMovement | Compute, thread: str) -> str:
    """What one processor sees of the file, so that it is not rebuilt for another's sake. `formats` is by index."""
    rows = [_entries(index, each, config) for index, each in enumerate(formats)]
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
        if thread != "unpack":
            lines += [
                '#include "llk_defs.h"',
                f"constexpr auto MATH_FIDELITY = static_cast<ckernel::MathFidelity>({_FIDELITIES[config.fidelity]});",
                f"constexpr bool APPROX = {int(config.approximate)};",
            ]
    return "\n".join([*lines, ""])


def _entries(index: int, cb: CbFormat, config: DataMovement | Compute) -> dict[str, int]:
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
    compute = config if isinstance(config, Compute) else Compute()
    unpacked, packed = _register_formats(index, cb.dtype, compute) if cb.dtype else (_NO_FORMAT, _NO_FORMAT)
    formats = {
        "unpack_src_format": in_l1,
        "unpack_dst_format": unpacked,
        "pack_src_format": packed,
        "pack_dst_format": in_l1,
    }
    return formats | {f"{side}_{name}": value for side in ("unpack", "pack") for name, value in geometry.items()}


def _register_formats(index: int, dtype: DType, config: Compute) -> tuple[int, int]:
    """What the unpacker turns a CB's values into, and what the packer starts from."""
    own, float32, bfloat16 = (DTYPES[name].code for name in (dtype, "float32", "bfloat16"))
    held = float32 if config.fp32_accumulation else bfloat16
    if dtype == "float32":
        return own if index in config.unpack_to_dest else _TF32 if config.fp32_accumulation else bfloat16, held
    if DTYPES[dtype].is_block:
        return own, held if config.bfp8_pack_precise else DTYPES["bfloat8_b"].code
    return own, bfloat16 if dtype == "fp8_e4m3" else own
