"""Copies of the project, and commands run in them."""

import os
import shutil
import subprocess

from tools.notebooks import ROOT

PARTS = ["bounded_agents", "chapters", "docs", "exercises", "tools"]


def copy_project(target):
    """All that a build reads."""
    for part in PARTS:
        shutil.copytree(ROOT / part, target / part, ignore=shutil.ignore_patterns("__pycache__"))
    for file in filter(os.path.isfile, ROOT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, target)
    return target


def environment(folder, **variables):
    """As the Makefile sets it, and free of the test that is running."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    return kept | {"PYTHONPATH": str(folder)} | variables


def run(folder, *command, fails=False, **variables):
    """What a command says."""
    env = environment(folder, **variables)
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr
