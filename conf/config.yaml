# The run options and their defaults, which docs/reference/commands.md explains.
defaults:
  - device: auto
  - launcher: local
  - _self_

round: null
note: ""
outputs: outputs
seed: 0
verify: true
time: true
reps: null
prof: false
timeout: 300
resume: false
preflight: false

search:
  metric: null
  trials: 50
  seconds: null

run:
  budget: 2
  fail_fast: false
  shake: 0
  shake_seed: null
  ttnn: auto
  expect: null
