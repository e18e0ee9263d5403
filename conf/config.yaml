# The run options and their defaults. Any can be set on the command line, in an experiment or in a campaign.
defaults:
  - device: auto
  - launcher: local
  - _self_

round: null       # a name; null joins the latest round, or opens the next number if the sources changed
note: ""          # what this round tries
outputs: outputs  # the folder for results, snapshots and logs
seed: 0           # for `init: random` and `rng`
verify: true      # run the checks
time: true        # time the points that pass
reps: null        # samples for each point; null samples until the median is steady
prof: false       # a timeline; on the emulator also the critical path and link loads
timeout: 300      # seconds for each point, compiling included
resume: false     # run only the points that this round lacks
preflight: false  # try each point on the emulator before the card

search:
  metric: null    # search=METRIC finds the point where a metric, time_us or total_us is best
  trials: 50
  seconds: null   # also stop after this long

run:
  budget: 2         # seconds of sampling for each point, unless `reps` is set
  fail_fast: false  # stop at the first point that fails
  shake: 0          # on the emulator, repeat the checked launch this many times with random delays
  shake_seed: null  # replay the shaken launch with this seed
  expect: null      # a regular expression that a script's printed output must match
