# Spread the points over a Slurm cluster. Every node must see the outputs folder and this Python environment.
kind: slurm
jobs: 4
minutes: 240
requeues: 3
partition: null
sbatch: {}
