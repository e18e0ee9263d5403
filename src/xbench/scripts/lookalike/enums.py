"""ttnn's enumerations, with its names and numbers."""

import enum


class _Enum(enum.Enum):
    def __repr__(self) -> str:
        return str(self)


class DataType(_Enum):
    BFLOAT16, FLOAT32, UINT32, BFLOAT8_B, BFLOAT4_B, UINT8, UINT16, INT32, FP8_E4M3, INT8, INVALID = range(11)


class Layout(_Enum):
    ROW_MAJOR, TILE, INVALID = range(3)


class BufferType(_Enum):
    DRAM, L1, L1_SMALL, TRACE = 0, 1, 3, 4


class TensorMemoryLayout(_Enum):
    INTERLEAVED, HEIGHT_SHARDED, WIDTH_SHARDED, BLOCK_SHARDED, ND_SHARDED = 0, 2, 3, 4, 5


class ShardOrientation(_Enum):
    ROW_MAJOR, COL_MAJOR = range(2)


class ShardStrategy(enum.Enum):
    HEIGHT, WIDTH, BLOCK = 1, 2, 3


class StorageType(_Enum):
    HOST, DEVICE = range(2)


class MathFidelity(_Enum):
    LoFi, HiFi2, HiFi3, HiFi4 = 0, 2, 3, 4


class UnpackToDestMode(_Enum):
    UnpackToDestFp32, Default = range(2)


class NOC(_Enum):
    RISCV_0_default, RISCV_1_default = range(2)
    NOC_0, NOC_1 = range(2)


class NOC_MODE(_Enum):
    DM_DEDICATED_NOC, DM_DYNAMIC_NOC = range(2)


class DataMovementProcessor(_Enum):
    RISCV_0, RISCV_1 = range(2)


class KernelBuildOptLevel(_Enum):
    O1, O2, O3, O0, Os, Ofast, Oz = range(7)


class CoreType(_Enum):
    DRAM, TENSIX, ETH, WORKER = 1, 5, 11, 12


class Arch(_Enum):
    WORMHOLE_B0, BLACKHOLE, QUASAR = 2, 3, 4


class DispatchCoreType(_Enum):
    WORKER, ETH = range(2)


class DispatchCoreAxis(_Enum):
    ROW, COL = range(2)


class ClusterType(_Enum):
    INVALID, N150, N300, T3K, GALAXY, TG, P100, P150, P150_X2, P150_X4 = range(10)
    P150_X8, P300, BLACKHOLE_GALAXY, P300_X2 = 13, 14, 16, 17


# Files of tests name these as they load, beside tests that need one chip only.
class FabricConfig(_Enum):
    DISABLED, FABRIC_1D_NEIGHBOR_EXCHANGE, FABRIC_1D, FABRIC_1D_RING, FABRIC_2D = range(5)
    FABRIC_2D_TORUS_X, FABRIC_2D_TORUS_Y, FABRIC_2D_TORUS_XY = range(5, 8)


class FabricTensixConfig(_Enum):
    DISABLED, MUX = range(2)


class Topology(_Enum):
    Linear, Ring, Mesh, Torus = range(1, 5)
