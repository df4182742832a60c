"""Installs translation alone, with no TensorFlow: the console, the app, documents and the server, for lite files."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"
HINT = (
    ' If the reason is "DLL load failed", install Microsoft\'s Visual C++ Redistributable.'
    if sys.platform == "win32"
    else ""
)
IN_USE = (
    "tf_mumt.cli.translate",
    "tf_mumt.cli.serve",
    "tf_mumt.translation.backends.lite.file",
    "tui.app",
    "onnxruntime",
    "language_data.name_data",  # a server that had to compile this would hold 250 MB more
)


def install(folder: Path) -> None:
    """To save room, pip stays outside the new environment, and only the modules in use are compiled."""
    venv.create(folder, symlinks=sys.platform != "win32")
    with tempfile.TemporaryDirectory() as installer:
        venv.create(installer, with_pip=True, symlinks=sys.platform != "win32")
        pip = [Path(installer, PROGRAMS, "python"), "-m", "pip", "--python", folder]
        wanted = ["--no-deps", "--no-compile", "--requirement", PROJECT / "requirements-lite.txt", PROJECT]
        subprocess.run([*pip, "install", "--quiet", "--disable-pip-version-check", *wanted], check=True)
    trial = [folder / PROGRAMS / "python", "-I", "-c", f"import {', '.join(IN_USE)}"]
    subprocess.run(trial, check=True, env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(".venv-lite"), help="default: %(default)s"
    )
    folder = parser.parse_args().folder
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit(
            f"tf-mumt needs Python 3.11 to 3.14, not {sys.version.split()[0]}. Run this with one of those."
        )
    if (
        folder.exists()
        and not (folder / "pyvenv.cfg").exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        sys.exit(f"{folder} is neither empty nor a Python environment. Name a new folder.")
    try:
        install(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error if isinstance(error, OSError) else "a step failed, for the reason above"
        sys.exit(f"Could not install into {folder}: {cause}. Mend that, and run this again.{HINT}")
    script = folder.absolute() / PROGRAMS / "activate"
    activation = (
        subprocess.list2cmdline([script]) if sys.platform == "win32" else f". {shlex.quote(str(script))}"
    )
    print(f"Installed. In each new terminal, this makes `mumt` work in any folder:\n  {activation}")


if __name__ == "__main__":
    main()
