"""What the tests of reduce and scan share."""

import numpy as np
from kernel_fixtures import awkward_values

UFUNCS = {"sum": np.add, "min": np.minimum, "max": np.maximum}


def widened(values):
    return values.astype(f"{values.dtype.kind}{max(4, values.dtype.itemsize)}")


def identity_of(op, kind):
    if op == "sum":
        return kind.type(0)
    if kind.kind == "f":
        return kind.type(np.inf if op == "min" else -np.inf)
    return kind.type(np.iinfo(kind).max if op == "min" else np.iinfo(kind).min)


def summable_values(seed, length, precision, specials):
    """Values whose sums are the same in any order. One infinity or NaN is near the end."""
    is_floating = precision.startswith("fp")
    values = awkward_values(seed, length, precision, specials and not is_floating)
    if is_floating and length > 0:
        values[::7] = -0.0
        if specials:
            values[-1 - length // 5] = [np.inf, -np.inf, np.nan][seed % 3]
            values[-1 - length // 9] = [-np.inf, np.nan][seed % 2]
    return values
