"""Runs clang-tidy on the built sources, or on those named, and remembers what passed.

It takes the compiler's units, most of which are a folder's sources together. One is checked again
when a project file in it, its compiler flags, the checks or an environment changes. Run it after a
build: ./run oracle python .ci/tidy.py [FILE...]
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/release"
# ./run keeps its environments side by side, each named after its recipe.
PASSED = Path(sys.prefix).parent / "tidy"


def project_files_by_object(environment: Path) -> dict[Path, list[Path]]:
    """What the compiler read for each object file, less the libraries' headers."""
    listing = subprocess.check_output(
        [environment / "bin/ninja", "-C", BUILD, "-t", "deps"], text=True
    )
    files = {}
    for record in listing.strip().split("\n\n"):
        heading, *lines = record.splitlines()
        read = [os.path.normpath(BUILD / line.strip()) for line in lines]
        files[BUILD / heading.partition(": #deps")[0]] = [
            Path(name)
            for name in read
            if name.startswith(f"{ROOT}/") and not name.startswith(f"{BUILD}/")
        ]
    return files


def fingerprint(command: str, files: list[Path]) -> str:
    digest = hashlib.sha256((sys.prefix + command.replace(str(ROOT), "")).encode())
    for file in [ROOT / ".clang-tidy", Path(__file__), *files]:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def check(source: Path, stamp: Path, environment: Path) -> bool:
    # GCC searches its environment's headers unasked, so the commands do not name them.
    headers = f"--extra-arg=-idirafter{environment}/include"
    run = subprocess.run(
        ["clang-tidy", "--quiet", "-p", BUILD, headers, source], capture_output=True, text=True
    )
    if run.returncode == 0:
        stamp.touch()
    else:
        print(run.stdout + run.stderr, flush=True)
    return run.returncode == 0


def main(names: list[str]) -> int:
    entries = json.loads((BUILD / "compile_commands.json").read_bytes())
    environment = Path(entries[0]["command"].split()[0]).parents[1]
    names = names or subprocess.check_output(["git", "ls-files", "*.cpp"], text=True).splitlines()
    sources = {Path(name).resolve() for name in names}
    read = project_files_by_object(environment)
    units = [(entry, read.get(BUILD / entry["output"], [])) for entry in entries]
    units = [(entry, files) for entry, files in units if sources.intersection(files)]
    if unbuilt := sources.difference(*(files for _, files in units)):
        sys.exit(f"These have not been built: {', '.join(map(str, unbuilt))}")

    PASSED.mkdir(exist_ok=True)
    stamps = {}
    # The largest go first, so that the workers end together.
    for entry, files in sorted(units, key=lambda unit: -len(unit[1])):
        stamp = PASSED / fingerprint(entry["command"], files)
        if not stamp.exists():
            stamps[Path(entry["file"])] = stamp
    print(f"Checking {len(stamps)} of {len(units)} units", flush=True)
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        passed = list(pool.map(lambda item: check(item[0], item[1], environment), stamps.items()))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
