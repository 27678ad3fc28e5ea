"""Calls the C functions that the C++ files of this directory export."""

import ctypes
import subprocess

import numpy as np
from harness import REPOSITORY_ROOT


def convert_to_c(value):
    """Converts an array to a pointer, a str to bytes, a float to a double, and any other `value` to an int64."""
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return ctypes.c_void_p(value.ctypes.data)
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, float):
        return ctypes.c_double(value)
    return ctypes.c_int64(int(value))


class CoreLibrary:
    """The shared library of one suite. Create it at module level, so that no measurement includes its build."""

    def __init__(self, name):
        """Builds and loads the target bench_`name`, whose source is `name`.cpp."""
        subprocess.run([REPOSITORY_ROOT / "run", "build", f"bench_{name}"], check=True)
        self._library = ctypes.CDLL(str(REPOSITORY_ROOT / f"build/tests/bench/libbench_{name}.so"))

    def call_function(self, function_name, *arguments):
        """Calls the C function `function_name`, which must return a double, with the converted `arguments`."""
        function = getattr(self._library, function_name)
        function.restype = ctypes.c_double
        return function(*map(convert_to_c, arguments))
