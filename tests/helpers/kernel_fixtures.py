"""Runs built-in problems on NumPy arrays, with seeded random configs, on each runtime."""

import json
import os
import random

import numpy as np
import pytest

TYPES = {
    **{
        f"{kind}{bits}": np.dtype(f"{kind}{bits // 8}") for kind in "iu" for bits in (8, 16, 32, 64)
    },
    **{f"fp{bits}": np.dtype(f"f{bits // 8}") for bits in (16, 32, 64)},
}


def awkward_values(seed, shape, precision, specials=True):
    """Many duplicates, with the type's extremes: for floats -0, infinities and NaN."""
    numbers = np.random.default_rng(seed)
    kind = TYPES[precision]
    values = numbers.integers(0 if kind.kind == "u" else -20, 21, shape).astype(kind)
    if specials and values.size > 0:
        if kind.kind == "f":
            extremes = [-0.0, 0.0, np.inf, -np.inf, np.nan, np.finfo(kind).max]
        else:
            extremes = [np.iinfo(kind).min, np.iinfo(kind).max, np.iinfo(kind).max - 1]
        places = numbers.integers(0, values.size, 1 + values.size // 50)
        values.reshape(-1)[places] = numbers.choice(np.array(extremes, kind), len(places))
    return values


class Runtime:
    """`name` is pocl, intel, oclgrind or gpu."""

    def __init__(self, name, cltune, repository):
        self.name = name
        self.cltune = cltune
        self.spaces = repository / "spaces"
        self.device = ["--device", "gpu"] if name == "gpu" else []
        self.config = {}
        # A length that spans many work-groups, and is still quick.
        self.long_prime = {"oclgrind": 4999, "gpu": 1_000_003}.get(name, 70_001)

    def _attempt(self, problem, inputs, outputs, settings):
        command = ["run", self.spaces / f"{problem}.json", *self.device, "--json"]
        for index, array in enumerate(inputs):
            np.save(self.cltune.folder / f"in{index}.npy", array)
            command += ["--input", f"in{index}.npy"]
        for index in range(outputs):
            command += ["-o", f"out{index}.npy"]
        command += [f"--set={name}={value}" for name, value in settings.items()]
        return self.cltune(*command, code=None)

    def _outputs(self, done, outputs):
        assert done.returncode == 0, done.stderr
        # Anything else is a fallback to another config, or a complaint of Oclgrind's.
        for word in ("failed", "Invalid", "race", "divergence", "Uninitialized"):
            assert word not in done.stderr, done.stderr[:3000]
        self.config = json.loads(done.stdout)["config"]
        arrays = [np.load(self.cltune.folder / f"out{index}.npy") for index in range(outputs)]
        return arrays[0] if outputs == 1 else arrays

    def run(self, problem, *inputs, outputs=1, **settings):
        """The output, or a list of them. `settings` are case values and parameters."""
        return self._outputs(self._attempt(problem, inputs, outputs, settings), outputs)

    def run_random(self, seed, choices, problem, *inputs, outputs=1, **settings):
        """The same, with parameters drawn from `choices`. The config is left in `self.config`."""
        draw = random.Random(seed)
        drawn = {name: draw.choice(values) for name, values in choices.items()}
        while True:
            done = self._attempt(problem, inputs, outputs, drawn | settings)
            is_outside = any(cause in done.stderr for cause in ("cannot be", "no config"))
            if done.returncode == 0 or not is_outside or not drawn:
                return self._outputs(done, outputs)
            # Free the parameter at fault, or else any.
            named = [name for name in drawn if f"error: {name} cannot be" in done.stderr]
            del drawn[named[0] if named else draw.choice(list(drawn))]

    def sweep(self, problem, *flags):
        """Its results, in which no trial may have failed."""
        results = self.cltune.results(
            "sweep", self.spaces / f"{problem}.json", *self.device, *flags
        )
        for result in results:
            assert result["counts"]["ok"] == result["counts"]["tried"] > 0, result
        return results


# With CLTUNE_TEST_GPU=1 the kernels are tested on this machine's GPU instead.
RUNTIMES = ["gpu"] if os.environ.get("CLTUNE_TEST_GPU") == "1" else ["pocl", "intel", "oclgrind"]
# For what does not depend on the runtime. Intel's builds quickest.
on_one_runtime = pytest.mark.parametrize(
    "runtime", ["gpu" if "gpu" in RUNTIMES else "intel"], indirect=True
)


@pytest.fixture(params=RUNTIMES)
def runtime(request, repository):
    name = request.param
    cltune = request.getfixturevalue(name if name in ("intel", "oclgrind") else "cltune")
    if name == "gpu":
        for variable in ("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"):
            cltune.env.pop(variable, None)
            if variable in os.environ:
                cltune.env[variable] = os.environ[variable]
    return Runtime(name, cltune, repository)
