"""Under `xbench script` with real ttnn: launches empty compute kernels, and keeps the descriptors that ttnn writes."""

import ctypes
import json
import sys
from pathlib import Path

import numpy as np
import ttnn

getenv = ctypes.CDLL(None).getenv
getenv.restype = ctypes.c_char_p
CORE = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])


def buffer(index, dtype, height):
    form = ttnn.CBFormatDescriptor(
        buffer_index=index, data_format=getattr(ttnn, dtype), page_size=4096, tile=ttnn.TileDescriptor(height, 32)
    )
    return ttnn.CBDescriptor(total_size=4096, core_ranges=CORE, format_descriptors=[form])


def descriptors(tensor, cbs, settings):
    config = ttnn.ComputeConfigDescriptor()
    config.fp32_dest_acc_en = settings.get("fp32_accumulation", False)
    config.bfp8_pack_precise = settings.get("bfp8_pack_precise", False)
    if chosen := settings.get("unpack_to_dest"):
        modes = ttnn.UnpackToDestMode
        config.unpack_to_dest_mode = [modes.UnpackToDestFp32 if n in chosen else modes.Default for n in range(64)]
    kernel = ttnn.KernelDescriptor(
        kernel_source="void kernel_main() {}",
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=CORE,
        config=config,
    )
    cache = Path(getenv(b"TT_METAL_CACHE").decode())
    before = set(cache.rglob("chlkc_descriptors.h"))
    buffers = [buffer(index, *cb) for index, cb in enumerate(cbs)]
    ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor(kernels=[kernel], cbs=buffers))
    (file,) = set(cache.rglob("chlkc_descriptors.h")) - before
    return file.read_text()


device = ttnn.open_device(device_id=0)
operand = ttnn.Tensor(np.zeros((1, 32), np.uint32), ttnn.uint32, device)
Path("descriptors.json").write_text(json.dumps([descriptors(operand, *case) for case in json.loads(sys.argv[1])]))
ttnn.close_device(device)
