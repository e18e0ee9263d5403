from dataclasses import replace

import numpy as np
import pytest

from tests import rig
from tests.devices.ttnn import beside_ttnn
from tests.devices.ttnn.programs import ORIGIN, reporting, start
from xbench.errors import CompileError, Invalid
from xbench.hardware.arrays import POISON_WORD
from xbench.hardware.program import CircularBuffer
from xbench.hardware.tensors import Core, Sharding, TensorSpec
from xbench.inputs.tree import KernelSource, snapshotted

pytestmark = pytest.mark.rig


def test_cbs_are_poisoned_before_every_launch(device):
    cores = (Core(0, 0), Core(8, 3))
    memory = start(device, rows=2)
    odd = CircularBuffer("odd", 0, 3, 48, "uint32", cores[1:])
    probed = CircularBuffer("probed", 1, 2, 1024, "uint32", cores)
    program = reporting(memory, "peek.cpp", cores, (probed.index, probed.total_bytes), (odd, probed))
    address = program.cb_spans(device.info.cb_base, device.info.arch.dram_alignment)["probed"].start
    for _ in range(2):
        device.launch(program)
        assert memory.read("report")[:, :3].tolist() == [[address, POISON_WORD, POISON_WORD]] * 2


def test_a_cb_backed_by_a_tensor_holds_its_values(device):
    shard = TensorSpec("shard", (2, 16), "uint32", memory="l1", sharding=Sharding("height", (2, 16), ORIGIN))
    memory = start(device, others=[shard])
    memory.write("shard", np.arange(100, 132).reshape(2, 16))
    backed = CircularBuffer("backed", 1, 2, 64, "uint32", ORIGIN, tensor="shard")
    device.launch(reporting(memory, "peek.cpp", args=(1, 128), cbs=[backed]))
    assert memory.read("report")[0, :3].tolist() == [memory.placements["shard"].address, 100, 131]


def test_a_cb_that_would_reach_an_l1_tensor_is_refused_before_it_is_poisoned(device):
    memory = start(device, others=[TensorSpec("kept", (1, 16), "uint32", memory="l1")])
    room = memory.placements["kept"].address - device.info.cb_base
    with pytest.raises(Invalid, match=r"L1 overflow: with CB 'large'"):
        device.launch(reporting(memory, "peek.cpp", cbs=[CircularBuffer("large", 0, 1, room + 16, "uint32", ORIGIN)]))


def test_an_edited_kernel_or_header_is_built_again(device, tmp_path):
    folder = tmp_path / "kernels"
    folder.mkdir()
    memory = start(device)

    def outcome(header, factor):
        (folder / "value.h").write_text(f"constexpr unsigned kValue = {header};\n")
        (folder / "edited.cpp").write_text(
            f'#include "report.h"\n#include "value.h"\nvoid kernel_main() {{ Report()[0] = kValue * {factor}; }}\n'
        )
        digest = snapshotted.__wrapped__(tmp_path, KernelSource("edited.cpp", ()), ()).digest
        device.launch(reporting(memory, folder / "edited.cpp", digest=digest))
        return memory.read("report")[0, 0]

    assert [outcome(3, 1), outcome(3, 2), outcome(5, 2)] == [3, 6, 10]


def test_longer_args_are_not_served_by_the_cached_program(device):
    memory = start(device)
    for length in (4, 200):
        device.launch(reporting(memory, "tally.cpp", args=(1, length, *range(1003, 1001 + length))))
        assert memory.read("report")[0, 15] == 1000 + length


def test_a_compile_error_gives_the_first_errors_and_the_device_goes_on(device, tmp_path):
    lines = "".join(f"    missing_{n}();\n" for n in range(9))
    (folder := tmp_path / "it's mine").mkdir()
    (folder / "broken.cpp").write_text(f"void kernel_main() {{\n{lines}}}\n")
    memory = start(device)
    with pytest.raises(
        CompileError, match=r"\nit's mine/broken\.cpp:2:5: error: .missing_0. was not declared"
    ) as raised:
        device.launch(reporting(memory, folder / "broken.cpp", root=tmp_path))
    assert len(str(raised.value)) < 400
    device.launch(reporting(memory, "tally.cpp", args=(1, 0)))
    assert memory.read("report")[0, 1] == 1


def test_a_file_name_that_ttnn_would_pass_to_a_shell_is_refused(device, tmp_path):
    (source := tmp_path / "two words.cpp").write_text("void kernel_main() {}\n")
    with pytest.raises(Invalid, match="cannot build a file named 'two words"):
        device.launch(reporting(start(device), source))


def test_a_program_needs_no_tensor(device, tmp_path):
    (tmp_path / "idle.cpp").write_text("void kernel_main() {}\n")
    program = reporting(start(device), tmp_path / "idle.cpp")
    device.allocate([])
    assert device.launch(replace(program, cbs=())).notes == ()


@pytest.mark.parametrize("seed", range(3))
def test_memory_is_read_and_written_by_address(device, seed):
    rng, cores = np.random.default_rng(seed), (Core(0, 0), Core(3, 2))
    in_l1 = TensorSpec("in_l1", (2, 320), "uint32", memory="l1", sharding=Sharding("height", (1, 320), cores))
    in_dram = TensorSpec("in_dram", (device.info.dram_banks, 320), "uint32")
    memory = device.allocate([in_l1, in_dram])
    for spec, places, step in ((in_l1, cores, 1 if seed else 16), (in_dram, None, 16)):
        memory.write(spec.name, values := rng.integers(2**32, size=spec.shape, dtype=np.uint32))
        first = step * int(rng.integers(2))
        part = values[:, first : first + int(rng.integers(1, 300))]
        address = memory.placements[spec.name].address + 4 * first
        assert np.array_equal(device.call(beside_ttnn.swap_raw, places, address, ~part), part)
        part ^= 0xFFFFFFFF
        assert np.array_equal(memory.read(spec.name), values)


def test_what_an_old_ttnn_lacks_is_refused_by_name():
    device = rig.shared_device(version=rig.OLDEST)
    with pytest.raises(Invalid, match="this ttnn has no opt_level"):
        device.launch(reporting(start(device), "tally.cpp", args=(1, 0), opt_level="Os"))
