// Tests that an output replaces its own earlier version, and nothing that belongs to another dataset.
#include <fstream>

#include "tests/support/datasets.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;
namespace fs = std::filesystem;

/// Expects that writing `parameter` to `path` stops with `message`, and changes nothing in its directory.
void expect_overwrite_error(const fs::path& path, const std::string& message, const std::string& parameter = "OUTPUT") {
  const auto original_files = read_directory(path.parent_path());
  EXPECT_THAT(get_pca_error({{parameter, path}}), HasSubstr(message)) << path;
  EXPECT_TRUE(read_directory(path.parent_path()) == original_files) << path;
}

TEST(DatabaseOutput, ReplacesOnlyItsOwnLayerInPlace) {
  for (const auto& [file_name, driver] : {std::pair("project.gpkg", "GPKG"), std::pair("project.sqlite", "SQLite")}) {
    SCOPED_TRACE(file_name);
    const std::string path = write_container(file_name, driver, {"roads", "project"});
    const GDALDatasetUniquePtr other_connection = open_dataset(path, GDAL_OF_UPDATE);
    run_pca({{"OUTPUT", path}});
    EXPECT_EQ(run_pca({{"OUTPUT", path}, {"PREFIX", "new_"}}).get_text("OUTPUT"), path + "|layername=project");
    query_value(*other_connection, "UPDATE roads SET a = 100");

    EXPECT_EQ(read_layer(path, "roads").get_numbers("a"), Vector::Constant(6, 100));
    EXPECT_EQ(read_layer(path, "roads").wkt, read_layer(path, "project").wkt);
    EXPECT_EQ(read_layer(path, "project").get_numbers("new_score1"),
              run_pca().read_output_layer().get_numbers("score1"));
    EXPECT_EQ(query_value(path, "SELECT count(*) FROM layer_styles"), "1");
    EXPECT_THAT(query_value(path, "SELECT styleQML FROM layer_styles"), HasSubstr("new_score1"));
    EXPECT_EQ(query_value(path, "PRAGMA integrity_check"), "ok");
  }
}

TEST(DatabaseOutput, RerunEqualsNewFileAndReturnsPlainPath) {
  const std::string path = make_temp_path("result.gpkg");
  const std::string expected_path = make_temp_path("result.gpkg");
  run_algorithm("pca", make_sample_arguments("guerry", {{"OUTPUT", path}}));
  {
    // The open connection makes the run replace the layer in place.
    const GDALDatasetUniquePtr other_connection = open_dataset(path, GDAL_OF_UPDATE);
    EXPECT_EQ(run_pca({{"OUTPUT", path}}).get_text("OUTPUT"), path);
    query_value(*other_connection, "PRAGMA user_version = 10401");
  }
  EXPECT_EQ(query_value(path, "PRAGMA user_version"), "10401");
  run_pca({{"OUTPUT", expected_path}});
  EXPECT_EQ(read_layer(path).rows, read_layer(expected_path).rows);
  EXPECT_EQ(read_layer(path).crs, "EPSG:3035");
  for (const char* query :
       {"SELECT group_concat(sql) FROM (SELECT sql FROM sqlite_master ORDER BY name)",
        "SELECT group_concat(id || minx || maxy) FROM rtree_result_geom",
        "SELECT min_x || max_y FROM gpkg_contents WHERE table_name = 'result'",
        "SELECT feature_count FROM gpkg_ogr_contents WHERE table_name = 'result'", "PRAGMA journal_mode"}) {
    EXPECT_EQ(query_value(path, query), query_value(expected_path, query));
  }
  EXPECT_EQ(read_directory(fs::path(path).parent_path()).size(), 1);
}

TEST(DatabaseOutput, RerunKeepsWhatUserAddedToFile) {
  for (const auto& [statement, query] :
       std::map<std::string, std::string>{{"CREATE TABLE notes AS SELECT 1 AS a", "SELECT count(*) FROM notes"},
                                          {"UPDATE layer_styles SET styleName = 'Mine'",
                                           "SELECT count(*) FROM layer_styles WHERE styleName = 'Mine'"}}) {
    const std::string path = make_temp_path("result.gpkg");
    run_pca({{"OUTPUT", path}});
    query_value(path, statement);
    run_pca({{"OUTPUT", path}});
    EXPECT_EQ(query_value(path, query), "1");
  }
}

