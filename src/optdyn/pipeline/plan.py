"""What the Snakefile needs to know: each job's files, and a hash of all else that it depends on."""

import json
import shlex
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from optdyn.pipeline.configuration import Configuration
from optdyn.pipeline.fingerprints import Fingerprints, digest
from optdyn.pipeline.locations import PACKAGE, RESULTS, shard_folders
from optdyn.pipeline.notebooks import Cell

_PIPELINE = PACKAGE / "pipeline"
_RECORD_BEGAN = Path(".snakemake", "record-began")

# Results must not depend on the locale, the order of a set, or how BLAS splits a sum.
_ENVIRONMENT = (
    "PYTHONUTF8=1 PYTHONHASHSEED=0 OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 "
    "VECLIB_MAXIMUM_THREADS=1"
)


class Plan:
    """Building one validates the whole configuration, so a mistake stops the run at once."""

    def __init__(self, changes: dict[str, Any]) -> None:
        configuration = Configuration(changes)
        self.options = configuration.options
        self.setups = {setup.experiment.name: setup for setup in configuration.setups()}
        for name in changes.keys() & configuration.known.keys() - self.setups.keys():
            configuration.setup(name)

        self.tables: dict[str, list[str]] = {}
        self.figures: dict[str, str] = {}
        for name, setup in self.setups.items():
            setup.settings()
            names = setup.experiment.notebook.table_names
            self.tables[name] = [f"{RESULTS}/tables/{name}/{table}.parquet" for table in names]
            for figure in setup.experiment.figures:
                if self.figures.setdefault(figure, name) != name:
                    raise ValueError(f"{self.figures[figure]} and {name} both draw {figure}")
        self.all_tables = [table for tables in self.tables.values() for table in tables]
        self.robust = [name for name, setup in self.setups.items() if setup.robustness]

        python = [sys.executable, "-P", "-m", "optdyn.pipeline.jobs"]
        self.command = f"{_ENVIRONMENT} " + shlex.join(
            [*python, "--changes", json.dumps(changes, default=str)]
        )
        self._code = Fingerprints()
        self._numerics = [version(package) for package in ("numpy", "scipy", "numba", "pandas")]
        self._plotting = [version(package) for package in ("matplotlib", "seaborn")]

    def refuse_changes(self) -> None:
        """Stop before any job unless the built-in experiments are configured as committed."""
        committed, changed = Configuration(), set()
        for name, setup in self.setups.items():
            if not setup.experiment.built_in:
                continue
            wanted = committed.setup(name)
            changed |= {
                f"{name}.{key}" for key, origin in setup.origins.items() if origin == "changed"
            }
            if setup.seed != wanted.seed:
                changed.add("seed")
            if setup.robustness != wanted.robustness:
                changed.add(f"{name}.robustness" if self.options.robustness else "robustness")
        if changed:
            sys.exit(
                "bless takes only results made from the committed configuration, and this run "
                f"changes {', '.join(sorted(changed))}. To keep that, edit config/config.yaml."
            )

    def shards(self, name: str) -> list[Path]:
        is_sharded = self.setups[name].experiment.notebook.shard_cells
        return shard_folders(name, self.options.shards) if is_sharded else []

    def inputs(self, name: str) -> list[Path]:
        """An experiment's data, and a file as old as Snakemake's record of past jobs.

        Snakemake keeps the hashes in that record, and would take older results on trust.
        """
        if not _RECORD_BEGAN.exists():
            _RECORD_BEGAN.parent.mkdir(exist_ok=True)
            _RECORD_BEGAN.touch()
        return [_RECORD_BEGAN, *self.setups[name].experiment.data_files]

    def notebook_hash(self, name: str) -> str:
        return self._simulation(name, self.setups[name].experiment.notebook.cells, "notebook")

    def shard_hash(self, name: str) -> str:
        return self._simulation(name, self.setups[name].experiment.notebook.shard_cells, "shard")

    def robustness_hash(self, name: str) -> str:
        setup = self.setups[name]
        assert setup.robustness
        return digest(
            self._simulation(name, setup.experiment.notebook.code_cells, "robustness"),
            self._code.of_files([setup.experiment.folder / "claims.py", _PIPELINE / "evidence.py"]),
            setup.robustness.model_dump(mode="json"),
        )

    def figure_hash(self, figure: str) -> str:
        source = self.setups[self.figures[figure]].experiment.figures[figure]
        return digest(self._code.of_files([source, _job("figure")]), self._plotting)

    def aggregate_hash(self) -> str:
        declared = [
            (setup.origins, setup.robustness and setup.robustness.model_dump(mode="json"))
            for setup in self.setups.values()
        ]
        code = self._code.of_files([*self._in_each_folder("claims.py"), _job("aggregate")])
        return digest(list(self.setups), self.options.experiment_dirs, declared, code)

    def report_hash(self) -> str:
        templates = [file for file in (_PIPELINE / "report").rglob("*.*") if file.suffix != ".pyc"]
        return self._code.of_files(
            [*self._in_each_folder("section.md"), *templates, _job("report")]
        )

    def _in_each_folder(self, file: str) -> list[Path]:
        return [setup.experiment.folder / file for setup in self.setups.values()]

    def _simulation(self, name: str, cells: list[Cell], job: str) -> str:
        setup = self.setups[name]
        folder = setup.experiment.folder
        code = "\n".join(cell.source for cell in cells if cell.kind == "code")
        files = [*self._code.imported_by(code, folder), folder / "params.py", _job(job)]
        return digest(
            [(cell.kind, cell.source, cell.tags) for cell in cells],
            self._code.of_files(files),
            self._numerics,
            setup.values,
            setup.seed,
        )


def _job(kind: str) -> Path:
    return _PIPELINE / "jobs" / f"{kind}.py"
