"""The base class and the example layers of the integration tests, which start real QGIS programs."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
GUERRY_PATH = REPOSITORY_ROOT / "examples/guerry.gpkg"
GUERRY_FIELDS = "Crime_pers;Crime_prop;Literacy;Donations;Infants;Suicides"
GUERRY_PARAMETERS = {"INPUT": GUERRY_PATH, "FIELDS": GUERRY_FIELDS}
SYNTHETIC_PATH = REPOSITORY_ROOT / "examples/synthetic.gpkg"
SYNTHETIC_FIELDS = ";".join(f"x{number}" for number in range(1, 9))
TIMEOUT_SECONDS = 240


def make_qgis_process_command(algorithm, **parameters):
    """Returns the command that runs `algorithm`, which is a Processing id or the path of a model."""
    assignments = [f"{name}={value}" for name, value in parameters.items()]
    return ["qgis_process", "--json", "run", str(algorithm), "--", *assignments]


def read_rows(source):
    """Returns the attributes of the first layer of `source` as GDAL reads them, with one dict for each feature."""
    from osgeo import gdal

    gdal.UseExceptions()
    with gdal.OpenEx(str(source), gdal.OF_VECTOR) as dataset:
        return [feature.items() for feature in dataset.GetLayer(0)]


class QgisTestCase(unittest.TestCase):
    """Gives each test a temporary directory, an empty output directory and a new QGIS profile."""

    def setUp(self):
        self.temp_directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.temp_directory)
        self.config_directory = self.temp_directory / "config"
        self.profile_directory = self.config_directory / "profiles/default"
        self.plugin_directory = self.profile_directory / "python/plugins/indicarta"
        settings_directory = self.profile_directory / "QGIS"
        settings_directory.mkdir(parents=True)
        shutil.copy(REPOSITORY_ROOT / "tests/support/QGIS3.ini", settings_directory)
        self.environment = {
            **os.environ,
            "QGIS_CUSTOM_CONFIG_PATH": str(self.config_directory),
            "QT_QPA_PLATFORM": "offscreen",
        }
        self.output_directory = self.temp_directory / "out"
        self.output_directory.mkdir()

    def install_built_plugin(self):
        """Copies the built plugin to `plugin_directory`, and hides the original from QGIS."""
        built_plugins_directory = Path(self.environment.pop("QGIS_PLUGINPATH"))
        shutil.copytree(built_plugins_directory / "indicarta", self.plugin_directory)

    def run_command(self, command, **options):
        """Runs `command` in the test's profile with a timeout. `options` are passed to subprocess.run()."""
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options
        )

    def try_run_algorithm(self, algorithm, **parameters):
        """Runs `algorithm` in qgis_process, and returns the CompletedProcess whether or not it succeeded."""
        return self.run_command(make_qgis_process_command(algorithm, **parameters))

    def run_algorithm(self, algorithm, **parameters):
        """Runs `algorithm` in qgis_process, asserts that it succeeded, and returns its results."""
        process = self.try_run_algorithm(algorithm, **parameters)
        self.assertEqual(process.returncode, 0, process.stderr)
        return json.loads(process.stdout)["results"]
