"""Run a notebook's code once for each robustness setting, in one kernel."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from optdyn.files import publishing
from optdyn.pipeline import kernel
from optdyn.pipeline.configuration import Configuration
from optdyn.pipeline.context import Context
from optdyn.pipeline.locations import RESULTS
from optdyn.pipeline.notebooks import Cell

_CELLS = [
    Cell("code", "settings = []", ("parameters",)),
    Cell("code", "from optdyn.pipeline.evidence import save_evidence\nsave_evidence(settings)"),
]


def run(configuration: Configuration, name: str) -> None:
    setup = configuration.setup(name)
    settings = [
        {"seed": each.seed, "varied": each.varied, "params": each.params.model_dump(mode="json")}
        for each in setup.settings()
    ]
    with TemporaryDirectory(prefix="optdyn-") as scratch:
        here = Context(folder=setup.experiment.folder, output=Path(scratch))
        kernel.execute(
            _CELLS, {"settings": settings}, here, configuration.options.resources.runtime
        )
        with publishing(RESULTS / "robustness" / f"{name}.parquet") as draft:
            shutil.copyfile(Path(scratch, "evidence.parquet"), draft)
