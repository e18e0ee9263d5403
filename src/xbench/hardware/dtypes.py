"""The element types of tensors and CBs, and the tiles that they are stored in."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from xbench.errors import Invalid

DType = Literal[
    "uint8", "int8", "uint16", "uint32", "int32", "bfloat16", "float32", "fp8_e4m3", "bfloat8_b", "bfloat4_b"
]


class Format(NamedTuple):
    bits: int  # of one value
    host: str  # the numpy or ml_dtypes type that holds the values on the host
    code: int  # the kernel API's DataFormat
    is_block: bool = False  # each BLOCK_VALUES values share an exponent, and a value is a sign and a mantissa


# By ttnn's names.
DTYPES: dict[DType, Format] = {
    "uint8": Format(8, "uint8", 30),
    "int8": Format(8, "int8", 14),
    "uint16": Format(16, "uint16", 9),
    "uint32": Format(32, "uint32", 24),
    "int32": Format(32, "int32", 8),
    "bfloat16": Format(16, "bfloat16", 5),
    "float32": Format(32, "float32", 0),
    "fp8_e4m3": Format(8, "float8_e4m3fn", 26),
    "bfloat8_b": Format(8, "float32", 6, is_block=True),
    "bfloat4_b": Format(4, "float32", 7, is_block=True),
}
BLOCK_VALUES = 16
TILE_SIDE = 32
FACE_SIDE = 16
TILE_HEIGHTS, TILE_WIDTHS = (1, 2, 4, 8, 16, 32), (16, 32)
_EXPONENT_ALIGNMENT = 16


@dataclass(frozen=True)
class Tile:
    """It is stored face by face, each face row by row. If it is transposed, both go column by column."""

    height: int = TILE_SIDE
    width: int = TILE_SIDE
    transpose: bool = False

    def __post_init__(self) -> None:
        if self.height not in TILE_HEIGHTS or self.width not in TILE_WIDTHS:
            raise Invalid(f"there is no {self} tile: its height is one of {TILE_HEIGHTS}, and its width 16 or 32")
        if self.transpose and self.height < FACE_SIDE:
            raise Invalid(f"a {self} tile cannot be transposed: its faces are not square")

    def __str__(self) -> str:
        return f"{self.height}x{self.width}"

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def face(self) -> tuple[int, int]:
        return min(self.height, FACE_SIDE), FACE_SIDE

    @property
    def faces(self) -> tuple[int, int]:
        """The rows in a face, and how many faces it has."""
        rows, columns = self.face
        return rows, self.values // (rows * columns)

    @property
    def values(self) -> int:
        return self.height * self.width

    @property
    def exponent_bytes(self) -> int:
        """What a block format keeps ahead of the values."""
        return max(self.values // BLOCK_VALUES, _EXPONENT_ALIGNMENT)


FULL_TILE = Tile()


def tile_bytes(dtype: DType, tile: Tile = FULL_TILE) -> int:
    form = DTYPES[dtype]
    return tile.values * form.bits // 8 + (tile.exponent_bytes if form.is_block else 0)
