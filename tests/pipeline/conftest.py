import copy
import shutil

import pytest
from pipeline import toys
from sandbox import Sandbox


@pytest.fixture(scope="session")
def clean_run(tmp_path_factory):
    """Both toys, run once from nothing and blessed. Tests only read it."""
    folder = tmp_path_factory.mktemp("clean")
    toys.write_walk(folder)
    toys.write_plain(folder)
    sandbox = Sandbox(folder, toys.changes("walk", "plain"))
    sandbox.run("bless", cores=1)
    return sandbox


@pytest.fixture
def finished(clean_run, tmp_path):
    """A copy of that run, up to date, for a test to change."""
    shutil.copytree(clean_run.folder, tmp_path / "run")
    return Sandbox(tmp_path / "run", copy.deepcopy(clean_run.changes))
