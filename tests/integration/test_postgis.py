"""Tests PostGIS tables as input and output. The tests start a server in a temporary directory, with no TCP port."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from osgeo import gdal
from support import GUERRY_FIELDS, GUERRY_PATH, TIMEOUT_SECONDS, QgisTestCase, read_rows

gdal.UseExceptions()
# These are the program directories of the PostgreSQL versions that have PostGIS, in Debian's layout.
POSTGRES_BIN_DIRECTORIES = [
    Path("/usr/lib/postgresql", control_path.parents[1].name, "bin")
    for control_path in Path("/usr/share/postgresql").glob("*/extension/postgis.control")
]
PASSWORD = "opensesame"


@unittest.skipUnless(POSTGRES_BIN_DIRECTORIES, "PostGIS is not installed")
class PostgisTest(QgisTestCase):
    @classmethod
    def setUpClass(cls):
        """Starts the server, and imports the Guerry layer as the table `areas`."""
        server_directory = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, server_directory)
        # PostgreSQL does not run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(server_directory, user)

        def run_program(program_name, *arguments):
            command = [POSTGRES_BIN_DIRECTORIES[0] / program_name, "--pgdata=data", *arguments]
            subprocess.run(
                command, cwd=server_directory, user=user, stdout=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS, check=True
            )

        run_program("initdb", "--username=analyst", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run_program("pg_ctl", "start", "--log=log", f"--options=-F -h '' -p 5432 -k {server_directory}")
        cls.addClassCleanup(run_program, "pg_ctl", "stop", "--mode=immediate")
        cls.connection_info = (
            f"dbname='postgres' host={server_directory} port=5432 user='analyst' password='{PASSWORD}'"
        )
        cls.ogr_source = f"PG:{cls.connection_info}"
        cls.execute_sql("CREATE EXTENSION postgis")
        gdal.VectorTranslate(cls.ogr_source, str(GUERRY_PATH), layerName="areas", layerCreationOptions=["LAUNDER=NO"])

    @classmethod
    def execute_sql(cls, statement):
        with gdal.OpenEx(cls.ogr_source, gdal.OF_VECTOR | gdal.OF_UPDATE) as database:
            database.ExecuteSQL(statement)

    def make_table_uri(self, table_name, options="", geometry_column="geom"):
        """Returns the URI of `table_name` for QGIS's postgres provider."""
        return f"postgres://{self.connection_info} {options} table={table_name} ({geometry_column})"

    def read_table(self, table_name):
        return read_rows(f"{self.ogr_source} tables={table_name}")

    def get_pca_error_message(self, **parameters):
        """Runs PCA with `parameters`, asserts that it fails, and returns its standard error."""
        parameters.setdefault("FIELDS", GUERRY_FIELDS)
        process = self.try_run_algorithm("indicarta:pca", **parameters)
        self.assertNotEqual(process.returncode, 0)
        return process.stderr

    def test_tables_and_files_give_equal_results(self):
        parameters = {"FIELDS": GUERRY_FIELDS, "GROUPS": 3}
        output_path = self.output_directory / "regimes.gpkg"
        self.run_algorithm("indicarta:sapca", INPUT=GUERRY_PATH, OUTPUT=output_path, **parameters)
        input_uri = self.make_table_uri('"public"."areas"')
        output_uri = self.make_table_uri('"public"."regimes"')
        self.run_algorithm("indicarta:sapca", INPUT=input_uri, OUTPUT=output_uri, **parameters)
        table_rows_by_id = {row["id"]: row for row in self.read_table("regimes")}
        file_rows_by_id = {row["id"]: row for row in read_rows(output_path)}
        self.assertEqual(table_rows_by_id, file_rows_by_id)

    def test_fails_if_the_query_fails_after_the_first_fetch(self):
        # QGIS fetches 2,000 rows at a time, and row 4,500 divides by zero.
        self.execute_sql(
            "CREATE VIEW rates AS SELECT id, sin(id) AS a, cos(id) / (id <> 4500)::int AS b,"
            " ST_Point(id, 0, 3857) AS geom FROM generate_series(1, 6000) AS id"
        )
        output_path = self.output_directory / "scores.gpkg"
        for options in ("", "estimatedmetadata=true"):
            view_uri = self.make_table_uri('"public"."rates"', f"key='id' type=Point srid=3857 {options}")
            message = self.get_pca_error_message(INPUT=view_uri, FIELDS="a;b", OUTPUT=output_path)
            self.assertRegex(message, "could not be read in full.*division by zero")
            self.assertEqual(list(self.output_directory.iterdir()), [])

    def test_rejects_an_output_that_is_the_input_table_under_another_uri(self):
        original_rows = self.read_table("areas")
        qualified_uri = self.make_table_uri('"public"."areas"')
        for input_uri, output_uri in [
            (qualified_uri, self.make_table_uri('"areas"')),
            (f"{self.ogr_source}|layername=areas", qualified_uri),
            (f"{self.ogr_source} tables=areas", qualified_uri),
            (self.make_table_uri('"(SELECT * FROM Areas WHERE dept < 50)"', "key='dept'"), qualified_uri),
        ]:
            self.assertIn("would replace the input", self.get_pca_error_message(INPUT=input_uri, OUTPUT=output_uri))
        self.assertEqual(self.read_table("areas"), original_rows)

    def test_replaces_a_table_only_if_every_row_is_written(self):
        def list_tables():
            query = "SELECT tablename FROM pg_tables ORDER BY 1"
            with gdal.OpenEx(self.ogr_source, gdal.OF_VECTOR) as database, database.ExecuteSQL(query) as rows:
                return [row["tablename"] for row in rows]

        self.execute_sql("CREATE TABLE keyed AS SELECT 'old' AS version; CREATE VIEW keyed_view AS TABLE keyed")
        original_tables = list_tables()
        # The last case fails because a view uses the old table.
        for output_uri, cause in [
            (self.make_table_uri('"public"."keyed"', "key='region'"), "duplicate key"),
            (self.make_table_uri('"public"."keyed"', geometry_column="name"), "name of its geometry column"),
            (self.make_table_uri('"absent"."keyed"'), "absent"),
            (self.make_table_uri('"keyed"'), "keyed_view"),
        ]:
            message = self.get_pca_error_message(INPUT=GUERRY_PATH, OUTPUT=output_uri)
            self.assertIn(cause, message)
            self.assertNotIn(PASSWORD, message)
            self.assertEqual(self.read_table("keyed"), [{"version": "old"}])
        self.execute_sql("DROP VIEW keyed_view")
        self.run_algorithm("indicarta:pca", INPUT=GUERRY_PATH, FIELDS=GUERRY_FIELDS, OUTPUT=output_uri)
        self.assertIn("score1", self.read_table("keyed")[84])
        self.assertEqual(list_tables(), original_tables)

    def test_report_contains_the_table_name_but_not_the_password(self):
        report_path = self.output_directory / "report.html"
        outputs = {"OUTPUT": "TEMPORARY_OUTPUT", "OUTPUT_HTML_FILE": report_path}
        for input_uri in (self.make_table_uri('"public"."areas"'), f"{self.ogr_source}|layername=areas"):
            self.run_algorithm("indicarta:pca", INPUT=input_uri, FIELDS=GUERRY_FIELDS, **outputs)
            self.assertIn("Layer: areas<", report_path.read_text())
            self.assertNotIn(PASSWORD, report_path.read_text())
