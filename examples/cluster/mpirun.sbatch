#!/bin/sh
# The same as ranks.sbatch, for a Slurm that has no PMIx.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=1:00:00

mpirun --bind-to none cltune sweep --db results.db "$@"
