import pytest
from mutations import MUTATIONS

from optdyn.pipeline.locations import PACKAGE


@pytest.mark.parametrize("mutation", MUTATIONS, ids=lambda mutation: mutation.name)
def test_each_mutation_of_the_slow_script_still_finds_its_line(mutation):
    assert (PACKAGE / mutation.file).read_text(encoding="utf-8").count(mutation.old) == 1
