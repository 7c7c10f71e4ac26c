"""Halves the time that Python takes to start in a page. The build runs this inside Pyodide.

Most of a start goes on compiling the same modules again. This repacks the standard library and
numpy with those modules compiled, and without numpy's tests and headers.
"""

import importlib
import importlib.util
import marshal
import re
import sys
import zipfile
from pathlib import Path

UNUSED = re.compile(r"/(tests|f2py|include)/|_tests\.cpython|\.(pyi|pxd|a)$")


def _compiled(source: bytes, name: str) -> bytes:
    """A .pyc file that is trusted without a look at its source (PEP 552)."""
    header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
    return header + marshal.dumps(compile(source, name, "exec", dont_inherit=True))


def _repack(source: str, target: str, home: str) -> None:
    """Copy an archive whose files Python finds under `home`."""
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            if not UNUSED.search(name):
                new.writestr(name, data := old.read(name))
                if name.endswith(".py") and f"{home}/{name}" in loaded:
                    # Inside a zip, Python looks for compiled code beside its source.
                    cache = f"{name}c" if home == source else importlib.util.cache_from_source(name)
                    new.writestr(cache, _compiled(data, f"{home}/{name}"))


def main() -> None:
    """The project is at /project, and the folder with numpy's wheel at /here."""
    [wheel], [stdlib] = Path("/here").glob("*.whl"), [p for p in sys.path if p.endswith(".zip")]
    [site] = [path for path in sys.path if path.endswith("site-packages")]
    zipfile.ZipFile(wheel).extractall(site)
    sys.dont_write_bytecode = True
    sys.path.append("/project")
    importlib.invalidate_caches()
    for module in ("tools.kernel.page", "bounded_agents.exercises", "numpy.random", "numpy.ma"):
        importlib.import_module(module)
    _repack(stdlib, "/here/python_stdlib.zip", stdlib)
    _repack(str(wheel), "/here/numpy.zip", site)


if __name__ == "__main__":
    main()
