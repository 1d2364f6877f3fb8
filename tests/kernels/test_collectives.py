"""The header of sub-group and work-group functions, as a user's kernel includes it."""

from itertools import accumulate

import numpy as np

# Work-items, elements of each, and whether to force local memory.
SHAPES = {
    "pocl": [(1, 3, 0), (77, 4, 0)],
    "intel": [(3, 1, 0), (77, 3, 0), (256, 4, 0), (64, 6, 1)],
    "oclgrind": [(5, 1, 0), (32, 2, 0), (77, 4, 0), (128, 3, 0)],
    "gpu": [(5, 1, 0), (32, 2, 0), (77, 4, 0), (384, 3, 0), (1024, 2, 0), (200, 6, 1)],
}


def compose(first, then):
    return [first[0] * then[0] % 2**32, (first[1] * then[0] + then[1]) % 2**32]


def collectives_of(maps, width):
    """The total, the inclusive scan and the exclusive scan within each run of `width`."""
    totals, inclusive, exclusive = [], [], []
    for first in range(0, len(maps), width):
        running = list(accumulate(maps[first : first + width], compose))
        totals += [running[-1]] * len(running)
        inclusive += running
        exclusive += [[1, 0], *running[:-1]]
    return [totals, inclusive, exclusive, totals]


def test_every_function_keeps_the_order_at_any_group_size(runtime):
    for group, items, use_local in SHAPES[runtime.name]:
        size = max(group, group * items - 2)
        # Odd scales never multiply to zero, which would hide all that came before.
        data = np.random.default_rng(group).integers(0, 2**32, (size, 2), np.uint32) | 1
        probe = "../tests/kernels/collectives_probe"
        results, tiles = runtime.run(
            probe, data, outputs=2, group=group, items=items, use_local=use_local
        )

        lanes, is_local = results[0, 0].tolist()
        has_shuffles = runtime.name in ("intel", "gpu") and not use_local
        assert is_local == (group > 1 and not has_shuffles)
        maps = data[:group].tolist()
        expected = [*collectives_of(maps, lanes), *collectives_of(maps, group)]
        expected += [collectives_of(maps, team)[0] for team in (4, 64)]
        assert results[1:].tolist() == expected

        missing = ((0, group * items - size), (0, 0))
        filled = np.pad(data, missing, constant_values=7)
        striped = filled.reshape(group, items, 2).swapaxes(0, 1).reshape(-1, 2)
        kept = np.pad(data, missing, constant_values=9)
        np.testing.assert_array_equal(tiles, [striped, filled, filled, kept])
