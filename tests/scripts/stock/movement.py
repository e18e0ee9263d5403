"""Ops that move values and change none."""

import itertools

import numpy as np
import ttnn
from host import *

new = ttnn.experimental


def moved(x, memory, ours=ttnn.to_memory_config):
    return exact(lambda x: ours(x, memory), same, x)


def permute(x, *order):
    return exact(lambda x: ttnn.permute(x, order), lambda x: x.transpose(order), x)


def transpose(x, a, b, **options):
    return exact(lambda x: ttnn.transpose(x, a, b, **options), lambda x: x.swapaxes(a, b), x)


def concat(dim, *inputs, **options):
    return exact(lambda *x: ttnn.concat(list(x), dim, **options), lambda *x: np.concatenate(x, dim), *inputs)


def part(x, where):
    return exact(lambda x: x[where], lambda x: x[where], x)


def pad(x, *widths, **options):
    return exact(lambda x: ttnn.pad(x, widths, 2, **options), lambda x: np.pad(x, widths, constant_values=2), x)


def reshape(x, *shape):
    return exact(lambda x: ttnn.reshape(x, shape), same, x)


def repeat(x, *times):
    return exact(lambda x: ttnn.repeat(x, times), lambda x: np.tile(x, times), x)


def gather(x, count):
    index = Input((*x.shape[:-1], count), x.layout, U32, values=lambda i: i % x.shape[-1])
    return exact(lambda x, i: ttnn.gather(x, -1, i), lambda x, i: np.take_along_axis(x, i, -1), x, index)


def scatter(ours, x, adds):
    def theirs(x, index, source):
        x = x.copy()
        np.put_along_axis(x, index, source + adds * np.take_along_axis(x, index, -1), -1)
        return x

    index = Input((x.shape[0], 10), x.layout, I32, values=np.arange(10) * 3)
    return op(lambda x, *rest: ours(x, -1, *rest), theirs, x, index, x._replace(shape=index.shape), most=CLOSE)


def embedding(ids, **options):
    return exact(ttnn.embedding, lambda ids, table: table[ids], ids, rows(100, 64), **options)


def embedding_backward(ids, table, gradient):
    total = np.zeros_like(table)
    np.add.at(total, ids.ravel(), gradient.reshape(ids.size, -1))
    return total


def in_two_parts(x, out):
    for index in range(2):
        half = ttnn.interleaved_to_sharded_partial(
            x, (2, 1), [32, 128], 2, index, HEIGHT, ttnn.ShardOrientation.ROW_MAJOR
        )
        ttnn.sharded_to_interleaved_partial(half, out, 2, index)
    return out


def slice_write(x, out):
    new.slice_write(x, out, [0, 0, 8, 0], [1, 1, 24, 64], [1, 1, 1, 1])
    return out


def after_a_gap(memory):
    def case(h):
        x = h.random(1, 1, 128, 128)
        gap, tensor = h.put(x[:, :, :32], memory=L1), h.put(x, memory=memory)
        ttnn.deallocate(gap)
        return ttnn.move(tensor), x

    return case, EXACT


