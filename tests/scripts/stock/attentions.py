"""Attention, and the ops around it: heads, rotary embeddings and caches."""

import numpy as np
import ttnn
from host import *

new, transformer = ttnn.experimental, ttnn.transformer


def chunks(q=32, k=32, grid=(4, 2)):
    return ttnn.SDPAProgramConfig(compute_with_storage_grid_size=grid, q_chunk_size=q, k_chunk_size=k)


def attend(q, k, v, mask=0):
    k, v = (x.repeat(q.shape[1] // x.shape[1], 1) for x in (k, v))
    return softmax(q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1]) + mask) @ v


def causal(q, k, v, window=None):
    ahead = np.arange(k.shape[2]) - np.arange(k.shape[2] - q.shape[2], k.shape[2])[:, None]
    return attend(q, k, v, np.where((ahead > 0) | (ahead <= -(window or k.shape[2])), -np.inf, 0))


def masked(q, k, v, mask, **options):
    return transformer.scaled_dot_product_attention(q, k, v, attn_mask=mask, is_causal=False, **options)


def pages(cache):
    """Of 32 tokens each, in the order of the users."""
    users, heads, _, width = cache.shape
    return cache.reshape(users, heads, -1, 32, width).swapaxes(1, 2).reshape(-1, heads, 32, width)


def chunked(h):
    q, k, v = h.random(1, 2, 64, 64), h.random(1, 1, 128, 64), h.random(1, 1, 128, 64)
    given = h.put(q), h.put(pages(k)), h.put(pages(v)), h.rows([np.arange(4)], I32)
    return transformer.chunked_scaled_dot_product_attention(*given, 64, program_config=chunks()), causal(q, k, v)


def joint(h):
    first, second = ([h.random(1, 2, length, 64) for _ in range(3)] for length in (64, 40))
    y, _ = transformer.joint_scaled_dot_product_attention(
        *map(h.put, first + second), joint_strategy="rear", program_config=chunks()
    )
    return y, attend(*(np.concatenate(pair, 2) for pair in zip(first, second, strict=True)))[:, :, :64]


def decode(kind, groups=1, dtype=BF16, memory=DRAM):
    def case(h):
        q, k, v = h.random(1, 2, 8, 64), h.random(2, groups, 256, 64), h.random(2, groups, 256, 64)
        last = np.array([200, 70])
        mask = np.broadcast_to(np.where(np.arange(256) > last[:, None, None, None], -1e9, 0), (2, 1, 8, 256))
        options = {"program_config": chunks(k=64), "memory_config": memory}
        if kind == "mask":
            options |= {"is_causal": False, "attn_mask": h.put(mask)}
        else:
            options |= {"cur_pos_tensor": h.rows(last, I32)}
        query, caches = (
            h.put(q, memory=memory),
            [h.put(pages(x) if kind == "paged" else x, dtype=dtype) for x in (k, v)],
        )
        if kind == "paged":
            table = h.rows(np.arange(16).reshape(2, 8), I32)
            y = transformer.paged_scaled_dot_product_attention_decode(query, *caches, table, **options)
        else:
            y = transformer.scaled_dot_product_attention_decode(query, *caches, **options)
        return y, attend(q[0, :, :, None], k, v, mask[:, :, :1])

    return case, COARSE


