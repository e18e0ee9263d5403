"""The references are numpy, since a card's machine may lack torch. These tests hold them to torch's results."""

import numpy as np
import pytest

from tests.kernels.shipped import shipped_host

torch = pytest.importorskip("torch")


def batch(image):
    return torch.from_numpy(image).permute(2, 0, 1)[None]


def image_of(batched):
    return batched[0].permute(1, 2, 0).numpy()


@pytest.mark.parametrize("shape", [(1, 1, 2), (1, 5, 3), (7, 33, 4)])
def test_bres_is_torchs_interpolate(shape):
    image = np.random.default_rng(0).standard_normal(shape).astype(np.float32)
    expected = torch.nn.functional.interpolate(batch(image), scale_factor=2, mode="bilinear")
    np.testing.assert_allclose(shipped_host("bres").resize(image), image_of(expected), atol=1e-6)


@pytest.mark.parametrize("height", [1, 5])
def test_segtail_is_torchs_conv2d(height):
    host = shipped_host("segtail")
    rng = np.random.default_rng(0)
    layers = host.random_layers(rng)
    image = rng.standard_normal((height, 32, 128)).astype(np.float32)

    def conv2d(values, layer):
        weights = torch.from_numpy(layer.weights).permute(3, 2, 0, 1)
        return torch.nn.functional.conv2d(values, weights, torch.from_numpy(layer.bias), padding=1)

    hidden = host.first_layer(image, layers)
    np.testing.assert_allclose(hidden, image_of(conv2d(batch(image), layers[0]).relu()), atol=2e-5)
    expected = conv2d(batch(hidden).bfloat16().float(), layers[1])
    np.testing.assert_allclose(host.second_layer(hidden, layers), image_of(expected), atol=2e-5)
