"""Put beside the book all that it needs to run Python: Pyodide, numpy, the editor, the library.

The first three are fetched once, into ``_build/vendor``. Whatever cannot be fetched, the pages
load from a public host. ``_live/index.json`` tells them which.
"""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from .notebooks import ROOT

#: Names a folder or an address that stands in for Pyodide's own host of packages.
MIRROR = "PYODIDE_PACKAGES"
CDN = "https://cdn.jsdelivr.net"
#: The build of numpy for the Python and the platform of the Pyodide in package.json.
NUMPY = ["numpy==2.6.0", "--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32"]
PYODIDE = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
]
#: The editor's modules, and the file of each.
EDITOR = {
    **{
        f"@codemirror/{name}": "dist/index.js"
        for name in (
            "autocomplete",
            "commands",
            "lang-python",
            "language",
            "state",
            "streamparser",
            "view",
        )
    },
    **{f"@lezer/{name}": "dist/index.js" for name in ("common", "highlight", "lr", "python")},
    "@marijn/find-cluster-break": "src/index.js",
    "crelt": "index.js",
    "style-mod": "src/style-mod.js",
    "w3c-keyname": "index.js",
}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _fetch(folder: Path, command: list[str], files: list[Path]) -> str | None:
    """Run a command in a new folder that holds `files`, unless it has been. Say why it failed."""
    if folder.exists():
        return None
    if (program := shutil.which(command[0])) is None:
        return f"{command[0]} is not installed"
    partial = folder.with_name(f"{folder.name}.part")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for file in files:
        shutil.copy(file, partial)
    done = subprocess.run([program, *command[1:]], cwd=partial, capture_output=True, text=True)
    if done.returncode:
        return f"{Path(program).name} failed: {done.stderr.strip()[-300:]}"
    partial.rename(folder)
    return None


def _library(own_checks: Sequence[Path]) -> bytes:
    """The library, the kernel and an instructor's checks, as a zip that changes only with them."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for package in (ROOT / "bounded_agents", ROOT / "tools" / "kernel"):
            for path in sorted(package.rglob("*.py")):
                entry = zipfile.ZipInfo(path.relative_to(package.parent).as_posix())
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
        for path in own_checks:
            archive.writestr(zipfile.ZipInfo(path.name), path.read_bytes())
    return file.getvalue()


def publish(
    vendor: Path, target: Path, report: Callable[[str], None], own_checks: Sequence[Path] = ()
) -> None:
    """Fill `target`. Each name holds a version, so that no browser mixes two editions."""
    shutil.rmtree(target, ignore_errors=True)

    def put(name: str, data: bytes) -> str:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(data)
        return name

    lock = (ROOT / "package-lock.json").read_bytes()
    versions = {name: each.get("version") for name, each in json.loads(lock)["packages"].items()}
    npm = vendor / f"npm-{_digest(lock)}"
    command = ["npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
    if lacking := _fetch(npm, command, [ROOT / "package.json", ROOT / "package-lock.json"]):
        report(f"The pages will load Pyodide and the editor from {CDN}, because {lacking}.")

    def module(name: str, file: str) -> str:
        address = f"npm/{name}@{versions[f'node_modules/{name}']}/{file}"
        if lacking:
            return f"{CDN}/{address}"
        for licence in (npm / "node_modules" / name).glob("LICENSE*"):
            put(address.removesuffix(file) + licence.name, licence.read_bytes())
        return put(address, (npm / "node_modules" / name / file).read_bytes())

    wheels = vendor / f"numpy-{_digest(str(NUMPY).encode())}"
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", *NUMPY]
    if failure := _fetch(wheels, download, []):
        report(f"The pages will load numpy from Pyodide's host, because {failure}.")
    numpy, stdlib = next(wheels.glob("*.whl"), None), None
    if numpy and not lacking:
        script = ROOT / "tools" / "precompile.mjs"
        recipe = lock + numpy.name.encode() + script.with_suffix(".py").read_bytes()
        compiled, pyodide = vendor / f"compiled-{_digest(recipe)}", npm / "node_modules" / "pyodide"
        if failure := _fetch(compiled, ["node", str(script), str(pyodide), str(ROOT)], [numpy]):
            report(f"Python will start more slowly in the pages, because {failure}.")
        else:
            numpy, stdlib = compiled / "numpy.zip", compiled / "python_stdlib.zip"

    packages = os.environ.get(MIRROR) or f"{CDN}/pyodide/v{versions['node_modules/pyodide']}/full"
    if "://" not in packages:
        if not Path(packages, "pyodide-lock.json").exists():
            raise FileNotFoundError(f"{MIRROR} is {packages}, which has no pyodide-lock.json.")
        shutil.copytree(packages, target / "packages", copy_function=shutil.copyfile)
        (target / "packages").chmod(0o755)
        packages = "packages"

    def versioned(name: str, data: bytes) -> str:
        return put(name.replace(".", f"-{_digest(data)}."), data)

    loader, *_ = [module("pyodide", file) for file in PYODIDE]
    index = {
        "pyodide": loader.removesuffix(PYODIDE[0]),
        "stdlib": versioned(stdlib.name, stdlib.read_bytes())
        if stdlib
        else module("pyodide", "python_stdlib.zip"),
        "numpy": numpy and versioned("numpy.zip", numpy.read_bytes()),
        "library": versioned("library.zip", _library(own_checks)),
        "worker": versioned("worker.js", (ROOT / "tools" / "static" / "worker.js").read_bytes()),
        "editor": {name: module(name, file) for name, file in EDITOR.items()},
        "packages": packages.rstrip("/") + "/",
    }
    put("index.json", json.dumps(index, indent=1).encode())