def split(x, heads):
    return x.reshape(x.shape[0], -1, heads, x.shape[-1] // heads).swapaxes(1, 2)


def merged(x):
    return x.swapaxes(1, 2)


def keys(ours, x, heads, theirs, **options):
    """The second of the three results."""
    return exact(lambda x: ours(x, **options)[1], lambda x: theirs(split(x, heads)), x)


def half_turn(x):
    return np.concatenate([-x[..., x.shape[-1] // 2 :], x[..., : x.shape[-1] // 2]], -1)


def rotary(x, cos, sin):
    return x * cos + half_turn(x) * sin


def paired(x, cos, sin, turn):
    return x * cos + (x.reshape(-1, 32) @ turn.reshape(-1, 32)[:32]).reshape(x.shape) * sin


def replaced(where, order=same):
    def theirs(cache, x):
        cache = cache.copy()
        cache[where] = order(x)
        return cache

    return theirs


def in_place(ours):
    def call(first, *rest, **options):
        ours(first, *rest, **options)
        return first

    return call


def paged_fill(h):
    cache, x = h.random(4, 2, 32, 64), h.random(1, 2, 64, 64)
    new.paged_fill_cache(y := h.put(cache), h.put(x), h.rows([[3, 1]], I32), batch_idx=0)
    return y, replaced([3, 1], pages)(cache, x)


def fused_update(h):
    cache, x = h.random(2, 2, 64, 64), h.random(1, 2, 2, 64)
    below = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 1), ttnn.CoreCoord(1, 1))])
    other = ttnn.MemoryConfig(HEIGHT, ttnn.BufferType.L1, ttnn.ShardSpec(below, (32, 64), USERS.shard_spec.orientation))
    given = h.put(cache), h.put(x, memory=USERS), (y := h.put(cache)), h.put(x, memory=other)
    new.paged_fused_update_cache(*given, update_idxs_tensor=h.rows([5, 40], I32))
    return y, replaced(np.s_[[0, 1], :, [5, 40]])(cache, x)


