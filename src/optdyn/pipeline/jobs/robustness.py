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
    Cell("code", "reruns = {}", ("parameters",)),
    Cell("code", "from optdyn.pipeline.evidence import save_evidence\nsave_evidence(**reruns)"),
]


def run(configuration: Configuration, name: str) -> None:
    setup = configuration.setup(name)
    reruns = {
        "unvaried": setup.rerun_params({}).model_dump(mode="json"),
        "seed": setup.seed,
        "settings": [{"seed": each.seed, "varied": each.varied} for each in setup.settings()],
    }
    with TemporaryDirectory(prefix="optdyn-") as scratch:
        here = Context(folder=setup.experiment.folder, output=Path(scratch))
        kernel.execute(_CELLS, {"reruns": reruns}, here, configuration.options.resources.runtime)
        with publishing(RESULTS / "robustness" / f"{name}.parquet") as draft:
            shutil.copyfile(Path(scratch, "evidence.parquet"), draft)
