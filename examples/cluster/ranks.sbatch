#!/bin/sh
# One sweep on two nodes:  sbatch ranks.sbatch conv2d --device gpu --filter 3..15
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=1:00:00
# Most clusters also need a line such as "#SBATCH --gpus-per-node=4", and a partition.

# One rank takes all the devices and cores of its node. If the time runs out, submit it again.
srun --mpi=pmix --cpu-bind=none cltune sweep --db results.db "$@"
