# @package _global_
# `relay`, beside the stock op that does the same.
defaults: [relay, _self_]
stock: false

host: race.py
kernels:
  relay: {when: =not stock}
  clone: {op: clone, when: =stock}
sweep:
  stock: [false, true]
