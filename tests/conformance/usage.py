"""A pytest plugin: a whole run fails if it never called some slot or used some power."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from neverc_plugin import domains, phases

VARIABLE = "NEVERC_SLOT_LOG"
# These call everything blindly, which shows nothing about its effect.
BLIND_FOLDERS = {"misuse", "conformance"}


def published():
    tables = domains.ALL_INTERFACES
    slots = {f"{each.name}.{slot}" for each in tables for slot, _ in each.struct._fields_[1:]}
    powers = {f"{phase} {power}" for phase in phases.ALL_PHASES for power in phase.powers}
    return slots | {each.replace(" steer", " edit") for each in powers}


def is_whole_run(config):
    option = config.option
    chosen = config.args_source != config.ArgsSource.TESTPATHS or option.keyword or option.lf
    return not chosen and option.markexpr == "not campaign" and not option.collectonly


def pytest_configure(config):
    # Workers inherit the variable.
    if is_whole_run(config) and not hasattr(config, "workerinput"):
        folder = Path(tempfile.mkdtemp(prefix="neverc-usage-"))
        config.add_cleanup(lambda: shutil.rmtree(folder))
        config.usage_log = folder / "log"
        os.environ[VARIABLE] = str(config.usage_log)


@pytest.fixture(autouse=True)
def _blind_calls_do_not_count(request, monkeypatch):
    if request.path.parent.name in BLIND_FOLDERS:
        monkeypatch.delenv(VARIABLE, raising=False)


def pytest_sessionfinish(session, exitstatus):
    log = getattr(session.config, "usage_log", None)
    if not log or exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        return
    wanted = published()
    missing = sorted(wanted - set(log.read_text().splitlines()))
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    terminal.write_line(f"\nslots and powers used: {len(wanted) - len(missing)} of {len(wanted)}")
    for name in missing:
        terminal.write_line(f"no test uses {name}", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