TEST(DatabaseOutput, KeepsCustomCrsOfEachLayer) {
  const auto write_input = [](int central_meridian, const std::string& file_name) {
    Layer layer = make_small_layer();
    layer.crs = std::format("+proj=laea +lat_0=50 +lon_0={} +ellps=GRS80", central_meridian);
    return write_temp_layer(layer, file_name);
  };
  const std::string path = write_input(3, "first.gpkg");
  run_pca({{"INPUT", write_input(7, "input.gpkg")}, {"OUTPUT", make_geopackage_uri(path, "second")}});
  const GDALDatasetUniquePtr dataset = open_dataset(path);
  for (const auto& [table, meridian] : {std::pair("first", 3), std::pair("second", 7)}) {
    EXPECT_EQ(dataset->GetLayerByName(table)->GetSpatialRef()->GetProjParm(SRS_PP_LONGITUDE_OF_CENTER), meridian);
    EXPECT_EQ(query_value(*dataset, std::format("SELECT count(*) FROM rtree_{}_geom", table)), "6");
  }
  EXPECT_EQ(query_value(*dataset, "SELECT ST_SRID(geom) FROM second"),
            query_value(*dataset, "SELECT srs_id FROM gpkg_contents WHERE table_name = 'second'"));
}

TEST(DatabaseOutput, KeepsRasterAndStyleOfUser) {
  const std::string path = make_temp_path("project.gpkg");
  run_pca({{"OUTPUT", path}});
  query_value(path, "UPDATE layer_styles SET styleName = 'Mine'");
  {
    const char* options[] = {"APPEND_SUBDATASET=YES", "RASTER_TABLE=relief", nullptr};
    const GDALDatasetUniquePtr raster(
        GetGDALDriverManager()->GetDriverByName("GPKG")->Create(path.c_str(), 2, 2, 1, GDT_Byte, options));
    std::array<double, 6> transform = {0, 1, 0, 2, 0, -1};
    GDALSetGeoTransform(raster.get(), transform.data());
    ASSERT_EQ(raster->GetRasterBand(1)->Fill(7), CE_None);
  }
  EXPECT_EQ(run_pca({{"OUTPUT", path}}).get_text("OUTPUT"), path + "|layername=project");
  EXPECT_THAT(get_pca_error({{"OUTPUT", make_geopackage_uri(path, "relief")}}), HasSubstr("destroy the raster"));
  EXPECT_EQ(query_value(path, "SELECT count(*) FROM relief"), "1");
  EXPECT_EQ(query_value(path, "SELECT group_concat(styleName || useAsDefault) FROM layer_styles"), "Mine0,Indicarta1");
}

TEST(DatabaseOutput, WritesSeveralOutputsBesideInputOrToNewFile) {
  const std::string input = write_container("project.gpkg", "GPKG", {"areas"});
  for (const std::string& path : {input, make_temp_path("project.gpkg"), make_temp_path("project.sqlite")}) {
    const RunResult result = run_pca({{"INPUT", input + "|layername=areas"},
                                      {"OUTPUT", path},
                                      {"OUTPUT_LOADINGS", make_geopackage_uri(path, "loadings")}});
    EXPECT_TRUE(read_layer(path, "project").has_field("score1"));
    EXPECT_TRUE(read_layer(path, "loadings").has_field("loading"));
    EXPECT_EQ(result.get_text("OUTPUT_LOADINGS"), path + "|layername=loadings");
    if (path.ends_with("sqlite")) continue;
    EXPECT_EQ(result.get_text("OUTPUT"), path + "|layername=project");
  }
  EXPECT_THAT(list_layer_names(input), UnorderedElementsAre("areas", "project", "loadings", "layer_styles"));
  EXPECT_THAT(get_pca_error({{"OUTPUT", input}, {"OUTPUT_LOADINGS", input}}), HasSubstr("both are written"));
}

