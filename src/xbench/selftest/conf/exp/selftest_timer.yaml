# @package _global_
# The same wait, timed by the kernel's own count.
defaults: [selftest_wait, _self_]

timer:
  cycles: "=counted.data[:, 0].max()"
