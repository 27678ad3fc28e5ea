"""Tests the example models with the commands of the tutorial."""

from collections import Counter

from support import GUERRY_FIELDS, GUERRY_PARAMETERS, GUERRY_PATH, REPOSITORY_ROOT, QgisTestCase, read_rows

MODEL_INPUTS = {"input": GUERRY_PATH, "fields": GUERRY_FIELDS, "groups": 3}


def read_column(path, field_name):
    return [row[field_name] for row in read_rows(path)]


class ExampleModelTest(QgisTestCase):
    def compute_expected_regimes(self):
        """Runs SA-PCA outside a model, and returns the regime of each feature."""
        output_path = self.output_directory / "expected_regimes.gpkg"
        self.run_algorithm("indicarta:sapca", **GUERRY_PARAMETERS, GROUPS=3, COMPONENTS=2, OUTPUT=output_path)
        return read_column(output_path, "regime")

    def compute_expected_gi_z(self, pca_path):
        """Runs the hot spot analysis outside a model on the second score in `pca_path`, and returns the z-scores."""
        output_path = self.output_directory / "expected_hot_spots.gpkg"
        self.run_algorithm(
            "indicarta:hotspots", INPUT=pca_path, FIELD="score2", NEIGHBORS="nearest", OUTPUT=output_path
        )
        return read_column(output_path, "gi_z")

    def test_study_model_matches_separate_runs(self):
        output_names = ("pca", "hotspots1", "hotspots2", "gwpca", "regimes", "clusters")
        outputs = {name: self.output_directory / f"{name}.gpkg" for name in output_names}
        report_path = self.output_directory / "report.html"
        model_path = REPOSITORY_ROOT / "examples/study.model3"
        self.run_algorithm(model_path, **MODEL_INPUTS, components=2, report=report_path, **outputs)

        self.assertEqual(read_column(outputs["regimes"], "regime"), self.compute_expected_regimes())
        self.assertIn("<svg", report_path.read_text())
        self.assertEqual(read_column(outputs["clusters"], "global1"), read_column(outputs["pca"], "score1"))
        self.assertEqual(set(read_column(outputs["clusters"], "cluster")), {1, 2, 3})
        self.assertLessEqual(set(read_column(outputs["gwpca"], "winner1")), set(GUERRY_FIELDS.split(";")))
        expected_gi_z = self.compute_expected_gi_z(outputs["pca"])
        self.assertEqual(read_column(outputs["hotspots2"], "gi_z"), expected_gi_z)
        self.assertNotEqual(read_column(outputs["hotspots1"], "gi_z"), expected_gi_z)

    def test_regions_model_chains_sapca_with_native_algorithms(self):
        output_path = self.output_directory / "regions.gpkg"
        model_path = REPOSITORY_ROOT / "examples/regions.model3"
        self.run_algorithm(model_path, **MODEL_INPUTS, crs="EPSG:3035", regions=output_path)
        self.assertEqual(Counter(read_column(output_path, "regime")), {1: 1, 2: 1, 3: 1})
