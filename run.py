"""Set up and run the project with nothing but Python 3.11 or later.

    python run.py serve [options]          start the service
    python run.py test [pytest options]    run the tests
    python run.py setup                    install everything for development, and stop

Each makes `.venv` and installs the locked dependencies, the first time and whenever they change.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def install(lock: str, extra: str) -> None:
    requirements = ROOT / "requirements" / f"{lock}.txt"
    # The path counts too: a virtual environment does not survive a move.
    sources = (ROOT / "pyproject.toml", *sorted(requirements.parent.glob("*.txt")))
    wanted = hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / f"installed-{lock}"
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing {requirements.relative_to(ROOT)} into {VENV}", file=sys.stderr)
    # What an earlier version leaves behind can hide this one, so an outdated environment is made afresh.
    outdated = any(each.read_text() != wanted for each in VENV.glob("installed-*"))
    venv.create(VENV, clear=outdated, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--constraint", str(requirements)]
    if subprocess.call([*pip, "--editable", f".{extra}"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    if subprocess.call([*pip, "--only-binary", "pyarrow", "pyarrow"]):
        print("pyarrow could not be installed here. Everything works without it but Arrow files.", file=sys.stderr)
    stamp.write_text(wanted)


def become(program: str, *arguments: str) -> None:
    """Replace this process, so that signals and the exit status are the program's own."""
    command = [str(PROGRAMS / program), *arguments]
    if os.name == "nt":  # Windows has no true exec
        # The program gets Ctrl+C too, and must be left to drain: `call` would kill it.
        for stop in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(stop, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main(task: str = "", *options: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mixstrength needs Python 3.11 or later.")
    if task == "serve":
        install("runtime", "")
        become("mixstrength", "serve", *options)
    elif task == "test":
        install("dev", "[dev]")
        os.chdir(ROOT)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
        become("python", "-m", "pytest", *options)
    elif task == "setup":
        install("dev", "[dev]")
    else:
        print(__doc__)
        sys.exit(0 if task in ("-h", "--help") else 2)


if __name__ == "__main__":
    main(*sys.argv[1:])