TEST(DatabaseOutput, FailureRestoresEveryOutput) {
  const fs::path path = write_container("project.gpkg", "GPKG", {"project", "roads"});
  const fs::path shapefile = path.parent_path() / "result.shp";
  run_pca({{"OUTPUT", shapefile}});
  // A table cannot have the name of an index.
  query_value(path, "CREATE INDEX loadings ON roads (a)");
  const std::string style = read_file(path.parent_path() / "result.qml");
  const std::size_t file_count = read_directory(path.parent_path()).size();
  for (const fs::path& output : {path, shapefile}) {
    const Arguments arguments = {
        {"OUTPUT", output}, {"PREFIX", "n"}, {"OUTPUT_LOADINGS", make_geopackage_uri(path, "loadings")}};
    EXPECT_THAT(get_pca_error(arguments), HasSubstr("cannot be written"));
  }
  EXPECT_EQ(read_layer(path, "project").rows, make_small_layer().rows);
  EXPECT_TRUE(read_layer(shapefile).has_field("score1"));
  EXPECT_EQ(read_layer(shapefile).crs, "EPSG:3035");
  EXPECT_EQ(read_file(path.parent_path() / "result.qml"), style);
  EXPECT_EQ(read_directory(path.parent_path()).size(), file_count);
}

TEST(Footprint, ProtectsTablesBehindQueriesAndViews) {
  const std::string path = write_container("p.gpkg", "GPKG", {"first", "areas", "keys"});
  query_value(path, "CREATE VIEW inner_view AS SELECT * FROM areas");
  query_value(path, "CREATE VIEW outer_view AS SELECT * FROM inner_view");
  for (const char* selection : {"|subset=SELECT * FROM areas WHERE a > 1", "|subset=SELECT * FROM outer_view",
                                "|layername=keys|subset=id IN (SELECT id FROM \"Areas\")"}) {
    EXPECT_THAT(get_pca_error({{"INPUT", path + selection}, {"OUTPUT", make_geopackage_uri(path, "areas")}}),
                HasSubstr("would replace the input"))
        << selection;
    run_pca({{"INPUT", path + selection}, {"OUTPUT", make_geopackage_uri(path, "first")}});
  }
  EXPECT_EQ(read_layer(path, "areas").rows, make_small_layer().rows);
}

TEST(Footprint, ProtectsFilesOfOtherDatasets) {
  for (const auto& [output, other] : std::map<std::string, std::string>{{"survey.tab", "survey.dat"},
                                                                        {"census.shp", "census.dbf"},
                                                                        {"grid.shp", "grid.prj"},
                                                                        {"plan.gml", "plan.xsd"},
                                                                        {"b.csv", "b.csvt"},
                                                                        {"label.xml", "label_label.csv"}}) {
    expect_overwrite_error(fs::path(write_temp_file("data", other)).replace_filename(output), other);
  }
  // A text file with the extension .tab is no MapInfo table.
  const fs::path text_table = write_temp_file("a\tb\n", "survey.tab");
  std::ofstream(fs::path(text_table).replace_extension("dat")) << "data";
  expect_overwrite_error(text_table, "survey.dat");
  const fs::path shapefile = write_temp_layer(make_small_layer(), "census.shp");
  expect_overwrite_error(fs::path(shapefile).replace_extension("prj"), "census.shp", "OUTPUT_HTML_FILE");
  expect_overwrite_error(write_temp_layer(make_small_layer()), "the database", "OUTPUT_HTML_FILE");

  const fs::path table = make_temp_path("census.dbf");
  run_pca({{"OUTPUT", table}});
  for (const char* parameter : {"OUTPUT", "OUTPUT_LOADINGS"}) {
    expect_overwrite_error(fs::path(table).replace_extension("shp"), "census.dbf", parameter);
  }
}

