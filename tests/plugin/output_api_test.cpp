// Tests of writing that need QGIS objects, or that call the writers' parts directly.
#include <qgsapplication.h>
#include <qgsprocessingalgorithm.h>
#include <qgsprocessingfeedback.h>
#include <qgsprocessingprovider.h>
#include <qgsprocessingregistry.h>
#include <qgssettings.h>
#include <qgsunsetattributevalue.h>
#include <qgsvectorlayer.h>
#include <qgsvectorlayerutils.h>

#include "plugin/common/data_source.h"
#include "plugin/common/qt_strings.h"
#include "plugin/common/sql_tables.h"
#include "plugin/output/file_transaction.h"
#include "plugin/output/staging_directory.h"
#include "tests/support/datasets.h"

namespace indicarta::testing {
namespace {

namespace fs = std::filesystem;

/// Runs a PCA of the fields a and b, and returns whether it succeeded.
bool try_run_pca(const QVariant& input, const QVariant& output) {
  QgsProcessingFeedback feedback(/*logFeedback=*/false);
  QgsProcessingContext context;
  bool succeeded = false;
  QgsApplication::processingRegistry()
      ->algorithmById("indicarta:pca")
      ->run({{"INPUT", input}, {"FIELDS", "a;b"}, {"OUTPUT", output}}, context, &feedback, &succeeded);
  return succeeded;
}

TEST(VectorWriter, GivesUnsavedFeaturesNewIds) {
  QgsVectorLayer layer(to_qt(write_temp_layer(make_small_layer())));
  ASSERT_TRUE(layer.startEditing());
  const QVariant default_key = QgsVectorLayerUtils::createFeature(&layer).attribute("fid");
  const QVariantList keys = {default_key, "Autogenerate", QVariant::fromValue(QgsUnsetAttributeValue()), QVariant(), 2,
                             20};
  for (const QVariant& key : keys) {
    QgsFeature feature = layer.getFeature(1);
    feature.setAttribute("fid", key);
    ASSERT_TRUE(layer.addFeature(feature));
  }
  const std::string geopackage = make_temp_path("output.gpkg");
  const std::string csv = make_temp_path("output.csv");
  for (const std::string& path : {geopackage, csv}) ASSERT_TRUE(try_run_pca(QVariant::fromValue(&layer), to_qt(path)));
  EXPECT_THAT(read_layer(csv).get_integers("fid"),
              ::testing::UnorderedElementsAre(1, 2, 3, 4, 5, 6, 20, 21, 22, 23, 24, 25));
  EXPECT_EQ(query_value(geopackage, "SELECT group_concat(rowid) FROM output"), "1,2,3,4,5,6,20,21,22,23,24,25");
}

TEST(VectorWriter, RestoresShapefileIfAppendingFails) {
  const fs::path path = write_temp_layer(make_small_layer(), "target.shp");
  const auto try_append = [&](const QString& expression) {
    QgsRemappingSinkDefinition mapping;
    mapping.addMappedField("a", QgsProperty::fromExpression(expression));
    QgsProcessingOutputLayerDefinition output(to_qt(path));
    output.setRemappingDefinition(mapping);
    return try_run_pca(to_qt(write_temp_layer(make_small_layer())), QVariant::fromValue(output));
  };
  const auto original_files = read_directory(path.parent_path());
  // The last value is too wide for the field.
  EXPECT_FALSE(try_append("if(id = 6, 1e29, a)"));
  EXPECT_TRUE(read_directory(path.parent_path()) == original_files);
  EXPECT_TRUE(try_append("a"));
  EXPECT_EQ(read_layer(path).size(), 12);
  EXPECT_EQ(read_directory(path.parent_path()).size(), original_files.size());
}

TEST(Provider, TemporaryRasterIsGeoTiffWhateverTheDefaultFormat) {
  constexpr auto kSetting = "qgis/configuration/default-output-raster-ext";
  QgsSettings().setValue(kSetting, "img");
  const QString default_suffix = QgsProcessingUtils::defaultRasterExtension();
  const RunResult result = try_run_algorithm(
      "gwpcagrid",
      make_sample_arguments("guerry", {{"OUTPUT", "TEMPORARY_OUTPUT"}, {"CELL_SIZE", "200000"}, {"BANDWIDTH", "60"}}));
  QgsSettings().remove(kSetting);
  ASSERT_EQ(default_suffix, "img");
  ASSERT_TRUE(result.succeeded) << result.error;
  EXPECT_THAT(result.get_text("OUTPUT"), ::testing::EndsWith(".tif"));
}

TEST(FileTransaction, RestoresEveryFileIfRenamingFails) {
  const fs::path directory = fs::path(write_temp_layer(make_small_layer(), "a.shp")).parent_path();
  const auto original_files = read_directory(directory);
  const auto get_path = [&](const char* name) { return to_qt(directory / name); };
  {
    FileTransaction transaction;
    transaction.remove_file(get_path("a.prj"), get_path("backup.prj"));
    transaction.install_file(to_qt(write_temp_file("new", "a.dbf")), get_path("a.dbf"), get_path("backup.dbf"));
    transaction.install_file(to_qt(write_temp_file("new", "a.cpg")), get_path("a.cpg"), get_path("backup.cpg"));
    EXPECT_EQ(read_file(directory / "a.dbf"), "new");
    EXPECT_THROW(transaction.install_file(get_path("missing"), get_path("a.shp"), get_path("backup.shp")),
                 fs::filesystem_error);
  }
  EXPECT_TRUE(read_directory(directory) == original_files);
}

TEST(StagingDirectory, RemovesOnlyDirectoriesOfKilledWriters) {
  const fs::path path = make_temp_path("output.gpkg");
  fs::create_directory(path.parent_path() / ".partial-backup");
  const StagingDirectory running(to_qt(path));
  // One writer was killed before it created its lock file, and one before it wrote to it.
  const std::array stale_directories = {path.parent_path() / ".partial-indicarta-a",
                                        path.parent_path() / ".partial-indicarta-b"};
  for (const fs::path& directory : stale_directories) fs::create_directory(directory);
  fs::copy(write_temp_file("", "lock"), stale_directories.back());
  run_pca({{"OUTPUT", path}});
  for (const fs::path& directory : stale_directories) EXPECT_FALSE(fs::exists(directory));
  EXPECT_TRUE(running.get_output_directory().exists());
  EXPECT_TRUE(fs::exists(path.parent_path() / ".partial-backup"));
}

TEST(SqlTables, FindsTablesButNoColumnsAliasesOrText) {
  const std::map<QString, std::string> expected_by_query = {
      {"SELECT a, b FROM Areas x, \"Ke\"\"ys\" AS y WHERE c = 'from d' ORDER BY e, f", ".areas .Ke\"ys "},
      {"(select * from (only s.t join db.\"S\" . u on f(a, b)), (select a, b from v) q, w)", "s.t S.u .v .w "},
      {"id IN (1, 2) /* from a */ AND id IN keys -- from b\n OR id IN (TABLE [c d])", ".keys .c d "},
      {"WITH q AS (SELECT 1 FROM `città`) SELECT a, b FROM q UNION SELECT c, d FROM 'e'))", ".città .q .e "}};
  for (const auto& [query, expected] : expected_by_query) {
    QString names;
    for (const SqlTableName& name : find_sql_tables(query)) names += name.schema + '.' + name.table + ' ';
    EXPECT_EQ(from_qt(names), expected);
  }
}

TEST(DataSource, RemovesPasswords) {
  EXPECT_EQ(from_qt(remove_passwords(R"(user='a' password='b \' c' PWD=d;e postgresql://f:g@h/i)")),
            "user='a' password=*** PWD=*** postgresql://f:***@h/i");
}

}  // namespace
}  // namespace indicarta::testing
