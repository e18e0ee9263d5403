import pytest

from tests.emu.model import corpus
from xbench.config.workspace import Workspace


@pytest.mark.parametrize("command", corpus.COMMANDS)
@pytest.mark.slow
def test_times_change_only_with_the_version(command, tmp_path):
    record = corpus.recorded()
    assert corpus.measure(command, tmp_path) == (record["version"], record["programs"][command]), corpus.__doc__


def test_the_corpus_has_every_shipped_experiment():
    assert set(Workspace.find(corpus.WORKSPACE).options("exp")) == {command.split()[0] for command in corpus.COMMANDS}
