import pickle
import re

import pytest
import yaml

from tests import rig
from xbench.errors import NoDevice
from xbench.hardware.arch import ARCHS, BLACKHOLE, WORMHOLE, arch_named


@pytest.mark.parametrize("arch", ARCHS.values(), ids=ARCHS)
def test_a_worker_gets_the_same_object(arch):
    assert pickle.loads(pickle.dumps(arch)) is arch


def test_an_unknown_architecture_is_refused_by_name():
    with pytest.raises(NoDevice, match="is quasar, and xbench knows only blackhole and wormhole_b0"):
        arch_named("quasar")


def routers(names):
    return [tuple(map(int, re.findall(r"\d+", name))) for name in names]


@pytest.mark.rig
@pytest.mark.parametrize(("arch", "name"), [(BLACKHOLE, "blackhole_140"), (WORMHOLE, "wormhole_b0_80")], ids=ARCHS)
def test_the_layout_is_the_one_in_ttnn_s_descriptor(arch, name):
    (path,) = rig.PYTHON.parents[1].glob(f"lib/*/site-packages/ttnn/tt_metal/soc_descriptors/{name}_arch.yaml")
    chip = yaml.safe_load(path.read_text())
    channels, views = [routers(channel) for channel in chip["dram"]], chip["dram_views"]
    assert (arch.width, arch.height) == (chip["grid"]["x_size"], chip["grid"]["y_size"])
    assert {(x, y) for x in arch.tensix_columns for y in arch.tensix_rows} == set(routers(chip["functional_workers"]))
    assert arch.dram_routers == {router for channel in channels for router in channel}
    assert arch.bank_routers == tuple(tuple(channels[v["channel"]][n] for n in v["worker_endpoint"]) for v in views)
    assert arch.bank_offsets == tuple(view["address_offset"] for view in views)
    assert (arch.l1_bytes, arch.dram_end) == (chip["worker_l1_size"], chip["dram_view_size"])
