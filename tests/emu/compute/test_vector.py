"""The vector unit against numpy. The rig cannot build its code, so numpy is the only reference."""

import numpy as np
import pytest

from tests.emu.compute.cases import SETTINGS, Bench
from tests.emu.compute.vector_cases import HEADERS, VECTOR_CASES

BFLOAT16, WIDE = SETTINGS[:2]


@pytest.mark.parametrize(("setting", "rtol", "atol"), [(WIDE, 2e-6, 2e-7), (BFLOAT16, 0.02, 0.008)], ids=["32", "16"])
@pytest.mark.parametrize("name", VECTOR_CASES)
def test_function(emu, tmp_path, name, setting, rtol, atol):
    bench = Bench(emu, tmp_path, setting, VECTOR_CASES, HEADERS)
    np.testing.assert_allclose(bench.run(name), bench.expect(name).astype(float), rtol, atol, equal_nan=False)
