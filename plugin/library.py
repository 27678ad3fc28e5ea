"""Finds and loads the build of the shared library that is compatible with the running QGIS and the CPU."""

from __future__ import annotations

import ctypes
import platform
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from qgis.core import Qgis
from qgis.PyQt.QtCore import QT_VERSION_STR, QCoreApplication


class NoCompatibleBuildError(Exception):
    """No library can be loaded. The message tells the user how to build one."""


def _get_required_build_name() -> str:
    """Returns the name of the directory of the required build, such as "qgis3.44.1-qt5-linux-x86_64".

    The file names of QGIS's libraries contain its full version, so a build loads in exactly one version of QGIS.
    """
    qgis_version = Qgis.version().partition("-")[0]
    qt_major_version = QT_VERSION_STR[0]
    return f"qgis{qgis_version}-qt{qt_major_version}-{platform.system()}-{platform.machine()}".lower()


def _load_fastest_library(build_directory: Path, open_library: Callable[[Path], ctypes.CDLL]) -> ctypes.CDLL | None:
    """Loads the library in `build_directory` with the highest x86-64 level that the CPU supports, or returns None.

    A small probe library in the same directory detects the level. `open_library` loads both libraries.
    """
    for probe_path in build_directory.glob("cpu_level.*"):
        cpu_level = open_library(probe_path).indicarta_cpu_level()
        for level in range(cpu_level, 0, -1):
            level_name = f"x86-64-v{level}" if level > 1 else "baseline"
            library_path = build_directory / f"indicarta-{level_name}{probe_path.suffix}"
            if library_path.exists():
                return open_library(library_path)
    return None


def _open_in_place(path: Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(path))


def _open_private_copy(path: Path) -> ctypes.CDLL:
    """Loads a temporary copy of the library at `path`.

    Reinstalling the plugin overwrites its files, which crashes a process that has one of them mapped.
    """
    temp_directory = tempfile.mkdtemp(prefix="indicarta-")
    try:
        return ctypes.CDLL(shutil.copy(path, temp_directory))
    finally:
        shutil.rmtree(temp_directory, ignore_errors=True)


def _list_installed_libraries(library_root: Path) -> list[str]:
    """Returns the sorted paths of the libraries of all builds, relative to `library_root`."""
    return sorted(str(path.relative_to(library_root)) for path in library_root.glob("*/indicarta-*"))


def load_library(library_root: Path, use_private_copy: bool) -> ctypes.CDLL:
    """Loads the fastest compatible library, or raises NoCompatibleBuildError.

    `library_root` contains one directory for each build. If `use_private_copy` is true, a temporary copy is loaded, so
    that the plugin can be reinstalled while the process runs.
    """
    build_name = _get_required_build_name()
    open_library = _open_private_copy if use_private_copy else _open_in_place
    try:
        library = _load_fastest_library(library_root / build_name, open_library)
        if library is not None:
            return library
        details = ", ".join(_list_installed_libraries(library_root))
    except OSError as error:
        details = str(error)
    message = QCoreApplication.translate(
        "Indicarta",
        "Indicarta has no build that loads in this QGIS ({build_name}). Found: {details}. To build one, run this in "
        "its source directory: cmake -B build, then cmake --build build, then cmake --install build.",
    )
    raise NoCompatibleBuildError(message.format(build_name=build_name, details=details or "-"))
