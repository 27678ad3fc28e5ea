#include <fstream>

#include <qgscategorizedsymbolrenderer.h>
#include <qgsexpression.h>
#include <qgsexpressioncontextutils.h>
#include <qgsvectorlayer.h>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::StartsWith;

RunResult run_on_guerry(const std::string& algorithm_id, const Arguments& arguments) {
  return run_algorithm(algorithm_id, make_sample_arguments("guerry", arguments));
}

/// Returns the abstract that the desktop shows for OUTPUT. It reads a .qmd file when it adds a layer.
std::string read_abstract(const RunResult& result) {
  QgsVectorLayer layer(QString::fromStdString(result.get_text("OUTPUT")));
  bool has_metadata_file = false;
  layer.loadDefaultMetadata(has_metadata_file);
  return layer.metadata().abstract().toStdString();
}

/// Returns a GeoPackage, a Shapefile, and a table in a GeoPackage that has another layer.
std::vector<std::string> list_destinations() {
  return {make_temp_path("layer.gpkg"), make_temp_path("layer.shp"),
          "ogr:dbname='" + write_temp_layer(make_grid_layer(2, 2), "tables.gpkg") + "' table=\"layer\" (geom)"};
}

TEST(LayerMetadata, StoresVerdictInMetadataAndLegend) {
  for (const std::string& destination : list_destinations()) {
    const RunResult result = run_on_guerry("sapca", {{"GROUPS", "3"}, {"OUTPUT", destination}, {"PREFIX", "x"}});
    QgsVectorLayer layer(QString::fromStdString(result.get_text("OUTPUT")));
    EXPECT_THAT(read_abstract(result), StartsWith("Verdict: stationary. The test")) << destination;
    auto& renderer = dynamic_cast<QgsCategorizedSymbolRenderer&>(*layer.renderer());
    EXPECT_THAT(renderer.categories().front().label().toStdString(), StartsWith("Verdict: stationary (descriptive"));

    QgsExpression expression(renderer.classAttribute());
    QgsExpressionContext context({QgsExpressionContextUtils::layerScope(&layer)});
    int doubtful_count = 0;
    QgsFeatureIterator features = layer.getFeatures();
    for (QgsFeature feature; features.nextFeature(feature);) {
      context.setFeature(feature);
      const int category = renderer.categoryIndexForValue(expression.evaluate(&context));
      const bool is_doubtful = feature.attribute("xregime_p").toDouble() < 0.8;
      doubtful_count += is_doubtful ? 1 : 0;
      EXPECT_EQ(renderer.categories().at(category).label(),
                "Regime " + feature.attribute("xregime").toString() + (is_doubtful ? ", doubtful" : ""));
    }
    EXPECT_GT(doubtful_count, 0);
  }
}

TEST(LayerMetadata, VerdictDoesNotOutliveItsLayer) {
  for (const std::string& destination : list_destinations()) {
    const Arguments arguments = {{"OUTPUT", destination}};
    run_on_guerry("sapca", arguments);
    EXPECT_EQ(read_abstract(run_on_guerry("pca", arguments)), "") << destination;
  }
}

TEST(LayerMetadata, KeepsMetadataFileOfUser) {
  const std::string path = make_temp_path("described.shp");
  const std::string sidecar_path = path.substr(0, path.size() - 3) + "qmd";
  std::ofstream(sidecar_path) << "<qgis><abstract>Mine</abstract></qgis>";
  EXPECT_EQ(read_abstract(run_on_guerry("sapca", {{"OUTPUT", path}})), "Mine");
}

}  // namespace
}  // namespace indicarta::testing