T, R = tiles(1, 1, 128, 128), rows(1, 1, 128, 128)
ODD_T, ODD_R, CUBE = tiles(2, 3, 40, 50), rows(2, 3, 21, 50), tiles(2, 3, 32, 64)
TALL_T, TALL_R = T._replace(memory=TALL), R._replace(memory=TALL)
IN_DRAM = sharded(WIDTH, (128, 32), 4, kind="DRAM")
ND = ttnn.MemoryConfig(ttnn.BufferType.L1, ttnn.NdShardSpec(ttnn.Shape([1, 1, 32, 64]), cores(3, 1)))
CASES = {
    **{
        f"reshard_{name}_{a}_{b}": moved(x._replace(memory=SHARDINGS[a]), SHARDINGS[b], ttnn.reshard)
        for (name, x), (a, b) in itertools.product(
            {"tiles": T, "rows": R}.items(), [("height", "width"), ("block", "height")]
        )
    },
    "reshard_taller": moved(TALL_T, sharded(HEIGHT, (64, 128), 2), ttnn.reshard),
    "reshard_wider": moved(R._replace(memory=FLAT), sharded(WIDTH, (128, 64), 2), ttnn.reshard),
    "reshard_from_dram": moved(T._replace(memory=IN_DRAM), TALL, ttnn.reshard),
    "reshard_nd": moved(TALL_T, ND, ttnn.reshard),
    "shard_rows": moved(R, SQUARE),
    "shard_narrow_rows": moved(rows(1, 1, 100, 24), sharded(HEIGHT, (32, 24), 4)),
    "shard_uneven": moved(tiles(1, 1, 96, 160), sharded(BLOCK, (64, 64), 3, 2)),
    "shard_to_dram": moved(T, IN_DRAM),
    "shard_nd": moved(T, ND),
    "shard_and_cast": op(lambda x: ttnn.interleaved_to_sharded(x, FLAT, BF8), same, T),
    "unshard": moved(T._replace(memory=SQUARE), DRAM),
    "unshard_rows": moved(R._replace(memory=FLAT), L1),
    "shard_in_parts": exact(in_two_parts, lambda x, _: x, T, T),
    "to_l1": moved(ODD_R, L1),
    "copy_and_cast": exact(ttnn.copy, lambda x, _: x, CUBE, CUBE._replace(dtype=F32)),
    "clone_rows": exact(ttnn.clone, same, ODD_R),
    "clone_and_cast": exact(ttnn.clone, same, CUBE, dtype=F32),
    "clone_sharded": exact(ttnn.clone, same, TALL_T),
    "move": after_a_gap(L1),
    "move_sharded": after_a_gap(TALL),
    "typecast_bfloat8": op(ttnn.typecast, same, TALL_T, dtype=BF8),
    "typecast_rows": exact(ttnn.typecast, same, rows(20, 50, dtype=I32), dtype=F32),
    "tilize_ragged": exact(ttnn.to_layout, same, ODD_R, layout=TILE),
    "tilize_wide": exact(ttnn.tilize, same, rows(32, 4096)),
    "tilize_wide_ragged": exact(ttnn.to_layout, same, rows(20, 4000), layout=TILE),
    "tilize_float32": exact(ttnn.tilize, same, rows(64, 96, dtype=F32)),
    "tilize_uint32": exact(ttnn.to_layout, same, rows(40, 50, dtype=U32), layout=TILE),
    "tilize_one_core": exact(ttnn.tilize, same, R, use_multicore=False),
    "tilize_ragged_one_core": exact(ttnn.tilize_with_zero_padding, same, ODD_R, use_multicore=False),
    "tilize_sharded": exact(ttnn.tilize, same, TALL_R),
    "tilize_sharded_ragged": exact(
        ttnn.tilize_with_zero_padding, same, rows(1, 1, 20, 128, memory=sharded(WIDTH, (20, 32), 4))
    ),
    "untilize_ragged": exact(ttnn.to_layout, same, ODD_T, layout=ROWS),
    "untilize_wide": exact(ttnn.untilize, same, tiles(32, 4096)),
    "untilize_wide_ragged": exact(ttnn.to_layout, same, tiles(20, 4000), layout=ROWS),
    "untilize_float32": exact(ttnn.untilize, same, tiles(64, 320, dtype=F32)),
    "untilize_uint16": exact(ttnn.untilize, same, tiles(64, 64, dtype=U16), use_multicore=False),
    "untilize_bfloat8": op(ttnn.untilize, same, T._replace(dtype=BF8)),
    "untilize_sharded": exact(ttnn.untilize, same, TALL_T),
    "untilize_block_sharded": exact(ttnn.untilize, same, T._replace(memory=SQUARE), memory_config=DRAM),
    "untilize_nd": exact(ttnn.untilize, same, T._replace(memory=ND), memory_config=DRAM),
    "untilize_sharded_part": exact(
        lambda x: ttnn.untilize_with_unpadding(x, [0, 0, 99, 127], memory_config=DRAM), lambda x: x[:, :, :100], TALL_T
    ),
    "transpose_hc": transpose(ODD_T, 1, 2),
    "transpose_hc_rows": transpose(ODD_R, 1, 2),
    "transpose_hc_sharded": transpose(rows(1, 4, 32, 128, memory=TALL), 1, 2),
    "transpose_wh_rows": transpose(ODD_R, 2, 3),
    "transpose_wh_sharded": transpose(tiles(1, 4, 32, 128, memory=TALL), 2, 3),
    "transpose_wh_sharded_rows": transpose(rows(1, 4, 32, 128, memory=TALL), 2, 3),
    "transpose_int32": transpose(CUBE._replace(dtype=I32), 2, 3),
    "transpose_cn_rows": transpose(ODD_R, 0, 1),
    "permute_last": permute(ODD_T, 0, 3, 1, 2),
    "permute_reversed": permute(ODD_T._replace(dtype=F32), 3, 2, 1, 0),
    "permute_rows": permute(ODD_R, 3, 0, 2, 1),
    "permute_5d": permute(tiles(2, 2, 3, 20, 40), 3, 0, 2, 1, 4),
    "permute_5d_rows": permute(rows(2, 2, 3, 5, 24), 2, 0, 3, 1, 4),
    "concat_batches": concat(1, CUBE, CUBE, CUBE),
    "concat_ragged": concat(-1, tiles(40, 50), tiles(40, 22)),
    "concat_rows": concat(2, ODD_R, ODD_R),
    "concat_rows_last": concat(3, rows(1, 2, 9, 16), rows(1, 2, 9, 48)),
    "concat_sharded": concat(3, TALL_T, TALL_T, memory_config=sharded(HEIGHT, (32, 256), 4)),
    "concat_sharded_rows": concat(3, TALL_R, TALL_R, memory_config=sharded(HEIGHT, (32, 256), 4)),
    "concat_width_sharded": concat(2, *[R._replace(memory=FLAT)] * 3, memory_config=sharded(WIDTH, (384, 32), 4)),
    "slice_rows": part(ODD_R, np.s_[:, 1:, 3:20, 7:40]),
    "slice_ragged": part(ODD_T, np.s_[1:, :, 5:30, :33]),
    "slice_strided": part(ODD_R, np.s_[:, :, ::2, ::3]),
    "slice_strided_5d": part(rows(2, 2, 4, 6, 16), np.s_[:, :, ::2, ::2, :]),
    "slice_sharded": exact(
        lambda x: ttnn.slice(x, [0, 0, 32, 0], [1, 1, 96, 128], memory_config=sharded(HEIGHT, (16, 128), 4)),
        lambda x: x[:, :, 32:96],
        TALL_R,
    ),
    "slice_write": exact(
        slice_write,
        lambda x, out: np.concatenate([out[:, :, :8], x, out[:, :, 24:]], 2),
        rows(1, 1, 16, 64),
        rows(1, 1, 32, 64),
    ),
    "split": exact(lambda x: ttnn.split(x, 64, 3)[1], lambda x: x[..., 64:], T),
    "pad_tiles": pad(ODD_T, (0, 0), (0, 1), (0, 30), (0, 20)),
    "pad_tiles_one_core": pad(CUBE, (0, 0), (0, 0), (0, 32), (0, 32), use_multicore=False),
    "pad_in_front": pad(ODD_R, (1, 0), (0, 1), (2, 3), (3, 5)),
    "pad_one_core": pad(ODD_R, (0, 0), (0, 1), (0, 3), (0, 14), use_multicore=False),
    "pad_sharded": pad(TALL_R, (0, 0), (0, 0), (0, 32), (0, 0), memory_config=sharded(HEIGHT, (40, 128), 4)),
    "pad_sharded_wider": pad(TALL_R, (0, 0), (0, 0), (0, 0), (0, 32), memory_config=sharded(HEIGHT, (32, 160), 4)),
    "fill_padding": exact(ttnn.fill_implicit_tile_padding, same, ODD_T, fill_value=3.0),
    "reshape_rows": reshape(ODD_R, 6, 35, 30),
    "reshape_narrow_rows": reshape(rows(30, 6), 20, 9),
    "reshape_ragged": reshape(ODD_T, 4, 100, 30),
    "repeat": repeat(CUBE, 2, 1, 2, 1),
    "repeat_rows": repeat(rows(2, 3, 5, 10), 1, 2, 1, 3),
    "repeat_interleave": exact(ttnn.repeat_interleave, lambda x: x.repeat(2, 1), CUBE, repeats=2, dim=1),
    "repeat_interleave_rows": exact(ttnn.repeat_interleave, lambda x: x.repeat(3, 2), ODD_R, repeats=3, dim=2),
    "roll": exact(lambda x: ttnn.roll(x, 3, 2), lambda x: np.roll(x, 3, 2), ODD_R),
    "roll_sharded": exact(lambda x: ttnn.roll(x, 5, 2), lambda x: np.roll(x, 5, 2), TALL_R),
    "tril": exact(ttnn.tril, np.tril, CUBE),
    "gather": gather(tiles(40, 70), 33),
    "gather_long": gather(tiles(32, 2048), 64),
    "gather_rows": gather(rows(8, 70), 20),
    "scatter": scatter(ttnn.scatter, tiles(40, 70), False),
    "scatter_add": scatter(ttnn.scatter_add, rows(8, 70), True),
    "index_fill": exact(
        lambda x, i: ttnn.index_fill(x, 2, i, 7.0),
        lambda x, i: np.where(np.isin(np.arange(21), i)[:, None], 7, x),
        ODD_R,
        rows(2, dtype=U32, values=[3, 9]),
    ),
    "indexed_fill": exact(
        ttnn.indexed_fill,
        lambda _, a, b: np.stack([a[0], b[1], a[2], b[0]]),
        rows(1, 1, 1, 2, dtype=U32, values=[3, 1]),
        rows(4, 1, 4, 32),
        rows(2, 1, 4, 32),
    ),
    "nonzero": exact(
        lambda x: get(ttnn.nonzero(x)[0]).ravel()[:1],
        lambda x: np.array([np.sum(x > 0)]),
        rows(1, 1, 1, 64, values=relu),
    ),
    "isin": exact(lambda a, b: get(new.isin(a, b)) != 0, np.isin, rows(100, dtype=I32), rows(20, dtype=I32)),
    "plus_one": exact(ttnn.plus_one, lambda x: x + 1, rows(20, dtype=I32)),
    "embedding_to_tiles": embedding(rows(2, 64, dtype=U32), layout=TILE),
    "embedding_from_tiles": embedding(tiles(2, 40, dtype=U32)),
    "embedding_padded": embedding(rows(3, 7, dtype=U32), padding_idx=5, embeddings_type=ttnn.EmbeddingsType.PADDED),
    "embedding_backward": op(
        ttnn.embedding_bw, embedding_backward, rows(2, 32, dtype=U32), tiles(128, 64), tiles(1, 1, 64, 64), dtype=BF16
    ),
    "full": (lambda h: (ttnn.moreh_full([40, 50], 3.0, h.device), np.full(2000, 3)), EXACT),
    "fill_rm": exact(
        lambda x: ttnn.fill_rm(1, 1, 32, 32, 5, 7, x, 2.0, 0.0),
        lambda _: np.pad(np.full((5, 7), 2), ((0, 27), (0, 25))),
        rows(1, 1, 32, 32),
    ),
}
