"""Kills processes while they write to a GeoPackage that holds other layers.

QGIS starts once, and each writer is a fork of this process. INDICARTA_KILL_COUNT sets the number of writers to kill.
"""

import os
import random
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing

from osgeo import gdal
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback
from support import GUERRY_PATH, SYNTHETIC_FIELDS, SYNTHETIC_PATH, TIMEOUT_SECONDS, QgisTestCase

gdal.UseExceptions()
KILL_COUNT = int(os.environ.get("INDICARTA_KILL_COUNT", "6"))
# These are the progress percentages at which the output begins to be staged, and to replace the old layer.
STAGING_PERCENT = 70
COMMIT_PERCENT = 99
# The writers alternate between two versions of the layer, which differ in their fields, rows and style.
FILTERS_BY_PREFIX = {"a_": "fid > 0", "b_": "fid > 100"}


def read_table_state(database, table):
    """Returns everything that the GeoPackage stores about `table`, except times and the ids of styles."""
    queries = [
        f"SELECT * FROM {table}",
        f"SELECT * FROM rtree_{table}_geom ORDER BY id",
        f"SELECT rtreecheck('rtree_{table}_geom')",
        f"SELECT sql FROM sqlite_master WHERE tbl_name = '{table}' ORDER BY name",
        f"SELECT min_x, min_y, max_x, max_y, srs_id FROM gpkg_contents WHERE table_name = '{table}'",
        f"SELECT * FROM gpkg_geometry_columns WHERE table_name = '{table}'",
        f"SELECT * FROM gpkg_ogr_contents WHERE table_name = '{table}'",
        f"SELECT * FROM gpkg_extensions WHERE table_name = '{table}'",
    ]
    state = [database.execute(query).fetchall() for query in queries]
    style_query = "SELECT useAsDefault, styleQML LIKE '%a_score1%', styleQML LIKE '%b_score1%' FROM layer_styles"
    return [*state, database.execute(f"{style_query} WHERE f_table_name = '{table}'").fetchall()]


class KilledWriterTest(QgisTestCase):
    def setUp(self):
        super().setUp()
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        self.application = QgsApplication([], False, str(self.profile_directory))
        self.application.initQgis()
        self.addCleanup(self.application.exitQgis)
        sys.path.insert(0, os.environ["QGIS_PLUGINPATH"])
        import indicarta

        self.plugin = indicarta.classFactory(None)
        self.plugin.initProcessing()
        self.path = self.output_directory / "project.gpkg"
        gdal.VectorTranslate(str(self.path), str(GUERRY_PATH), layerName="departments")
        gdal.VectorTranslate(str(self.path), str(SYNTHETIC_PATH), layerName="cells", accessMode="update")

    def write_layer(self, prefix, start_percent, pipe):
        """Writes the version `prefix`, and a byte to `pipe` once the progress has reached `start_percent`."""
        feedback = QgsProcessingFeedback(False)
        feedback.progressChanged.connect(lambda percent: percent >= start_percent - 0.01 and os.write(pipe, b"."))
        parameters = {
            "INPUT": f"{self.path}|layername=cells|subset={FILTERS_BY_PREFIX[prefix]}",
            "FIELDS": SYNTHETIC_FIELDS,
            "PREFIX": prefix,
            "OUTPUT": str(self.path),
        }
        algorithm = self.application.processingRegistry().algorithmById("indicarta:pca")
        return algorithm.run(parameters, QgsProcessingContext(), feedback)[1]

    def run_writer(self, prefix, start_percent, kill_delay=None):
        """Forks a writer, and kills it `kill_delay` seconds after `start_percent`.

        Returns its exit code, and the seconds from `start_percent` to its end.
        """
        read_end, write_end = os.pipe()
        process_id = os.fork()
        if process_id == 0:
            succeeded = False
            try:
                signal.alarm(TIMEOUT_SECONDS)
                succeeded = self.write_layer(prefix, start_percent, write_end)
            finally:
                os._exit(0 if succeeded else 1)
        os.close(write_end)
        os.read(read_end, 1)
        start_time = time.monotonic()
        if kill_delay is not None:
            time.sleep(kill_delay)
            os.kill(process_id, signal.SIGKILL)
        exit_code = os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])
        os.close(read_end)
        self.assertIn(exit_code, (0, -signal.SIGKILL))
        return exit_code, time.monotonic() - start_time

    def read_file_state(self):
        # A program that only reads must be able to open the file, before any other has recovered it.
        with gdal.OpenEx(str(self.path), gdal.OF_VECTOR) as dataset:
            self.assertEqual(dataset.GetLayerCount(), 4)
        with closing(sqlite3.connect(self.path)) as database:
            self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            # Each writer starts with the journal mode that a GeoPackage normally has.
            database.execute("PRAGMA journal_mode = DELETE")
            return [read_table_state(database, table) for table in ("departments", "cells", "project")]

    def test_leaves_the_old_or_the_new_layer_and_the_others_intact(self):
        states = {}
        durations = {}
        for prefix, start_percent in (("a_", STAGING_PERCENT), ("b_", COMMIT_PERCENT)):
            durations[start_percent] = self.run_writer(prefix, start_percent)[1]
            states[prefix] = self.read_file_state()
        self.assertTrue(states["a_"][:2] == states["b_"][:2] and states["a_"][2] != states["b_"][2])

        generator = random.Random(1)
        outcomes = Counter()
        old_prefix, new_prefix = "b_", "a_"
        while outcomes.total() < KILL_COUNT:
            start_percent = generator.choice([STAGING_PERCENT, COMMIT_PERCENT, COMMIT_PERCENT])
            exit_code, _ = self.run_writer(new_prefix, start_percent, generator.uniform(0, durations[start_percent]))
            state = self.read_file_state()
            is_new = state == states[new_prefix]
            self.assertTrue(is_new or (exit_code != 0 and state == states[old_prefix]))
            if exit_code != 0:
                outcomes["new" if is_new else "old"] += 1
            if is_new:
                old_prefix, new_prefix = new_prefix, old_prefix
        print(f"The killed writers left these versions: {dict(outcomes)}")

        self.run_writer(new_prefix, COMMIT_PERCENT, kill_delay=0)
        self.run_writer(new_prefix, COMMIT_PERCENT)
        self.assertEqual(os.listdir(self.output_directory), [self.path.name])
