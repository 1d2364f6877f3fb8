#!/bin/sh
# Looks after an FPGA sweep from a small job, where a login node allows no long process:
#   sbatch fpga.sbatch conv2d --sbatch-option=--partition=bigmem
# Source the compiler's set-up script first: each job inherits the environment.
#SBATCH --ntasks=1
#SBATCH --time=12:00:00

# If this job ends first, the compiles go on, and the next one picks them up.
exec cltune sweep --db results.db --launcher slurm --compile-cache bitstreams --yes \
  --sbatch-option=--cpus-per-task=4 "$@"
