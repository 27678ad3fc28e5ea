// Tests how outputs are staged and committed, and how inputs and unrelated files are protected from them.
#include "tests/support/datasets.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
namespace fs = std::filesystem;

constexpr const char* kInputOverlapMessage = "would replace the input";
/// These progress percentages are at the start and at the end of the writing phase.
constexpr std::array<double, 2> kWritingPercentages = {71, 98};

Vector read_scores(const RunResult& result) { return result.read_output_layer().get_numbers("score1"); }

TEST(Destination, ReplacesGeoPackageTableOnlyOnSuccess) {
  const std::string path = write_temp_layer(make_small_layer());
  Arguments arguments = {{"INPUT", path},
                         {"FIELDS", "a;b"},
                         {"OUTPUT", make_geopackage_uri(path, "result")},
                         {"OUTPUT_LOADINGS", make_geopackage_uri(path, "loadings")}};
  run_algorithm("pca", arguments);
  arguments["PREFIX"] = "new_";
  for (const double percent : kWritingPercentages) EXPECT_FALSE(try_run_algorithm("pca", arguments, percent).succeeded);
  EXPECT_TRUE(read_layer(path, "result").has_field("score1"));

  EXPECT_EQ(run_algorithm("pca", arguments).get_text("OUTPUT"), path + "|layername=result");
  EXPECT_TRUE(read_layer(path, "result").has_field("new_score1"));
  EXPECT_TRUE(read_layer(path, "loadings").has_field("loading"));
  EXPECT_EQ(read_layer(path, "input").rows, make_small_layer().rows);
  EXPECT_THAT(list_layer_names(path), ::testing::UnorderedElementsAre("input", "result", "loadings", "layer_styles"));
}

TEST(Destination, ReplacesSpatiaLiteTableOnlyOnSuccess) {
  const std::string path = write_container("areas.sqlite", "SQLite", {"areas"});
  for (const char* provider : {"ogr", "spatialite"}) {
    SCOPED_TRACE(provider);
    const auto make_arguments = [&](const std::string& table, const std::string& prefix) -> Arguments {
      return {{"INPUT", path + "|layername=areas"},
              {"FIELDS", "a;b"},
              {"PREFIX", prefix},
              {"OUTPUT", std::format("{}:dbname='{}' table=\"{}\" (shape)", provider, path, table)}};
    };
    run_algorithm("pca", make_arguments("Result-1", "Old "));
    for (const double percent : kWritingPercentages) {
      EXPECT_FALSE(try_run_algorithm("pca", make_arguments("Result-1", "New "), percent).succeeded);
    }
    EXPECT_EQ(read_layer(path, "Result-1").get_numbers("Old score1").size(), 6);

    run_algorithm("pca", make_arguments("Result-1", "New "));
    EXPECT_EQ(max_abs_difference(read_layer(path, "Result-1").get_numbers("New score1"), read_scores(run_pca())), 0);
    EXPECT_EQ(read_layer(path, "Result-1").wkt, read_layer(path, "areas").wkt);
    EXPECT_THAT(get_error_message("pca", make_arguments("areas", "")), HasSubstr(kInputOverlapMessage));
    EXPECT_EQ(read_directory(fs::path(path).parent_path()).size(), 1);

    const GDALDatasetUniquePtr dataset = open_dataset(path);
    EXPECT_STREQ(dataset->GetLayerByName("Result-1")->GetGeometryColumn(), "shape");
    OGRLayer* spatial_index = dataset->ExecuteSQL("SELECT * FROM \"idx_Result-1_shape\"", nullptr, nullptr);
    ASSERT_NE(spatial_index, nullptr);
    EXPECT_EQ(spatial_index->GetFeatureCount(), 6);
    dataset->ReleaseResultSet(spatial_index);
  }
}

TEST(Destination, AddsTableToSpatiaLiteFileWithAnyExtension) {
  const std::string path = write_container("areas.data", "SQLite", {"areas"});
  run_pca({{"OUTPUT", "spatialite:dbname='" + path + "' table=\"result\" (geom)"}});
  EXPECT_THAT(list_layer_names(path), ::testing::IsSupersetOf({"areas", "result"}));
}

TEST(Destination, ReplacesTableWithNonAsciiName) {
  const std::string path = make_temp_path("output.gpkg");
  const std::string uri = make_geopackage_uri(path, "città");
  run_pca({{"OUTPUT", uri}});
  run_pca({{"OUTPUT", uri}, {"PREFIX", "new_"}});
  EXPECT_TRUE(read_layer(path, "città").has_field("new_score1"));
}

TEST(Destination, PreservesShapefilesWithSimilarNames) {
  const fs::path input = write_temp_layer(make_small_layer(), "res1.shp");
  const fs::path directory = input.parent_path();
  write_layer(make_small_layer(), directory / "keep.shp");
  run_pca({{"INPUT", input}, {"OUTPUT", directory / "res[1].shp"}});
  const RunResult result =
      run_pca({{"INPUT", input}, {"OUTPUT", directory / "Keep.SHP"}, {"OUTPUT_LOADINGS", directory / "load.dbf"}});
  EXPECT_EQ(result.read_output_layer().wkt.size(), 6);
  EXPECT_TRUE(result.read_output_layer("OUTPUT_LOADINGS").has_field("loading"));
  EXPECT_EQ(read_layer(input).rows, make_small_layer().rows);
  EXPECT_EQ(read_layer(directory / "keep.shp").rows, make_small_layer().rows);
}

