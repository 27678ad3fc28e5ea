// Tests how input files and their geometry are read and validated.
#include <filesystem>
#include <format>

#include <cpl_vsi.h>

#include "algorithms/framework/dataset.h"
#include "tests/support/small_layer.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
namespace fs = std::filesystem;

Arguments make_input_arguments(const std::string& input) { return {{"INPUT", input}, {"FIELDS", "a;b"}}; }

Arguments make_csv_arguments(const std::string& contents) {
  return make_input_arguments(write_temp_file(contents, "t.csv"));
}

/// `path` may be in one of GDAL's virtual file systems.
void write_vsi_file(const std::string& path, const std::string& contents) {
  VSILFILE* file = VSIFOpenL(path.c_str(), "wb");
  ASSERT_NE(file, nullptr) << path;
  EXPECT_EQ(VSIFWriteL(contents.data(), 1, contents.size(), file), contents.size());
  EXPECT_EQ(VSIFCloseL(file), 0);
}

TEST(LayerReader, ThrowsOnTruncatedShapefile) {
  for (const char* truncated_name : {"truncated.dbf", "truncated.shp"}) {
    const fs::path input = write_temp_layer(make_small_layer(), "truncated.shp");
    const fs::path truncated_file = input.parent_path() / truncated_name;
    fs::resize_file(truncated_file, fs::file_size(truncated_file) - 100);
    EXPECT_THAT(get_error_message("pca", make_input_arguments(input)), HasSubstr("corrupt")) << truncated_name;
  }
}

TEST(LayerReader, ThrowsOnTooManyVariables) {
  Layer layer = make_small_layer();
  std::vector<std::string> names;
  for (int i = 0; i <= kMaxVariables; ++i) {
    names.push_back("v" + std::to_string(i));
    layer.set_field(names.back(), make_normal_matrix(6, 1, i));
  }
  EXPECT_THAT(get_error_message("pca", make_small_layer_arguments({{"FIELDS", join_field_names(names)}}, layer)),
              HasSubstr("the limit is 200"));
}

TEST(LayerReader, WarnsOnlyOfUndecodableText) {
  const auto get_log = [](const std::string& name) {
    return run_algorithm("pca", make_csv_arguments("name;a;b\nBonn;1;2\n" + name + ";2;1\nUlm;4;5\n")).log;
  };
  EXPECT_THAT(get_log("K\xF6ln"), HasSubstr("\"name\" of row 3 contains bytes that are invalid"));
  EXPECT_THAT(get_log("Köln"), ::testing::Not(HasSubstr("encoding")));
}

TEST(LayerReader, WarnsOfTableWithoutHeader) {
  const std::string input = write_temp_file("x,1,2\ny,2,1\nz,4,7\n", "headerless.csv");
  EXPECT_THAT(run_algorithm("pca", {{"INPUT", input}, {"FIELDS", "field_2;field_3"}}).log,
              HasSubstr("row 1 was read as data"));
}

TEST(LayerReader, ReadsYearsInHeaderAsNamesOnly) {
  // GDAL writes no header row for fields that have its generated names.
  const Layer sheet{.fields = {"Field1", "Field2", "Field3"},
                    .rows = {{"name", 2019.0, 2020.0}, {"x", 1.0, 2.0}, {"y", 2.0, 1.0}, {"z", 4.0, 7.0}}};
  const std::string csv = write_temp_file("name,2019,2020\nx,1,2\ny,2,1\nz,4,7\n", "years.csv");
  const std::string xlsx = write_temp_layer(sheet, "years.xlsx");
  const std::string ods = write_temp_layer(sheet, "years.ods");
  for (const std::string& input : {csv, xlsx, ods, csv + "|option:HEADERS=YES", xlsx + "|option:HEADERS=FORCE"}) {
    EXPECT_EQ(run_algorithm("pca", {{"INPUT", input}, {"FIELDS", "2019;2020"}}).get_number("USED"), 3) << input;
  }
  EXPECT_THAT(get_error_message("pca", {{"INPUT", csv}, {"FIELDS", "field_2;field_3"}}),
              HasSubstr("If it is the header"));
  EXPECT_THAT(get_error_message("pca", {{"INPUT", ods}, {"FIELDS", "Field2;Field3"}}),
              HasSubstr("If it is the header"));
}

/// The third row has an excess value.
const std::string kOverlongCsv = "a,b\n1,2\n2,5,1\n4,5\n";

