# @package _global_
# Shows how a tensor lies in memory: each page's bytes and, in L1, its core and offset. Also copies it, page by page.
shape: [6, 24]
dtype: uint32
layout: row_major
memory: dram
strategy: none
shard_shape: [0, 0]
orientation: row_major
shard_cores: [0, 1, 2, 3, 4, 5]

let:
  width: =shape[-1] if strategy == "none" else shard_shape[1]
  value_bytes: '={"uint8": 1, "uint16": 2, "bfloat16": 2}.get(dtype, 4)'
  page_bytes: =width * value_bytes if layout == "row_major" else 1088 if dtype == "bfloat8_b" else 1024 * value_bytes
  page_shape: =[1, width] if layout == "row_major" else [32, 32]
  pages: =int(np.prod(shape[:-2])) * -(-shape[-2] // page_shape[0]) * -(-shape[-1] // page_shape[1])
  sharded: =strategy != "none"

grid: [3, 2]
tensors:
  plain_src: &plain {when: =not sharded, shape: =shape, dtype: =dtype, layout: =layout, memory: =memory, init: random}
  plain_dst: {<<: *plain, init: null}
  sharded_src: &sharded
    when: =sharded
    shape: =shape
    dtype: =dtype
    layout: =layout
    shard: {strategy: =strategy, shape: =shard_shape, orientation: =orientation, cores: =shard_cores}
    init: random
  sharded_dst: {<<: *sharded, init: null}
  raw: {shape: [=pages, =page_bytes], dtype: uint8}
  places: {shape: [=pages, 4], dtype: uint32}
cbs:
  page: {index: 0, pages: 1, page_bytes: =page_bytes + -page_bytes % 64, dtype: uint32, cores: [0]}
  place: {index: 1, pages: 1, page_bytes: 16, dtype: uint32, cores: [0]}
kernels:
  pages:
    source: pages.cpp
    config: reader
    cores: [0]
    defines: {IN_L1: =memory == "l1" or sharded}
    compile_args:
      - =(sharded_src if sharded else plain_src).accessor
      - =(sharded_dst if sharded else plain_dst).accessor
      - =raw.accessor
      - =places.accessor
    common_args:
      - =(sharded_src if sharded else plain_src).address
      - =(sharded_dst if sharded else plain_dst).address
      - =raw.address
      - =places.address
    runtime_args: [=pages, =page_bytes]
checks:
  copied:
    actual: =(sharded_dst if sharded else plain_dst).data
    expect: =(sharded_src if sharded else plain_src).initial
  numbered: {actual: "=places.data[:, 0]", expect: =np.arange(pages)}

sweep:
  kind:
    - {dtype: uint8, shape: [2, 5, 20]}
    - {dtype: int32, shape: [3, 10], memory: l1}
    - {dtype: float32, shape: [2, 20, 40], layout: tile}
    - {dtype: uint16, shape: [32, 64], layout: tile, memory: l1}
    - {dtype: uint8, shape: [40, 32], layout: tile}
    - {dtype: bfloat8_b, shape: [30, 40], layout: tile}
    - {dtype: uint32, shape: [7, 12], strategy: height, shard_shape: [2, 12], shard_cores: [0, 2, 3, 4], orientation: col_major}
    - {dtype: bfloat16, shape: [3, 48], strategy: width, shard_shape: [3, 16], shard_cores: [1, 3, 5]}
    - {dtype: bfloat16, shape: [64, 96], layout: tile, strategy: block, shard_shape: [32, 32]}
    - {dtype: bfloat8_b, shape: [96, 64], layout: tile, strategy: block, shard_shape: [32, 32], orientation: col_major}
