"""Tests both installation methods outside the checkout. `./run test-package` runs this file."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

from support import GUERRY_PARAMETERS, REPOSITORY_ROOT, QgisTestCase


class InstallationTest(QgisTestCase):
    def setUp(self):
        """Removes the toolchain's prefix and the built plugin from the search paths of QGIS."""
        super().setUp()
        self.toolchain_prefix = str(Path(os.environ["CXX"]).parents[1])
        self.assertFalse(Path(os.environ["QGIS_PREFIX_PATH"], "bin/c++").exists())
        self.environment["PATH"] = self.environment["PATH"].replace(f"{self.toolchain_prefix}/bin:", "")
        del self.environment["QGIS_PLUGINPATH"]

    def run_sapca_and_get_cpu_level(self):
        """Runs SA-PCA, and returns the CPU level in the name of the library that the dynamic linker loaded."""
        self.environment |= {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(self.temp_directory / "linker_log")}
        for log_path in self.temp_directory.glob("linker_log.*"):
            log_path.unlink()
        parameters = {"GROUPS": 3, "COMPONENTS": 2, "SPATIAL_WEIGHT": 0.2, "MIN_SIZE": 10}
        output_path = self.output_directory / "a.gpkg"
        results = self.run_algorithm("indicarta:sapca", **GUERRY_PARAMETERS, **parameters, OUTPUT=output_path)
        self.assertLess(results["ENERGY"], 6)

        linker_log = "".join(path.read_text() for path in self.temp_directory.glob("linker_log.*"))
        self.assertNotIn(self.toolchain_prefix, linker_log)
        (cpu_level,) = set(re.findall(r"indicarta-([\w-]+)\.so", linker_log))
        return cpu_level

    def test_zip_has_no_build_paths_and_loads_the_fastest_library(self):
        (archive_path,) = (REPOSITORY_ROOT / "dist").glob("indicarta-*.zip")
        with zipfile.ZipFile(archive_path) as archive:
            top_level_names = {name.partition("/")[0] for name in archive.namelist()}
            self.assertEqual(top_level_names, {"indicarta"})
            for name in archive.namelist():
                for build_path in (str(REPOSITORY_ROOT), os.environ["INDICARTA_CACHE"]):
                    self.assertFalse(build_path.encode() in archive.read(name), f"{name} contains {build_path}")
            archive.extractall(self.plugin_directory.parent)

        has_avx2 = " avx2 " in Path("/proc/cpuinfo").read_text()
        self.assertEqual(self.run_sapca_and_get_cpu_level(), "x86-64-v3" if has_avx2 else "baseline")
        avx2_library_path = next(self.plugin_directory.glob("lib/*/indicarta-x86-64-v3.so"))
        avx2_library_path.unlink()
        self.assertEqual(self.run_sapca_and_get_cpu_level(), "baseline")

    def test_installation_from_a_clone_runs_without_its_build_directory(self):
        clone_directory = self.temp_directory / "clone"
        build_directory = clone_directory / "build"
        subprocess.run(["git", "clone", "--quiet", REPOSITORY_ROOT.as_uri(), clone_directory], check=True)
        subprocess.run([clone_directory / "run", "build"], check=True, timeout=3000)
        subprocess.run(["cmake", "--install", build_directory, "--prefix", self.profile_directory], check=True)
        build_directory.rename(clone_directory / "renamed_build")
        self.run_sapca_and_get_cpu_level()
