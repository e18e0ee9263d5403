# Spread the points over a Slurm cluster. Every node must see the outputs folder and this Python environment.
kind: slurm
jobs: 4          # how many jobs share the points
minutes: 240     # each job's time limit
requeues: 3      # how often a job that ends early is submitted again
partition: null
sbatch: {}       # more sbatch options, as in launcher.sbatch.gres=tenstorrent:1