TEST(Footprint, ProtectsOtherLayersOfContainers) {
  for (const auto& [file_name, driver] : std::map<std::string, const char*>{{"book.xlsx", "XLSX"},
                                                                            {"book.ods", "ODS"},
                                                                            {"book.gml", "GML"},
                                                                            {"book.kml", "KML"},
                                                                            {"book.gdb", "OpenFileGDB"},
                                                                            {"book.gpkg.zip", "GPKG"}}) {
    expect_overwrite_error(write_container(file_name, driver, {"book", "budget"}), "\"budget\"");
  }
  const fs::path directory = make_temp_path("photos.gdb");
  fs::create_directory(directory);
  std::ofstream(directory / "photo.jpg") << "data";
  expect_overwrite_error(directory, "no File Geodatabase");
}

TEST(Footprint, EveryFormatReplacesItsEarlierOutput) {
  for (const std::string suffix :
       {"shp", "dbf", "tab", "gml", "kml", "csv", "xlsx", "ods", "gdb", "gpkg.zip", "sqlite", "fgb", "geojson"}) {
    SCOPED_TRACE(suffix);
    const fs::path path = make_temp_path("2024 ré-sult.v2." + suffix);
    Arguments arguments = {{"OUTPUT", path}, {"OUTPUT_LOADINGS", path.parent_path() / "loadings.shp"}};
    run_pca(arguments);
    arguments["PREFIX"] = "n";
    const RunResult result = run_pca(arguments);
    EXPECT_EQ(result.get_text("OUTPUT"), path);
    EXPECT_TRUE(result.read_output_layer().has_field("nscore1"));
    EXPECT_THAT(result.log, Not(HasSubstr("was not written")));
  }
}

TEST(Destination, WritesTargetOfSymbolicLink) {
  for (const std::string suffix : {".gpkg", ".shp", ".csv"}) {
    const fs::path target = make_temp_path("target" + suffix);
    const fs::path link = make_temp_path("link" + suffix);
    fs::create_symlink(fs::relative(target, link.parent_path()), link);
    // The target does not exist before the first run.
    for (const std::string prefix : {"a", "b"}) {
      EXPECT_TRUE(run_pca({{"OUTPUT", link}, {"PREFIX", prefix}}).read_output_layer().has_field(prefix + "score1"));
      EXPECT_TRUE(fs::is_symlink(link));
      EXPECT_TRUE(read_layer(target).has_field(prefix + "score1"));
    }
  }
}

TEST(StyleSidecar, ReplacesOnlyUneditedStyleOfOwnOutput) {
  const fs::path shapefile = make_temp_path("towns.shp");
  const fs::path style = fs::path(shapefile).replace_extension("qml");
  const fs::path geojson = fs::path(shapefile).replace_extension("geojson");
  run_pca({{"OUTPUT", shapefile}});
  run_pca({{"OUTPUT", shapefile}, {"PREFIX", "a"}});
  for (int run = 0; run < 2; ++run)
    EXPECT_THAT(run_pca({{"OUTPUT", geojson}}).log, HasSubstr("\"towns.qml\" was not written"));
  EXPECT_THAT(read_file(style), HasSubstr("ascore1"));

  fs::remove(shapefile);
  run_pca({{"OUTPUT", geojson}, {"PREFIX", "b"}});
  std::string text = read_file(style);
  ASSERT_THAT(text, HasSubstr("bscore1"));

  text.replace(text.find("bscore1"), 1, "c");
  for (const std::string& users_style : {text, std::string("<qgis/>")}) {
    std::ofstream(style) << users_style;
    run_pca({{"OUTPUT", geojson}});
    EXPECT_EQ(read_file(style), users_style);
  }
}

TEST(StyleSidecar, DoesNotOutliveItsLayer) {
  const fs::path path = make_temp_path("result.geojson");
  run_pca({{"OUTPUT", path}});
  run_pca({{"OUTPUT_LOADINGS", path}});
  EXPECT_EQ(read_directory(path.parent_path()).size(), 1);
}

}  // namespace
}  // namespace indicarta::testing