TEST(Destination, ThrowsOnDbfFileOfShapefile) {
  const fs::path input = write_temp_layer(make_small_layer(), "input.shp");
  const fs::path directory = input.parent_path();
  write_layer(make_small_layer(), directory / "other.shp");
  for (const char* file_name : {"input.dbf", "other.dbf"}) {
    EXPECT_THAT(get_pca_error({{"INPUT", input}, {"OUTPUT_LOADINGS", directory / file_name}}),
                ::testing::AnyOf(HasSubstr(kInputOverlapMessage), HasSubstr("part of the dataset \"other.shp\"")));
    EXPECT_EQ(read_layer(directory / file_name).rows, make_small_layer().rows);
  }
}

TEST(Destination, ThrowsOnMissingDirectory) {
  EXPECT_THAT(get_pca_error({{"OUTPUT", make_temp_path("missing/output.gpkg")}}),
              HasSubstr("directory does not exist"));
}

TEST(Destination, ThrowsOnAddingTableToSpreadsheet) {
  const std::string workbook = write_temp_file("sheets", "book.xlsx");
  EXPECT_THAT(get_pca_error({{"OUTPUT", "ogr:dbname='" + workbook + "' table=\"new\""}}), HasSubstr("cannot be added"));
}

TEST(Destination, ReturnsPathWithAppendedDefaultExtension) {
  EXPECT_EQ(run_pca({{"OUTPUT", make_temp_path("out.json")}}).read_output_layer().size(), 6);
}

TEST(Destination, WritesToVirtualFileSystem) {
  const RunResult result = run_pca({{"OUTPUT", "/vsimem/output.gpkg"}});
  EXPECT_THAT(result.get_text("OUTPUT"), ::testing::StartsWith("/vsimem/output.gpkg"));
  EXPECT_TRUE(read_layer("/vsimem/output.gpkg").has_field("score1"));
}

TEST(Destination, ReplacesMapInfoTableWithUpperCaseExtension) {
  const std::string path = make_temp_path("output.TAB");
  run_pca({{"OUTPUT", path}});
  EXPECT_TRUE(run_pca({{"OUTPUT", path}, {"PREFIX", "n"}}).read_output_layer().has_field("nscore1"));
}

TEST(Destination, RemovesStaleCsvtSidecar) {
  const fs::path output = write_temp_file("id,a,b,score1,residual\n1,1,1,1,1\n", "out.csv");
  fs::copy(write_temp_file("Integer,Integer,Integer,Integer,Integer\n", "out.csvt"), output.parent_path());
  EXPECT_LT(max_abs_difference(read_scores(run_pca({{"OUTPUT", output}})), read_scores(run_pca())), 1e-13);
}

TEST(OutputWriter, ThrowsOnInputTableInDifferentLetterCase) {
  const std::string input = write_temp_layer(make_small_layer());
  EXPECT_THAT(get_pca_error({{"INPUT", input}, {"OUTPUT", make_geopackage_uri(input, "INPUT")}}),
              HasSubstr(kInputOverlapMessage));
}

TEST(OutputWriter, ThrowsOnEquivalentPathToInput) {
  const fs::path input = write_temp_layer(make_small_layer());
  fs::create_symlink(input, input.parent_path() / "link.gpkg");
  for (const char* file_name : {"link.gpkg", "./input.gpkg", "input"}) {
    EXPECT_THAT(
        get_pca_error({{"INPUT", input.string() + "|layername=input"}, {"OUTPUT", input.parent_path() / file_name}}),
        HasSubstr(kInputOverlapMessage))
        << file_name;
  }
}

TEST(OutputWriter, ThrowsOnPathThatEqualsInputAfterExtensionIsAppended) {
  const fs::path input = write_temp_layer(make_small_layer(), "map.json.geojson");
  EXPECT_THAT(get_pca_error({{"INPUT", input}, {"OUTPUT", input.parent_path() / "map.json"}}),
              HasSubstr(kInputOverlapMessage));
}

TEST(OutputWriter, ThrowsOnUnderlyingFileOfInput) {
  const std::string path = write_temp_layer(make_small_layer());
  const std::string vrt_path = write_temp_file(
      std::format("<OGRVRTDataSource><OGRVRTLayer name='input'><SrcDataSource>{}</SrcDataSource></OGRVRTLayer>"
                  "</OGRVRTDataSource>",
                  path),
      "input.vrt");
  for (const std::string& input : {vrt_path, "GPKG:" + path + ":input"}) {
    EXPECT_THAT(get_pca_error({{"INPUT", input}, {"OUTPUT", path}}), HasSubstr(kInputOverlapMessage)) << input;
  }
}

TEST(OutputWriter, ThrowsOnCsvFileOfInputDirectory) {
  const fs::path path = write_temp_file("a,b\n1,2\n2,1\n4,5\n", "table.csv");
  fs::copy(path, path.parent_path() / "other.csv");
  EXPECT_THAT(get_pca_error({{"INPUT", path.parent_path().string() + "|layername=table"}, {"OUTPUT", path}}),
              HasSubstr(kInputOverlapMessage));
}

TEST(OutputWriter, WritesStyleSidecarUnlessInputSharesItsName) {
  const fs::path input = write_temp_layer(make_small_layer(), "map.shp");
  const fs::path directory = input.parent_path();
  run_pca({{"INPUT", input}, {"OUTPUT", directory / "map.geojson"}});
  EXPECT_FALSE(fs::exists(directory / "map.qml"));
  run_pca({{"INPUT", input}, {"OUTPUT", directory / "new.geojson"}});
  EXPECT_THAT(read_file(directory / "new.qml"), HasSubstr("score1"));
}

}  // namespace
}  // namespace indicarta::testing
