"""Each field of a Program that ttnn's descriptors have, as a kernel sees it on real ttnn and on the emulator."""

from dataclasses import replace

import pytest

from tests.devices.ttnn import beside_ttnn
from tests.devices.ttnn.programs import KERNELS, ORIGIN
from xbench.devices.own_kernels import own_kernel
from xbench.hardware.dtypes import DTYPES, Tile
from xbench.hardware.program import READER, CircularBuffer, Compute, Program
from xbench.hardware.tensors import Sharding, TensorSpec

pytestmark = pytest.mark.rig

TOLD = TensorSpec("told", (1, 64), "uint32", memory="l1", sharding=Sharding("height", (1, 64), ORIGIN))
FLOAT32, TF32, BFLOAT16, BFLOAT8 = DTYPES["float32"].code, 4, DTYPES["bfloat16"].code, DTYPES["bfloat8_b"].code


@pytest.fixture(params=["ttnn", "emulator"])
def told(request, ttnn_device):
    """Gives the values of C++ expressions in a kernel."""
    device = ttnn_device if request.param == "ttnn" else request.getfixturevalue("emulator")

    def values(words, config=READER, cbs=(), packer=False, **fields):
        memory = device.allocate([TOLD])
        defines = {"WORDS": ",".join(words), "PACKER": f"{packer:d}"}
        address = (memory.placements["told"].address,)
        kernel = own_kernel(KERNELS / "tell.cpp", config, ORIGIN, defines=defines, common_args=address, **fields)
        device.launch(Program((kernel,), tuple(cbs)))
        return memory.read("told")[0, : len(words)].tolist()

    return values


def cb(index, page_bytes, dtype, pages=1, **fields):
    return CircularBuffer(f"cb{index}", index, pages, page_bytes, dtype, ORIGIN, **fields)


def test_the_optimisation_level_and_the_noc_mode(told):
    words = ["kForSize", "NOC_MODE"]
    assert told(words) == [0, 0]
    assert told(words, replace(READER, noc_mode="dynamic"), opt_level="Os") == [1, 1]


def test_shared_indices_offsets_tiles_and_formats_of_cbs(told):
    cbs = [
        cb(0, 4096, "float32"),
        cb(1, 2048, "bfloat16", pages=2, shares="cb0"),
        cb(2, 1024, "bfloat16", tile=Tile(16, 32)),
        cb(3, 576, "bfloat4_b"),
        cb(4, 64, "uint32", tensor="told", offset=128),
    ]
    expected = {
        "get_write_ptr(1)-get_write_ptr(0)": 0,
        "get_write_ptr(2)-get_write_ptr(0)": 4096,
        "get_write_ptr(4)-get_common_arg_val<uint32_t>(0)": 128,
        "get_dataformat(1)": BFLOAT16,
        "get_dataformat(3)": DTYPES["bfloat4_b"].code,
        "get_tile_hw(2)": 512,
        **{f"get_tile_size({each.index})": each.page_bytes for each in cbs[:4]},
    }
    assert dict(zip(expected, told(list(expected), cbs=cbs), strict=True)) == expected


def test_unpack_to_dest_and_face_geometry(told):
    cbs = [cb(0, 4096, "float32"), cb(1, 4096, "float32"), cb(2, 2048, "bfloat16", face_geometry=(4, 2))]
    words = ["unpack_dst_format[0]", "unpack_dst_format[1]", "unpack_tile_face_r_dim[2]", "unpack_tile_num_faces[2]"]
    assert told(words, Compute(fp32_accumulation=True, unpack_to_dest=(1,)), cbs) == [TF32, FLOAT32, 4, 2]


def test_precise_packing_of_bfloat8(told):
    cbs = [cb(16, 1088, "bfloat8_b")]
    sources = [told(["pack_src_format[16]"], Compute(bfp8_pack_precise=on), cbs, packer=True) for on in (False, True)]
    assert sources == [[BFLOAT8], [BFLOAT16]]


def test_the_vector_extension_of_trisc2_reaches_the_descriptor(ttnn_device):
    """The rig's compiler cannot build for it."""
    for on in (False, True):
        kernel = own_kernel(KERNELS / "tell.cpp", Compute(enable_trisc2_rvv=on), ORIGIN)
        assert ttnn_device.call(beside_ttnn.config_field, Program((kernel,)), "enable_trisc2_rvv") == on
