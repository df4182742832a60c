"""Translating and the app are meant for Windows too. This stands in for it, by taking away what it lacks."""

import subprocess
import sys

SCRIPT = """
import asyncio, builtins, os, signal, subprocess, sys

for module, names in (
    (signal, "SIGHUP SIGKILL SIGUSR1 SIGQUIT SIGPIPE SIGALRM pthread_sigmask"),
    (os, "killpg setsid getpgid sched_getaffinity fork mkfifo wait4 statvfs"),
):
    for name in names.split():
        delattr(module, name)
allowed = builtins.__import__

def checked(name, scope=None, *rest, **named):
    importer = (scope or {}).get("__name__", "")
    if name in ("fcntl", "resource", "termios", "pwd", "pty") and importer.startswith(("tf_mumt", "tui")):
        raise ModuleNotFoundError(f"{importer} imports {name}")
    return allowed(name, scope, *rest, **named)

builtins.__import__ = checked
import tf_mumt.worker, tui.app
from tf_mumt.cli.main import main

run, text, out = sys.argv[1:]
raise SystemExit(main(["runs"]) or main(["translate", run, text, "--to=de", "--engine=phrases", "-o", out]))
"""


def test_the_app_imports_and_a_file_is_translated(trained_run, tmp_path):
    (tmp_path / "in").write_text("The dog sleeps.\n")
    words = [sys.executable, "-c", SCRIPT, trained_run, tmp_path / "in", tmp_path / "out"]
    result = subprocess.run(words, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out").read_text(encoding="utf-8") not in ("", "\n", "The dog sleeps.\n")
