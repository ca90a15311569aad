"""The body of a robustness job, which runs in its kernel."""

import json
from typing import Any

import pandas as pd

from optdyn.pipeline import context
from optdyn.pipeline.catalog import Experiment
from optdyn.pipeline.inprocess import run_cells
from optdyn.tables import write_table

_COLUMNS = ["setting", "seed", "varied", "id", "verdict", "evidence"]


def save_evidence(settings: list[dict[str, Any]]) -> None:
    """Run the experiment under each setting, and keep only its claims' verdicts and evidence."""
    here = context.current()
    assert here and here.output
    experiment = Experiment(here.folder)
    rows = []
    for index, setting in enumerate(settings):
        seed, varied = setting["seed"], json.dumps(setting["varied"])
        params = experiment.params_model.model_validate(setting["params"])
        try:
            findings = run_cells(experiment, params, seed).findings
        except Exception as error:
            error.add_note(f"In robustness setting {index}: seed {seed}, {varied}")
            raise
        rows += [
            (index, seed, varied, claim, str(finding.verdict), finding.evidence)
            for claim, finding in findings.items()
        ]
    evidence = pd.DataFrame(rows, columns=_COLUMNS)
    write_table(evidence, here.output / "evidence.parquet", experiment=experiment.name)
