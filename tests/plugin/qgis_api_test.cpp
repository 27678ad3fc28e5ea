// Tests of inputs and outputs that can be specified only with QGIS objects, not with strings.
#include <optional>

#include <qgsapplication.h>
#include <qgsprocessingalgorithm.h>
#include <qgsprocessingfeedback.h>
#include <qgsprocessingregistry.h>
#include <qgsproject.h>
#include <qgsvectorlayer.h>
#include <qgsvectorlayerjoininfo.h>

#include "plugin/common/data_source.h"
#include "plugin/common/qt_strings.h"
#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

/// Returns 200 polygons with the fields id, a and b.
Layer make_input_layer() {
  Layer layer = make_grid_layer(20, 10);
  layer.set_field("a", make_normal_matrix(200, 1, 1));
  layer.set_field("b", make_normal_matrix(200, 1, 2));
  return layer;
}

/// The target is a GeoPackage layer with one feature, in a different CRS from the input.
class AppendingSink : public ::testing::Test {
 protected:
  AppendingSink() {
    original_layer_.crs = "EPSG:4326";
    original_layer_.wkt = {"POLYGON ((5 45,6 45,6 46,5 45))"};
    target_path_ = write_temp_layer(original_layer_, "target.gpkg");
  }

  /// Appends the results of a PCA to the target, with score1 as the field a and `fid_expression` as the primary key.
  /// Returns whether the run succeeded. It is cancelled when its progress reaches `cancel_percent`.
  bool try_append_scores(const QString& fid_expression, std::optional<double> cancel_percent = std::nullopt) {
    QgsRemappingSinkDefinition mapping;
    mapping.addMappedField("a", QgsProperty::fromField("score1"));
    mapping.addMappedField("fid", QgsProperty::fromExpression(fid_expression));
    QgsProcessingOutputLayerDefinition output(to_qt(target_path_ + "|layername=target"));
    output.setRemappingDefinition(mapping);
    const QVariantMap parameters = {{"INPUT", to_qt(write_temp_layer(make_input_layer()))},
                                    {"FIELDS", "a;b"},
                                    {"OUTPUT", QVariant::fromValue(output)}};
    QgsProcessingFeedback feedback(/*logFeedback=*/false);
    QObject::connect(&feedback, &QgsFeedback::progressChanged, &feedback, [&](double percent) {
      if (cancel_percent && percent >= *cancel_percent) feedback.cancel();
    });
    QgsProcessingContext context;
    bool succeeded = false;
    QgsApplication::processingRegistry()
        ->algorithmById("indicarta:pca")
        ->run(parameters, context, &feedback, &succeeded);
    return succeeded;
  }

  Layer original_layer_ = make_input_layer().select_rows({0});
  std::string target_path_;
};

TEST_F(AppendingSink, AppendsMappedAndReprojectedFeatures) {
  ASSERT_TRUE(try_append_scores("id + 1"));
  const Layer target = read_layer(target_path_);
  ASSERT_EQ(target.size(), 201);
  const Layer expected =
      run_algorithm("pca", {{"INPUT", write_temp_layer(make_input_layer())}, {"FIELDS", "a;b"}}).read_output_layer();
  EXPECT_EQ(max_abs_difference(target.get_numbers("a").tail(200), expected.get_numbers("score1")), 0);
  EXPECT_LT(compute_bounds(target.get_shapes().points).high.y, 47);
}

TEST_F(AppendingSink, AppendsNothingIfCancelled) {
  for (const double percent : {71, 80, 98}) EXPECT_FALSE(try_append_scores("id + 1", percent));
  EXPECT_EQ(read_layer(target_path_).rows, original_layer_.rows);
}

TEST_F(AppendingSink, AppendsNothingIfLastKeyIsDuplicate) {
  EXPECT_FALSE(try_append_scores("201 - id"));
  EXPECT_EQ(read_layer(target_path_).rows, original_layer_.rows);
}

TEST(DataSource, VisitsEachLayerOfDependencyCycleOnce) {
  if (!QgsVectorLayer("?query=select 1", {}, "virtual").isValid()) GTEST_SKIP() << "this QGIS has no virtual layers";
  QgsProject& project = *QgsProject::instance();
  const QString path = to_qt(write_temp_layer(make_input_layer()));
  auto* file_layer = new QgsVectorLayer(path, "base");
  project.addMapLayer(file_layer);
  auto* virtual_layer =
      new QgsVectorLayer("?layer_ref=" + file_layer->id() + ":base&query=select id, a from base", "query", "virtual");
  project.addMapLayer(virtual_layer);
  QgsVectorLayerJoinInfo join;
  join.setJoinLayer(virtual_layer);
  join.setJoinFieldName("id");
  join.setTargetFieldName("id");
  ASSERT_TRUE(file_layer->addJoin(join));
  for (const QgsVectorLayer* layer : {file_layer, virtual_layer}) {
    EXPECT_EQ(std::ranges::count(find_underlying_sources(*layer), path, &DataSource::file), 1);
  }
  file_layer->removeJoin(virtual_layer->id());
  project.removeMapLayer(virtual_layer);
  project.removeMapLayer(file_layer);
}

TEST(DataSource, ComparesServerTablesByDatabaseSchemaAndName) {
  // The URIs are only parsed. No connection is opened.
  const auto parse_uri = [](const char* uri) { return parse_data_source("postgres", uri); };
  const DataSource areas = parse_uri(R"(dbname='gis' service='office' key='id' table="public"."areas" (geom))");
  if (areas.table.isEmpty()) GTEST_SKIP() << "this QGIS has no PostgreSQL provider";
  EXPECT_TRUE(areas.overlaps(parse_uri(R"(dbname='gis' service='office' table="public"."areas")")));
  EXPECT_FALSE(areas.overlaps(parse_uri(R"(dbname='gis' service='office' table="results"."areas")")));
  EXPECT_FALSE(areas.overlaps(parse_uri(R"(dbname='gis' service='office' table="public"."index")")));
  EXPECT_FALSE(areas.overlaps(parse_uri(R"(dbname='trial' service='office' table="public"."areas")")));
  EXPECT_TRUE(areas.overlaps(parse_uri(R"(dbname='gis' host=localhost table="areas")")));
  EXPECT_TRUE(areas.overlaps(parse_uri(R"(service='office' table="public"."areas")")));
}

}  // namespace
}  // namespace indicarta::testing