TEST(CsvValidation, ThrowsOnRowWithExcessValue) {
  EXPECT_THAT(get_error_message("pca", make_csv_arguments(kOverlongCsv)), HasSubstr("Row 3 of"));
  EXPECT_THAT(get_error_message("pca", make_csv_arguments("a;b;name\n1;2;x\n\n2;1;y\n3;4;5;z\n")),
              HasSubstr("Row 5 of"));
}

TEST(CsvValidation, AcceptsQuotedSeparatorsAndBlankExcessValues) {
  const std::string byte_order_mark = "\xEF\xBB\xBF";
  const std::vector<std::string> valid_files = {
      "a,b\n1,2,\n\"2,5\",1, \n4,5\n",
      "a,b,note\n1,2,\"x,\ny,z,w,v\"\n2,1,\n4,5,\n",
      byte_order_mark + "a;b;\"x, y, z\"\r\n1,5;2,5;3,5\r\n2;1;0\r\n4;5;0\r\n",
  };
  for (const std::string& contents : valid_files) {
    EXPECT_EQ(run_algorithm("pca", make_csv_arguments(contents)).get_number("USED"), 3) << contents;
  }
}

TEST(CsvValidation, AcceptsUnpairedQuotesInsideValues) {
  EXPECT_EQ(run_algorithm("pca", make_csv_arguments("a,b,size\n1,2,5\"\n2,1,6\"\n4,5,7\n")).get_number("USED"), 3);
}

TEST(CsvValidation, ChecksFileInArchive) {
  const std::string zip_path = make_temp_path("t.zip");
  const std::string gzip_path = make_temp_path("t.csv.gz");
  write_vsi_file("/vsizip/" + zip_path + "/t.csv", kOverlongCsv);
  write_vsi_file("/vsigzip/" + gzip_path, kOverlongCsv);
  for (const std::string& input : {zip_path, "/vsizip/" + zip_path + "/t.csv", gzip_path}) {
    EXPECT_THAT(get_error_message("pca", make_input_arguments(input)), HasSubstr("Row 3 of")) << input;
  }
}

TEST(CsvValidation, ChecksOnlySelectedFileOfDirectory) {
  const std::string directory = fs::path(write_temp_file(kOverlongCsv, "invalid.csv")).parent_path();
  write_vsi_file(directory + "/valid.csv", "a,b\n1,2\n2,1\n4,5\n");
  EXPECT_THAT(get_error_message("pca", make_input_arguments(directory + "|layername=invalid")), HasSubstr("Row 3 of"));
  EXPECT_EQ(run_algorithm("pca", make_input_arguments(directory + "|layername=valid")).get_number("USED"), 3);
}

TEST(GeometryReader, ReadsOnlyPolygonsOfMixedCollections) {
  Layer layer = make_small_layer();
  layer.wkt = {"POLYGON ((0 0,3 0,3 3,0 3,0 0),(1 1,2 1,2 2,1 2,1 1))",
               "GEOMETRYCOLLECTION (POINT (9 0),CIRCULARSTRING (0 0,5 5,9 0),POLYGON ((1 1,2 1,2 2,1 2,1 1)))",
               "MULTISURFACE (CURVEPOLYGON (CIRCULARSTRING (3 0,5 0,3 0)),((7 7,8 7,8 8,7 7)))",
               "MULTIPOLYGON (((8 7,9 7,9 6,8 7)))",
               "POLYGON ((9 0,10 0,10 1,9 0))",
               "POLYGON ((20 0,21 0,21 1,20 0))"};
  const Layer output = run_algorithm("neighbors", {{"INPUT", write_temp_layer(layer)}}).read_output_layer();
  EXPECT_EQ(output.get_integers("n_neighbor"), (std::vector{2, 1, 2, 1, 0, 0}));
}

TEST(GeometryReader, ThrowsOnCoordinateAtLimit) {
  Layer layer = make_small_layer();
  layer.wkt[2] = std::format("POLYGON ((0 0,{} 0,0 1,0 0))", kMaxCoordinate);
  EXPECT_THAT(get_error_message("neighbors", {{"INPUT", write_temp_layer(layer)}}),
              ::testing::AllOf(HasSubstr("Feature 3 has the coordinates"), HasSubstr("magnitude must be below")));
}

}  // namespace
}  // namespace indicarta::testing
