# @package _global_
# Every shipped experiment, as one round.
experiments:
  - exp: bcast2
    sweep: {mode: [rc, cr], noc: [0, 1], sb: [4096, 49152]}
  - exp: mcast
  - exp: bres
  - exp: segtail
  - exp: matmul
  - exp: swiglu
  - exp: noc
  - exp: stream
