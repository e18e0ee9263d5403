"""`pytest --xbench`. Without that flag this only keeps pytest out of stored snapshots.

With it, the tests run in a process of their own, as a script does, so that a hang can be ended and the card reset.
"""

from pathlib import Path

import pytest

# Set in the process that runs the tests, where this plugin is loaded again.
INNER_PLUGIN = "xbench-runs"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("xbench")
    group.addoption("--xbench", action="store_true", help="store a row for each program that a test launches")
    group.addoption(
        "--xbench-set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a run option for --xbench, such as device=sim, prof=1 or note=TEXT. It may be repeated",
    )


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Snapshots hold copies of tests."""
    return (collection_path.name == "snapshots" and collection_path.with_name("manifests").is_dir()) or None


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """The project's conftest may import ttnn and add options, so it is left to the other process."""
    known = early_config.known_args_namespace
    if known.xbench and not early_config.pluginmanager.has_plugin(INNER_PLUGIN):
        known.noconftest = True
        args[:] = ["--xbench", "--noconftest", *(f"--xbench-set={word}" for word in known.xbench_set)]


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not config.option.xbench or config.pluginmanager.has_plugin(INNER_PLUGIN):
        return None
    from xbench.cli.main import guarded

    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()
    args = [str(word) for word in config.invocation_params.args]
    return guarded(lambda: _run(args, config.option.xbench_set))


def _run(args: list[str], words: list[str]) -> int:
    from xbench.cli.run import carry_out
    from xbench.config.overrides import parse_override
    from xbench.config.scripts import tests_sweep
    from xbench.config.workspace import Workspace

    workspace = Workspace.find()
    sweep = tests_sweep(workspace, args, [parse_override(word) for word in words])
    return carry_out(workspace, [sweep], "table", None).pytest_status
