"""What each way in loads, since that is most of its start-up time."""

import subprocess
import sys

import pytest

PLOTTING_AND_WORKFLOW = {"matplotlib", "seaborn", "snakemake", "papermill", "pandas"}
EVERYTHING = PLOTTING_AND_WORKFLOW | {"numpy", "numba", "scipy", "pydantic"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import optdyn", EVERYTHING),
        ("import optdyn.cli", EVERYTHING),
        ("import optdyn as od; od.simulate(od.Adam(), od.LogCosh(), 1, 1)", PLOTTING_AND_WORKFLOW),
    ],
)
def test_nothing_heavy_loads_before_it_is_needed(code, unwanted):
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "optdyn" in loaded
    assert not unwanted.intersection(loaded)
