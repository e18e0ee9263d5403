"""Convolutions, pools and resampling, on images of shape (batch, height, width, channels)."""

import numpy as np
import ttnn
from host import *


def bordered(x, width, value=0):
    return np.pad(x, ((0, 0), (width, width), (width, width), (0, 0)), constant_values=value)


def convolved(x, w, stride=1, padding=0, dilation=1, groups=1):
    seen = windows(bordered(x, padding), (w.shape[-1] - 1) * dilation + 1)
    seen = seen[:, ::stride, ::stride, :, ::dilation, ::dilation]
    parts = zip(np.split(seen, groups, 3), np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("nhwcij,ocij->nhwo", *part, optimize=True) for part in parts], -1)


def image_sizes(x, out):
    names = "batch_size", "input_height", "input_width", "in_channels"
    return dict(zip(names, x.shape, strict=True), out_channels=out)


def conv2d(shape, out, way, size=3, stride=1, dilation=1, groups=1, layout=ROWS, then=same, call=None, **config):
    def case(h):
        x, w, b = h.random(*shape), h.random(out, shape[3] // groups, size, size, scale=0.1), h.random(1, 1, 1, out)
        window = {"kernel_size": size, "stride": stride, "padding": size // 2, "dilation": dilation}
        y = ttnn.conv2d(
            input_tensor=h.put(x, layout),
            weight_tensor=ttnn.Tensor(w, BF16),
            bias_tensor=ttnn.Tensor(b, BF16),
            device=h.device,
            groups=groups,
            conv_config=ttnn.Conv2dConfig(shard_layout=way, **config),
            **{name: (value, value) for name, value in window.items()},
            **image_sizes(x, out),
            **(call or {}),
        )
        return y, then(convolved(x, w, stride, size // 2, dilation, groups) + b)

    return case, ROUGH


def conv1d(groups):
    def case(h):
        x, w = h.random(1, 64, 32), h.random(32, 32 // groups, 3, scale=0.2)
        sizes = {"in_channels": 32, "out_channels": 32, "batch_size": 1, "input_length": 64, "kernel_size": 3}
        y = ttnn.conv1d(
            input_tensor=h.rows(x), weight_tensor=ttnn.Tensor(w, BF16), device=h.device, groups=groups, **sizes
        )
        seen = np.lib.stride_tricks.sliding_window_view(x, 3, axis=1)
        return y, np.einsum("nlci,oci->nlo", seen, w) if groups == 1 else (seen * w[:, 0]).sum(-1)

    return case, ROUGH


def transposed(way, channels):
    def case(h):
        x, w = h.random(1, 8, 8, channels), h.random(channels, 64, 2, 2, scale=0.1)
        y = ttnn.conv_transpose2d(
            input_tensor=h.rows(x),
            weight_tensor=ttnn.Tensor(w, BF16),
            device=h.device,
            kernel_size=(2, 2),
            stride=(2, 2),
            conv_config=ttnn.Conv2dConfig(shard_layout=way),
            **image_sizes(x, 64),
        )
        return y, np.einsum("nhwc,coij->nhiwjo", x, w)

    return case, ROUGH


def conv3d(h):
    x, w = h.random(1, 4, 6, 6, 32), h.random(32, 32, 3, 3, 3, scale=0.1)
    weights = h.put(w.transpose(2, 3, 4, 1, 0).reshape(-1, 32))
    config = ttnn.Conv3dConfig(compute_with_storage_grid_size=(2, 2))
    y = ttnn.experimental.conv3d(
        input_tensor=h.rows(x),
        weight_tensor=weights,
        config=config,
        dtype=BF16,
        output_channels=32,
        kernel_size=[3] * 3,
    )
    seen = np.lib.stride_tricks.sliding_window_view(x, (3, 3, 3), axis=(1, 2, 3))
    return y, np.einsum("ndhwcijk,ocijk->ndhwo", seen, w)


def pool(kind, shape, size=3, stride=2, layout=ROWS, **options):
    def case(h):
        x, padding = h.random(*shape), (size - 1) // 2
        given = h.put(x.reshape(1, 1, -1, shape[3]), layout), *shape, [size] * 2, [stride] * 2, [padding] * 2
        seen = windows(bordered(x, padding, -np.inf if kind == "max" else 0), size)[:, ::stride, ::stride]
        y = ttnn.max_pool2d(*given, [1, 1], **options) if kind == "max" else ttnn.avg_pool2d(*given, **options)
        return y[0] if options.get("return_indices") else y, getattr(seen, kind)((-2, -1))

    return case, ROUGH


def doubled(x):
    return x.repeat(2, 1).repeat(2, 2)


def grid_sample(memory):
    def case(h):
        x, at = h.random(1, 9, 9, 32), h.rng.integers(-2, 11, size=(1, 4, 8, 2))
        y = ttnn.grid_sample(h.rows(x), ttnn.to_memory_config(h.rows(at / 4 - 1), memory), align_corners=True)
        return y, bordered(x, 2)[0, at[..., 1] + 2, at[..., 0] + 2]

    return case, CLOSE


def folded(x):
    n, height, width, channels = x.shape
    return x.reshape(n, height // 2, 2, width // 2, 2, channels).swapaxes(2, 3)


SMALL, DEEP = (1, 12, 12, 32), (1, 8, 8, 128)
IMAGE, TALL_IMAGE = rows(1, 8, 8, 32), rows(1, 8, 8, 32, memory=sharded(HEIGHT, (16, 32), 4))
SLICES = ttnn.Conv2dSliceConfig(slice_type=ttnn.Conv2dDRAMSliceHeight, num_slices=2)
CASES = {
    "conv2d_height": conv2d(SMALL, 64, HEIGHT, then=relu, activation=ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)),
    "conv2d_height_rgb": conv2d((1, 20, 20, 3), 32, HEIGHT, 7, 2, output_layout=ROWS),
    "conv2d_height_dilated": conv2d(
        SMALL, 32, HEIGHT, dilation=2, layout=TILE, weights_dtype=BF8, enable_act_double_buffer=True
    ),
    "conv2d_height_reuse": conv2d(
        (1, 128, 32, 16), 32, HEIGHT, enable_activation_reuse=True, force_split_reader=True, act_block_h_override=128
    ),
    "conv2d_block": conv2d(DEEP, 128, BLOCK),
    "conv2d_block_transposed": conv2d(
        (1, 12, 12, 64),
        96,
        BLOCK,
        transpose_shards=True,
        enable_weights_double_buffer=True,
        call={"compute_config": computing(packer_l1_acc=True, fp32_dest_acc_en=True)},
    ),
    "conv2d_block_split": conv2d(
        (1, 16, 16, 64), 64, BLOCK, force_split_reader=True, core_grid=cores(2, 2), override_sharding_config=True
    ),
    "conv2d_width": conv2d(DEEP, 128, WIDTH),
    "conv2d_pointwise": conv2d(DEEP, 64, None, 1),
    "conv2d_depthwise": conv2d(SMALL, 32, HEIGHT, stride=2, groups=32, config_tensors_in_dram=True),
    "conv2d_sliced": conv2d((1, 16, 16, 32), 32, HEIGHT, call={"slice_config": SLICES}),
    "conv1d": conv1d(1),
    "conv1d_depthwise": conv1d(32),
    "conv_transpose2d_height": transposed(HEIGHT, 32),
    "conv_transpose2d_block": transposed(BLOCK, 64),
    "conv_transpose2d_width": transposed(WIDTH, 64),
    "conv3d": (conv3d, ROUGH),
    "max_pool2d_block": pool("max", DEEP, applied_shard_scheme=BLOCK, layout=TILE),
    "max_pool2d_width": pool("max", DEEP, 2, applied_shard_scheme=WIDTH, output_layout=TILE),
    "max_pool2d_large": pool("max", (1, 10, 10, 24), 9, 1),
    "max_pool2d_indices": pool("max", (1, 8, 8, 32), return_indices=True),
    "avg_pool2d": pool("mean", SMALL),
    "avg_pool2d_large": pool("mean", (1, 8, 8, 320), 7, applied_shard_scheme=HEIGHT),
    "adaptive_avg_pool2d": op(
        lambda x: ttnn.adaptive_avg_pool2d(x, 1, 8, 8, 32, [4, 4]), lambda x: folded(x).mean((3, 4)), IMAGE
    ),
    "upsample_sharded": exact(ttnn.upsample, doubled, TALL_IMAGE, scale_factor=2),
    "upsample_tiles": exact(ttnn.upsample, doubled, tiles(1, 2, 32, 32), scale_factor=2),
    "upsample_fraction": exact(
        ttnn.upsample, lambda x: x.repeat(3, 1).repeat(3, 2)[:, ::2, ::2], IMAGE, scale_factor=1.5
    ),
    "grid_sample": grid_sample(DRAM),
    "grid_sample_sharded": grid_sample(sharded(HEIGHT, (8, 8), 4)),  # its reader needs rows of 16 bytes
    "rotate": exact(ttnn.rotate, lambda x: x[:, ::-1, ::-1], IMAGE, angle=180.0),
    "rotate_bilinear": op(ttnn.rotate, lambda x: x[:, ::-1, ::-1], IMAGE, angle=180.0, interpolation_mode="bilinear"),
    "fold": exact(lambda x: ttnn.fold(x, 2, 2), folded, IMAGE),
    "fold_tiles": exact(lambda x: ttnn.fold(x, 2, 2), folded, tiles(1, 4, 32, 32)),
    "fold_sharded": exact(lambda x: ttnn.fold(x, 2, 2), folded, TALL_IMAGE),
    "convert_to_chw": exact(
        ttnn.experimental.convert_to_chw,
        lambda x: x.swapaxes(2, 3),
        tiles(1, 1, 128, 4, memory=sharded(HEIGHT, (64, 32), 2)),
    ),
    "convert_to_hwc": exact(
        ttnn.experimental.convert_to_hwc,
        lambda x: x.swapaxes(2, 3),
        rows(1, 1, 8, 128, memory=sharded(WIDTH, (8, 64), 2)),
        memory_config=sharded(HEIGHT, (64, 8), 2),
    ),
}
