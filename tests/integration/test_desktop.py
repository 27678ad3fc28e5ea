"""Tests the plugin in the QGIS desktop on a virtual display. The scenarios are in desktop_scenarios.py."""

import os
import shutil

from support import REPOSITORY_ROOT, TIMEOUT_SECONDS, QgisTestCase

SCRIPT_DIRECTORY = REPOSITORY_ROOT / "tests/integration"


class DesktopTest(QgisTestCase):
    def run_scenario(self, scenario_name):
        """Starts the desktop, runs the scenario with the key `scenario_name` in it, and asserts that it passed."""
        if shutil.which("xvfb-run") is None:
            self.skipTest("xvfb-run is not installed")
        self.install_built_plugin()
        result_path = self.temp_directory / "result.txt"
        self.environment |= {"QT_QPA_PLATFORM": "xcb", "SCENARIO": scenario_name, "RESULT_FILE": str(result_path)}
        self.environment["PYTHONPATH"] += os.pathsep + str(SCRIPT_DIRECTORY)
        xvfb_prefix = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1500x950x24 -nolisten tcp"]
        timeout_prefix = ["timeout", "-k", "5", str(TIMEOUT_SECONDS - 10)]
        qgis_command = ["qgis", "--profiles-path", self.config_directory, "--nologo", "--noversioncheck"]
        qgis_command += ["--code", SCRIPT_DIRECTORY / "desktop_runner.py"]
        process = self.run_command([*xvfb_prefix, *timeout_prefix, *qgis_command], cwd=self.output_directory)
        result = result_path.read_text() if result_path.exists() else ""
        self.assertTrue(result == "passed", f"{result}\n{process.stdout}{process.stderr}")
        self.assertEqual(process.returncode, 0, process.stderr)

    def test_every_dialog_runs_and_loads_a_styled_layer(self):
        self.run_scenario("dialogs")

    def test_supports_selections_joins_batches_and_models(self):
        self.run_scenario("workflows")

    def test_parameters_follow_qgis_conventions(self):
        self.run_scenario("parameters")

    def test_supports_unloading_reinstalling_and_translation(self):
        self.run_scenario("life_cycle")
