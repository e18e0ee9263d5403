"""How many of ttnn's own programs pass the checks, and what is said of the rest. Run it where ttnn is installed."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

SURVEY = Path(__file__).resolve().parents[1] / "tests/scripts/stock"


def run(chip, cases, edited):
    """Gives each launch's line of the survey's log, and whether each case passed."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SURVEY, folder, dirs_exist_ok=True)
        (log := Path(folder, "launches")).touch()
        env = {"SURVEY_LOG": str(log), "SURVEY_CASES": " ".join(cases), "SURVEY_EDITED": "1" * edited}
        options = [f"--xbench-set={each}" for each in ("device=emu", f"device.chip={chip}", "time=0", "timeout=600")]
        command = [sys.executable, "-m", "pytest", "--xbench", *options, "-rA", "--tb=no", "survey.py"]
        done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
        verdicts = re.findall(r"^(PASSED|FAILED|ERROR) survey\.py::test_op\[(\w+)\]", done.stdout, re.MULTILINE)
        if not verdicts:
            sys.exit(done.stdout + done.stderr)
        launches = list(map(json.loads, log.read_text().splitlines()))
        return launches, {case: verdict == "PASSED" for verdict, case in verdicts}


def survey(chip, cases):
    """Only the cases that fail as edited copies run again as they are, which shows all their programs and findings."""
    edited, passed = run(chip, cases, edited=True)
    stopped = [case for case in passed if not passed[case]]
    again, passed_again = run(chip, stopped, edited=False) if stopped else ([], {})
    launches = [each for each in edited if passed[each["case"]]] + again
    programs = {each["program"] for each in launches}
    wrong = [case for case in stopped if not passed_again[case]]
    broken = {each["program"] for each in again if each["case"] in wrong}
    # Where no launch takes the blame for a case, all of them do.
    blamed = [each for each in edited if each["failure"]]
    unexplained = set(stopped) - {each["case"] for each in blamed}
    ran = {each["program"] for each in edited}
    failing = {each["program"] for each in blamed} | broken
    failing |= {each["program"] for each in again if each["case"] in unexplained}
    failing |= {each["program"] for each in again if each["notes"] and each["program"] not in ran}
    noisy = {each["program"] for each in launches if each["notes"] or each["failure"]} | broken

    sources = {source for each in launches for source in each["sources"]}
    print(f"{chip}: {len(passed)} cases, {len(programs)} distinct programs, {len(sources)} kernel source files")
    for about, bad in (("pass in silence", noisy), ("pass as a user's edited copy", failing)):
        print(f"  {len(programs - bad)} ({len(programs - bad) / len(programs):.1%}) {about}")
    print(f"  Cases that fail as they are: {', '.join(wrong) or 'none'}")
    print(f"  Cases that fail as edited copies: {', '.join(stopped) or 'none'}")
    show_findings(launches + blamed, {key(each["failure"]) for each in blamed})


def key(finding):
    """Its check, and the first line that it names."""
    check, line = re.search(r"\[check: (\w+)\]", finding), re.search(r"\w+\.\w+:\d+", finding)
    return check[1] if check else "failure", line[0] if line else finding[:100]


def show_findings(launches, faults):
    cases = defaultdict(dict)
    for each in launches:
        for finding in filter(None, (*each["notes"], each["failure"])):
            cases[key(finding)][each["case"]] = None
    for (check, line), names in sorted(cases.items()):
        print(f"  {check} at {line}{', which stops a copy' * ((check, line) in faults)}: {', '.join(names)}")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", nargs="*", help="cases or families (default: all)")
parser.add_argument("--chip", action="append", help="default: p150 and n150")
arguments = parser.parse_args()
for chip in arguments.chip or ("p150", "n150"):
    survey(chip, arguments.cases)
