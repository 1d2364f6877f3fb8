"""Stand-in energy meters, which work with any device that is not emulated."""

import pytest


def steady_meter(watts):
    """For `--meter-command`: prints so often that a measurement takes about 0.1 s."""
    return f"while echo '{watts} W'; do sleep 0.004; done"


@pytest.fixture
def meter_flags():
    """The flags for a meter that always shows 20 W."""
    return ["--meter-command", steady_meter(20)]
