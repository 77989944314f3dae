"""Installs a wheel of the package, with bytecode, as a user would have it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def _run(*command: object, given: bytes | None = None) -> bytes:
    words = list(map(str, command))
    if not shutil.which(words[0]):
        raise SystemExit(f"The benchmark needs {words[0]}.")
    done = subprocess.run(words, cwd=ROOT, input=given, capture_output=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr.decode()}")
    return done.stdout


def install(venv: Path, commit: str | None = None) -> Path:
    """Of the working tree or of a commit, with this tree's locked libraries. Returns the programs' folder."""
    print(f"Installing {commit or 'the working tree'} in {venv}", file=sys.stderr)
    if not venv.exists():
        _run("uv", "venv", "--python", sys.executable, venv)
    with tempfile.TemporaryDirectory() as scratch:
        if commit:
            _run("tar", "x", "-C", scratch, given=_run("git", "archive", commit, "--"))
        _run(
            "uv",
            "build",
            "--quiet",
            "--python",
            sys.executable,
            "--out-dir",
            scratch,
            scratch if commit else ROOT,
        )
        locked = Path(scratch, "locked.txt")
        locked.write_bytes(_run("uv", "export", "--frozen", "--no-emit-project", "--no-hashes"))
        flags = ("--compile-bytecode", "--reinstall-package", "wavescope", "--constraints", locked)
        _run("uv", "pip", "install", "--python", venv, *flags, *Path(scratch).glob("*.whl"))
    return venv / "bin"
