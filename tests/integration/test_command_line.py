"""Tests the plugin as qgis_process loads and runs it."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from osgeo import gdal
from support import (
    GUERRY_FIELDS,
    GUERRY_PARAMETERS,
    GUERRY_PATH,
    SYNTHETIC_FIELDS,
    SYNTHETIC_PATH,
    TIMEOUT_SECONDS,
    QgisTestCase,
    make_qgis_process_command,
    read_rows,
)

gdal.UseExceptions()
GUERRY_ROW_COUNT = 85


def read_default_renderer(geopackage_path):
    """Returns the XML element of the renderer in the default style that `geopackage_path` stores."""
    with closing(sqlite3.connect(geopackage_path)) as connection:
        ((style_qml,),) = connection.execute("SELECT styleQML FROM layer_styles WHERE useAsDefault")
    return ElementTree.fromstring(style_qml).find("renderer-v2")


def make_layer_with_fake_count(feature_count, directory):
    """Writes a VRT of the Guerry layer that reports `feature_count` features to `directory`, and returns its path."""
    path = directory / f"{feature_count}.vrt"
    path.write_text(
        f"<OGRVRTDataSource><OGRVRTLayer name='guerry'><SrcDataSource>{GUERRY_PATH}</SrcDataSource>"
        f"<FeatureCount>{feature_count}</FeatureCount></OGRVRTLayer></OGRVRTDataSource>"
    )
    return path


def compute_sapca_energy(output_path):
    """Recomputes the energy of an output for the Guerry layer, with GROUPS=3, COMPONENTS=2 and SPATIAL_WEIGHT=0.2."""
    rows = read_rows(output_path)
    labels = np.array([row["regime"] for row in rows])
    values = np.array([[row[field] for field in GUERRY_FIELDS.split(";")] for row in rows], dtype=float)
    z_scores = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    residual_sum_of_squares = 0
    for regime in (1, 2, 3):
        members = z_scores[labels == regime]
        discarded_eigenvalues = np.linalg.eigvalsh(np.cov(members.T))[:-2]
        residual_sum_of_squares += discarded_eigenvalues.sum() * (len(members) - 1)

    with gdal.OpenEx(str(output_path), gdal.OF_VECTOR) as dataset:
        geometries = [feature.geometry().Clone() for feature in dataset.GetLayer(0)]
    same_regime_pairs = [(i, j) for i in range(GUERRY_ROW_COUNT) for j in range(i) if labels[i] == labels[j]]
    same_regime_link_count = 2 * sum(geometries[i].Intersects(geometries[j]) for i, j in same_regime_pairs)
    return 0.8 * residual_sum_of_squares - 0.2 * same_regime_link_count


def make_file_size_limiter(max_bytes):
    """Returns a `preexec_fn` that simulates a full disk by limiting each file of the child process to `max_bytes`."""

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))

    return limit_file_size


def limit_memory_and_cpu_time():
    """Limits the calling process to 4 GiB of address space and 20 seconds of CPU time."""
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def has_started_algorithm(pid):
    """Returns whether the process `pid` has used more CPU time than QGIS needs to start."""
    fields_after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user_tick_count = int(fields_after_name[11])
    return user_tick_count > 5 * os.sysconf("SC_CLK_TCK")


class SuccessfulRunTest(QgisTestCase):
    def compute_pca_scores(self, source):
        """Runs PCA on `source`, a copy of the Guerry layer, and returns the first scores in order of department."""
        output_path = self.output_directory / "scores.gpkg"
        self.run_algorithm("indicarta:pca", INPUT=source, FIELDS=GUERRY_FIELDS, OUTPUT=output_path)
        rows = sorted(read_rows(output_path), key=lambda row: int(row["dept"]))
        return [row["score1"] for row in rows]

    def test_sapca_writes_a_styled_layer_with_the_reported_energy(self):
        output_path = self.output_directory / "regimes.gpkg"
        parameters = {"GROUPS": 3, "COMPONENTS": 2, "SPATIAL_WEIGHT": 0.2, "MIN_SIZE": 10}
        results = self.run_algorithm("indicarta:sapca", **GUERRY_PARAMETERS, **parameters, OUTPUT=output_path)
        self.assertAlmostEqual(results["ENERGY"], compute_sapca_energy(output_path), places=8)

        renderer = read_default_renderer(output_path)
        self.assertEqual(renderer.get("attr"), '2 * "regime" - if("regime_p" >= 0.8, 1, 0)')
        labels = [category.get("label") for category in renderer.iter("category")]
        self.assertEqual(labels[:3], ["Verdict: stationary (descriptive map only)", "Regime 1", "Regime 1, doubtful"])
        self.assertEqual(os.listdir(self.output_directory), ["regimes.gpkg"])

        rerun_path = self.output_directory / "rerun.gpkg"
        self.run_algorithm("indicarta:sapca", INPUT=output_path, FIELDS=GUERRY_FIELDS, GROUPS=2, OUTPUT=rerun_path)
        self.assertIn('"regime_2" - if("regime_p_2"', read_default_renderer(rerun_path).get("attr"))

    def test_scores_are_equal_for_every_common_input_format(self):
        expected_scores = self.compute_pca_scores(GUERRY_PATH)
        for suffix in ("shp", "shp.zip", "geojson", "geojsonl", "fgb", "gml", "tab", "mif", "sqlite", "xlsx", "csv"):
            with self.subTest(suffix):
                input_path = self.temp_directory / f"as_{suffix.replace('.', '_')}.{suffix}"
                gdal.VectorTranslate(str(input_path), str(GUERRY_PATH))
                np.testing.assert_allclose(self.compute_pca_scores(input_path), expected_scores, atol=1e-12)

    def test_warns_if_the_source_returns_fewer_features_than_it_reports(self):
        for feature_count, expects_warning in ((GUERRY_ROW_COUNT, False), (100, True)):
            input_path = make_layer_with_fake_count(feature_count, self.temp_directory)
            process = self.try_run_algorithm(
                "indicarta:pca", INPUT=input_path, FIELDS=GUERRY_FIELDS, OUTPUT="TEMPORARY_OUTPUT"
            )
            process.check_returncode()
            self.assertEqual("but its source gave 85" in process.stdout, expects_warning)

    def test_output_is_independent_of_the_locale(self):
        input_path = self.temp_directory / "table.csv"
        input_path.write_text('name,a,b\nŁódź,1.5,"2,5"\nb,2.25,"1,0"\nc,4,"7,75"\nd,3,"5"\n', encoding="utf-8")
        rows_by_locale = {}
        for locale in ("C", "de_DE.UTF-8"):
            self.environment |= {"LC_ALL": locale, "LANG": locale}
            output_path = self.output_directory / f"{locale[0]}.shp"
            self.run_algorithm("indicarta:pca", INPUT=input_path, FIELDS="a;b", OUTPUT=output_path)
            rows_by_locale[locale] = read_rows(output_path.with_suffix(".dbf"))
        self.assertEqual(rows_by_locale["C"], rows_by_locale["de_DE.UTF-8"])
        self.assertEqual(rows_by_locale["C"][0]["name"], "Łódź")


class FailedRunTest(QgisTestCase):
    """Each test also checks that the failed run preserves an existing output and leaves no other file."""

    EXISTING_CONTENT = "previous result"

    def setUp(self):
        super().setUp()
        self.existing_output_path = self.output_directory / "result.gpkg"
        self.existing_output_path.write_text(self.EXISTING_CONTENT)

    def assert_output_directory_unchanged(self):
        self.assertEqual(os.listdir(self.output_directory), [self.existing_output_path.name])
        self.assertEqual(self.existing_output_path.read_text(), self.EXISTING_CONTENT)

    def assert_command_fails(self, command, expected_message, **options):
        """Asserts that `command` fails and prints `expected_message`. `options` are passed to subprocess.run()."""
        process = self.run_command(command, **options)
        self.assertEqual(process.returncode, 1, process.stderr)
        self.assertIn(expected_message, process.stdout + process.stderr)
        self.assert_output_directory_unchanged()

    def initialize_profile(self):
        """Makes QGIS write the files of its profile, which it could not do under a file size limit."""
        self.run_algorithm("indicarta:pca", **GUERRY_PARAMETERS, OUTPUT="TEMPORARY_OUTPUT")

    def test_rejects_an_unknown_field(self):
        command = make_qgis_process_command(
            "indicarta:sapca", INPUT=GUERRY_PATH, FIELDS="Literacy;Wealthy", OUTPUT=self.existing_output_path
        )
        self.assert_command_fails(command, "Wealthy")

    def test_rejects_an_output_that_is_the_source_of_a_virtual_layer(self):
        source_path = shutil.copy(GUERRY_PATH, self.temp_directory)
        layer_uri = f"virtual://?layer=ogr:{source_path}:base:UTF-8&query=select%20*%20from%20base"
        command = make_qgis_process_command("indicarta:pca", INPUT=layer_uri, FIELDS=GUERRY_FIELDS, OUTPUT=source_path)
        self.assert_command_fails(command, "would replace the input")

    def test_sigint_cancels_the_run(self):
        slow_parameters = {"INPUT": SYNTHETIC_PATH, "FIELDS": SYNTHETIC_FIELDS, "GROUPS": 8, "EFFORT": 1000}
        command = make_qgis_process_command(
            "indicarta:sapca", **slow_parameters, THREADS=2, OUTPUT=self.existing_output_path
        )
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                # QGIS installs its SIGINT handler just before the algorithm starts.
                deadline = time.monotonic() + TIMEOUT_SECONDS
                while not has_started_algorithm(process.pid) and time.monotonic() < deadline:
                    time.sleep(0.1)
                process.send_signal(signal.SIGINT)
                process.communicate(timeout=30)
            finally:
                process.kill()
        self.assertEqual(process.returncode, 1)
        self.assert_output_directory_unchanged()

    def test_reports_a_full_disk(self):
        self.initialize_profile()
        for file_name in ("result.gpkg", "result.shp", "result.geojson", "result.fgb"):
            with self.subTest(file_name):
                output_path = self.output_directory / file_name
                command = make_qgis_process_command("indicarta:pca", **GUERRY_PARAMETERS, OUTPUT=output_path)
                self.assert_command_fails(command, "cannot be written", preexec_fn=make_file_size_limiter(300_000))

    def test_full_disk_preserves_the_table_being_replaced(self):
        self.initialize_profile()
        for file_name, creation_options in (("database.gpkg", ""), ("database.sqlite", "-dsco SPATIALITE=YES")):
            with self.subTest(file_name):
                database_path = self.temp_directory / file_name
                gdal.VectorTranslate(
                    str(database_path), str(GUERRY_PATH), options=f"-nln old -nlt MULTIPOLYGON {creation_options}"
                )
                original_rows = read_rows(database_path)
                table_uri = f"ogr:dbname='{database_path}' table=\"old\" (geom)"
                command = make_qgis_process_command("indicarta:pca", **GUERRY_PARAMETERS, OUTPUT=table_uri)
                self.assert_command_fails(command, "cannot be written", preexec_fn=make_file_size_limiter(300_000))
                self.assertEqual(read_rows(database_path), original_rows)
                with gdal.OpenEx(str(database_path), gdal.OF_VECTOR) as dataset:
                    self.assertEqual(dataset.GetLayerCount(), 1)

    def test_reports_a_read_only_output_directory(self):
        self.output_directory.chmod(0o555)
        self.addCleanup(self.output_directory.chmod, 0o755)
        command = make_qgis_process_command("indicarta:pca", **GUERRY_PARAMETERS, OUTPUT=self.existing_output_path)
        if os.geteuid() == 0:
            # Root ignores file permissions unless it drops CAP_DAC_OVERRIDE.
            command = ["setpriv", "--bounding-set=-dac_override", *command]
        self.assert_command_fails(command, "read-only")

    def test_rejects_oversized_requests_within_memory_and_cpu_time_limits(self):
        output_path = self.existing_output_path

        def make_fake_count_parameters(feature_count):
            input_path = make_layer_with_fake_count(feature_count, self.temp_directory)
            return {"INPUT": input_path, "FIELDS": GUERRY_FIELDS, "OUTPUT": output_path}

        model_path = self.temp_directory / "huge.json"
        with model_path.open("wb") as model_file:
            model_file.truncate(5 << 30)
        grid_path = self.output_directory / "grid.tif"
        cases = [
            ("pca", make_fake_count_parameters(10_000_001), "which is the limit"),
            ("pca", make_fake_count_parameters(9_000_000), "GB of memory"),
            ("sapca", {**GUERRY_PARAMETERS, "GROUPS": 100_000, "OUTPUT": output_path}, "GROUPS"),
            ("gwpcagrid", {**GUERRY_PARAMETERS, "CELL_SIZE": 0.5, "OUTPUT": grid_path}, "CELL_SIZE"),
            ("applymodel", {"INPUT": GUERRY_PATH, "MODEL": model_path, "OUTPUT": output_path}, "the limit is"),
        ]
        for algorithm, parameters, expected_message in cases:
            with self.subTest(expected_message):
                command = make_qgis_process_command(f"indicarta:{algorithm}", **parameters, THREADS=2)
                self.assert_command_fails(command, expected_message, preexec_fn=limit_memory_and_cpu_time)


class LibraryLoaderTest(QgisTestCase):
    def test_reports_a_build_for_another_qgis_version(self):
        self.install_built_plugin()
        (build_directory,) = (self.plugin_directory / "lib").iterdir()
        build_directory.rename(build_directory.with_name("qgis3.10.1-qt5-linux-x86_64"))
        process = self.try_run_algorithm("indicarta:pca", **GUERRY_PARAMETERS, OUTPUT="TEMPORARY_OUTPUT")
        self.assertEqual(process.returncode, 1)
        self.assertEqual(process.stderr.count("cmake --install"), 1, process.stderr)
        self.assertIn("qgis3.10.1", process.stderr)