sdpa = transformer.scaled_dot_product_attention
Q, KV, RAGGED = tiles(1, 4, 128, 64), tiles(1, 2, 128, 64, dtype=BF8), tiles(1, 2, 100, 32)
USERS = sharded(HEIGHT, (32, 64), 2)
X, ANGLES = tiles(1, 2, 64, 64), tiles(1, 1, 64, 64)
TURN = np.kron(np.eye(16), [[0, 1], [-1, 0]])
TOKEN, TOKEN_ANGLES = tiles(1, 2, 32, 64, memory=USERS), tiles(1, 2, 1, 64, memory=USERS)
CACHE, BY_HEAD = tiles(2, 2, 64, 64), sharded(HEIGHT, (64, 64), 2)
HEIGHT_OUT = ttnn.L1_HEIGHT_SHARDED_MEMORY_CONFIG
CASES = {
    "attention_grouped": op(sdpa, causal, Q, KV, KV, program_config=chunks(64, 64)),
    "attention_forwarded": op(
        sdpa, attend, *[tiles(1, 2, 256, 64)] * 3, is_causal=False, program_config=chunks(32, 64)
    ),
    "attention_masked": op(masked, attend, Q, Q, Q, tiles(1, 1, 128, 128), program_config=chunks()),
    "attention_ragged": op(sdpa, attend, *[RAGGED] * 3, is_causal=False, program_config=chunks(32, 64)),
    "attention_window": op(
        sdpa, lambda *x: causal(*x, 48), Q, Q, Q, sliding_window_size=48, compute_kernel_config=WIDE
    ),
    "attention_chunked": (chunked, ROUGH),
    "attention_joint": (joint, ROUGH),
    "attention_latent": op(
        lambda q, k: transformer.flash_mla_prefill(q, k, 32, program_config=chunks()),
        lambda q, k: causal(q, k, k[..., :32]),
        X,
        ANGLES,
    ),
    "decode": decode("causal"),
    "decode_masked": decode("mask", 2),
    "decode_paged": decode("paged", 2, BF8),
    "decode_sharded": decode("causal", memory=USERS),
    "heads": keys(
        new.nlp_create_qkv_heads,
        tiles(1, 1, 64, 512),
        8,
        lambda x: x[:, 4:6].swapaxes(2, 3),
        num_heads=4,
        num_kv_heads=2,
    ),
    "heads_sharded": keys(
        new.nlp_create_qkv_heads,
        tiles(1, 1, 32, 384, memory=sharded(WIDTH, (32, 192), 2)),
        6,
        lambda x: x[:, 1::3],
        num_heads=2,
        transpose_k_heads=False,
        memory_config=HEIGHT_OUT,
    ),
    "heads_block_sharded": keys(
        new.create_qkv_heads,
        tiles(2, 1, 64, 384, memory=sharded(BLOCK, (64, 192), 2, 2)),
        6,
        lambda x: x[:, 1::3].swapaxes(2, 3),
        num_heads=2,
        memory_config=HEIGHT_OUT,
    ),
    "heads_decode": exact(
        lambda x: new.nlp_create_qkv_heads_decode(x, num_heads=4, num_kv_heads=2, memory_config=HEIGHT_OUT)[1],
        lambda x: x[..., 256:384],
        tiles(1, 1, 8, 512),
    ),
    "heads_decode_sharded": exact(
        lambda x: new.nlp_create_qkv_heads_decode(x, num_heads=4, num_kv_heads=2, memory_config=HEIGHT_OUT)[1],
        lambda x: x[..., 256:384],
        tiles(1, 1, 8, 512, memory=sharded(WIDTH, (32, 64), 8)),
    ),
    "heads_vit": keys(new.nlp_create_qkv_heads_vit, tiles(1, 1, 32, 2304), 36, lambda x: x[:, 12:24]),
    "heads_falcon": keys(new.nlp_create_qkv_heads_falcon7b, tiles(1, 1, 32, 4672), 73, lambda x: x[:, 71]),
    "heads_segformer": exact(lambda x: new.nlp_create_qkv_heads_segformer(x)[0], lambda x: split(x, 2), ANGLES),
    "concat_heads": exact(new.nlp_concat_heads, merged, X),
    "concat_heads_sharded": exact(
        new.nlp_concat_heads,
        merged,
        tiles(1, 4, 32, 64, memory=BY_HEAD),
        memory_config=ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG,
    ),
    "concat_heads_decode": exact(
        lambda x: get(new.nlp_concat_heads_decode(x, num_heads=4))[:, :, :2], lambda x: x[:, :, :4], TOKEN
    ),
    "rotate_half": exact(new.rotate_half, half_turn, X),
    "rotary": op(new.rotary_embedding, rotary, X, ANGLES, ANGLES),
    "rotary_token": op(
        new.rotary_embedding,
        lambda x, cos, sin: rotary(x, cos[:, :, 37], sin[:, :, 37]),
        tiles(1, 2, 32, 64),
        ANGLES,
        ANGLES,
        token_index=37,
    ),
    "rotary_sharded": op(new.rotary_embedding, rotary, X._replace(memory=BY_HEAD), ANGLES, ANGLES),
    "rotary_hf": op(new.rotary_embedding_hf, rotary, X, ANGLES, ANGLES),
    "rotary_hf_decode": op(new.rotary_embedding_hf, rotary, TOKEN, TOKEN_ANGLES, TOKEN_ANGLES, is_decode_mode=True),
    "rotary_llama": op(new.rotary_embedding_llama, paired, X, ANGLES, ANGLES, tiles(1, 1, 32, 32, values=TURN)),
    "rotary_llama_decode": op(
        new.rotary_embedding_llama,
        paired,
        TOKEN,
        TOKEN_ANGLES,
        TOKEN_ANGLES,
        tiles(1, 1, 64, 32, values=np.vstack([TURN] * 2), memory=sharded(HEIGHT, (32, 32), 2)),
        is_decode_mode=True,
    ),
    "fill_cache": exact(in_place(ttnn.fill_cache), replaced(1), CACHE, X, batch_idx=1),
    "update_cache": exact(
        in_place(ttnn.update_cache),
        replaced(np.s_[:, :, 37], lambda x: x[0].swapaxes(0, 1)),
        tiles(32, 1, 64, 64),
        tiles(1, 1, 32, 64),
        update_idx=37,
    ),
    "paged_update_cache": exact(
        in_place(new.paged_update_cache),
        replaced(np.s_[[0, 1], :, [5, 40]]),
        CACHE,
        tiles(1, 2, 2, 64, memory=USERS),
        update_idxs=[5, 40],
    ),
    "paged_fused_update_cache": (fused_update, EXACT),
    "paged_fill_cache": (paged_fill, EXACT),
    "cache_slice": exact(new.nlp_kv_cache_load_slice, lambda x: x[:, :, 32:], CACHE, seq_len_start=32, seq_len_end=64),
}
