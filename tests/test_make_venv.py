"""The Makefile's choice of Python, among stand-ins that record how they were called."""

import shlex
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts" / "make-venv"


def write_program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def write_python(path, minor):
    pretend = f"import platform, sys, sysconfig; sysconfig.get_config_vars(); sys.version_info = (3, {minor})"
    check = f'exec {shlex.quote(sys.executable)} -S -c "{pretend}$2"'
    write_program(path, f'[ "$1" = -c ] && {check}\necho "{path.name} $*"')


def make_venv(folder, *python):
    environment = {"PATH": str(folder)}
    return subprocess.run(
        [SCRIPT, "env", *python], cwd=folder, env=environment, capture_output=True, text=True
    )


def test_a_python_without_wheels_is_passed_over(tmp_path):
    write_python(tmp_path / "python3", 15)
    write_python(tmp_path / "python3.12", 12)
    assert make_venv(tmp_path).stdout == "python3.12 -m venv env\n"
    write_python(tmp_path / "env/bin/python", 15)
    (tmp_path / "env/pyvenv.cfg").touch()
    assert make_venv(tmp_path).stdout == "python3.12 -m venv --clear env\n"


def test_an_environment_that_fits_is_kept(tmp_path):
    write_python(tmp_path / "env/bin/python", 11)
    write_program(tmp_path / "env/bin/pip", "")
    result = make_venv(tmp_path)
    assert (result.returncode, result.stdout) == (0, "")


def test_with_no_python_that_fits_uv_fetches_one_or_the_user_is_told(tmp_path):
    write_python(tmp_path / "python3", 10)
    refused = make_venv(tmp_path, "python3")
    assert refused.returncode == 1 and "Install Python 3.11" in refused.stderr
    write_python(tmp_path / "env/bin/python", 11)  # as uv leaves it
    write_program(tmp_path / "uv", 'echo "$*"')
    fetched = make_venv(tmp_path)
    assert (fetched.returncode, fetched.stdout) == (0, "venv --quiet --seed --python 3.11 env\n")
