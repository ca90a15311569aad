import json

import numpy as np
import pytest

from optdyn.pipeline.turning import UNEXPLAINED, turned_by
from optdyn.tables import read_table


@pytest.mark.workflow
def test_robustness_is_the_share_of_settings_that_keep_the_verdict(clean_run):
    evidence = read_table(clean_run.results / "robustness/walk.parquet")
    drifts = np.array([json.loads(varied)["drift"] for varied in evidence["varied"]])
    assert list(evidence["verdict"] == "reproduced") == list(drifts > 0)
    assert evidence["seed"].nunique() == 16

    (claim,) = read_table(clean_run.results / "claims.parquet").itertuples()
    # A quarter of the range [-1, 3] is negative, and a Latin hypercube samples it evenly.
    assert (claim.id, claim.verdict, claim.robustness, claim.settings) == (
        "W1",
        "reproduced",
        0.75,
        16,
    )
    assert claim.turned_by == f"drift in [{drifts.min():.3g}, {drifts[drifts < 0].max():.3g}]"


@pytest.mark.workflow
def test_metrics_and_parameters_describe_the_run(clean_run):
    ends = read_table(clean_run.results / "tables/walk/ends.parquet")
    metrics = read_table(clean_run.results / "metrics.parquet")
    assert metrics.to_numpy().tolist() == [["walk", "mean_end", ends["end"].mean()]]
    parameters = read_table(clean_run.results / "parameters.parquet").set_index("parameter")
    assert list(parameters["origin"]) == ["assumed"] * 3
    assert json.loads(parameters["varied"]["drift"]) == {"uniform": [-1, 3]}
    assert json.loads(parameters["value"]["jumps"]) == [[0, 0]]
    assert "Walks end above zero" in (clean_run.results / "report.md").read_text()


SETTINGS = [{"step": (7 * n) % 32, "size": n, "kind": "abcd"[n % 4]} for n in range(32)]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (lambda s: False, None),
        (lambda s: True, "every setting"),
        (lambda s: s["step"] >= 25, "step in [25, 31]"),
        (lambda s: s["size"] < 3, "size in [0, 2]"),
        (lambda s: s["kind"] == "c", 'kind = "c"'),
        (lambda s: s["size"] in (3, 12, 21, 26), UNEXPLAINED),
    ],
)
def test_the_parameter_that_turns_a_verdict_is_named(turns, expected):
    assert turned_by(SETTINGS, [turns(setting) for setting in SETTINGS]) == expected


def test_chance_is_seldom_blamed_on_a_parameter():
    labellings = np.random.default_rng(1).random((200, 32)) < 0.3
    blamed = [turned_by(SETTINGS, list(turned)) != UNEXPLAINED for turned in labellings]
    assert np.mean(blamed) < 0.1
