// Tests that fields, values and geometries are preserved in each vector format.
#include <cmath>
#include <filesystem>
#include <format>

#include <ogrsf_frmts.h>

#include "tests/support/small_layer.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

/// Runs a PCA of the fields a and b of `layer`, and reads OUTPUT from a file named `file_name`.
Layer write_and_read_output(const Layer& layer, const std::string& file_name) {
  return run_algorithm("pca", make_small_layer_arguments({{"OUTPUT", make_temp_path(file_name)}}, layer))
      .read_output_layer();
}

TEST(VectorWriter, WritesNonUniqueFidAndGeomAsOrdinaryFields) {
  const std::string input = write_temp_file("fid,geom,a,b\n7,x,1,2\n7,y,2,1\n9,z,4,5\n", "table.csv");
  const Layer output = run_algorithm("pca", {{"INPUT", input}, {"FIELDS", "a;b"}}).read_output_layer();
  EXPECT_EQ(output.get_texts("fid"), (Strings{"7", "7", "9"}));
  EXPECT_EQ(output.get_texts("geom"), (Strings{"x", "y", "z"}));
}

TEST(VectorWriter, TruncatesAndLogsShapefileFieldNames) {
  Layer layer = make_small_layer();
  layer.fields = {"id", "уровень_дохода", "уровень_жизни"};
  layer.set_field("zone", Strings(6, "Łódź"));
  const Arguments arguments = {
      {"FIELDS", "уровень_дохода;уровень_жизни"}, {"GROUP_FIELD", "zone"}, {"OUTPUT", make_temp_path("out.shp")}};
  const RunResult result = run_algorithm("grouppca", make_small_layer_arguments(arguments, layer));
  const Layer output = result.read_output_layer();
  EXPECT_THAT(output.fields, ::testing::IsSupersetOf({"урове", "уров_2", "l1_уро", "l1_ур_2", "score1"}));
  EXPECT_EQ(output.get_texts("zone")[0], "Łódź");
  EXPECT_THAT(result.log, HasSubstr("l1_уровень_жизни → l1_ур_2"));
}

TEST(VectorWriter, ThrowsOnNumberTooWideForShapefile) {
  Layer layer = make_small_layer();
  for (const char* field : {"a", "b"}) layer.set_field(field, layer.get_numbers(field) * 1.5e13);
  const Arguments arguments = {{"STANDARDIZE", "false"}, {"OUTPUT", make_temp_path("out.shp")}};
  EXPECT_THAT(get_error_message("pca", make_small_layer_arguments(arguments, layer)), HasSubstr("GeoPackage"));
}

TEST(VectorWriter, ThrowsOnTextTooLongForShapefileOrMapInfo) {
  Layer layer = make_small_layer();
  for (const char* file_name : {"out.shp", "out.tab"}) {
    layer.set_field("note", Strings(6, std::string(254, 'x')));
    EXPECT_EQ(write_and_read_output(layer, file_name).get_texts("note"), layer.get_texts("note"));
    layer.at(2, "note") = std::string(255, 'x');
    EXPECT_THAT(get_error_message("pca", make_small_layer_arguments({{"OUTPUT", make_temp_path(file_name)}}, layer)),
                HasSubstr("\"note\" of feature 3"));
  }
}

TEST(VectorWriter, PreservesNullValuesAndNullGeometries) {
  Layer layer = make_small_layer();
  layer.set_field("name", Strings{"Łódź", "a,\"b\"", "c", "d", "e", "f"});
  layer.at(2, "a") = Cell();
  layer.wkt[4] = "";
  const Strings numeric_fields = {"a", "b", "score1"};
  const RowMatrix expected_values = write_and_read_output(layer, "out.gpkg").get_matrix(numeric_fields);
  for (const std::string extension : {"shp", "csv", "fgb", "geojson", "sqlite"}) {
    SCOPED_TRACE(extension);
    const Layer output = write_and_read_output(layer, "out." + extension);
    EXPECT_EQ(output.get_texts("name"), layer.get_texts("name"));
    EXPECT_LT(max_abs_difference(output.get_matrix(numeric_fields), expected_values), 1e-13);
    if (extension == "csv") continue;
    EXPECT_TRUE(output.get_shapes().get_unit_points(4).empty());
    EXPECT_EQ(output.get_shapes().points.size(), 25);
  }
}

TEST(VectorWriter, WritesFlatGeobufWithoutGeometry) {
  const Arguments arguments = {{"COMPONENTS", "2"}, {"OUTPUT_LOADINGS", make_temp_path("loadings.fgb")}};
  const RunResult result = run_algorithm("pca", make_small_layer_arguments(arguments));
  EXPECT_EQ(result.read_output_layer("OUTPUT_LOADINGS").size(), 4);
}

TEST(VectorWriter, WritesSqliteWithoutGeometry) {
  const RunResult result =
      run_algorithm("pca", make_small_layer_arguments({{"OUTPUT_LOADINGS", make_temp_path("loadings.sqlite")}}));
  EXPECT_TRUE(result.read_output_layer("OUTPUT_LOADINGS").has_field("loading"));
}

TEST(VectorWriter, WritesMapInfoWithoutNulls) {
  const Vector scores = write_and_read_output(make_small_layer(), "out.tab").get_numbers("score1");
  const Vector expected_scores = write_and_read_output(make_small_layer(), "out.gpkg").get_numbers("score1");
  EXPECT_LT(max_abs_difference(scores, expected_scores), 1e-12);
}

TEST(VectorWriter, ThrowsOnNullAttributeInMapInfo) {
  Layer layer = make_small_layer();
  layer.at(2, "a") = Cell();
  for (const char* file_name : {"out.tab", "out.mif"}) {
    EXPECT_THAT(get_error_message("pca", make_small_layer_arguments({{"OUTPUT", make_temp_path(file_name)}}, layer)),
                HasSubstr("NULLs of \"a\" into 0"));
  }
}

TEST(VectorWriter, ThrowsOnNullResultInMapInfo) {
  const Arguments arguments = {{"OUTPUT", make_temp_path("out.tab")}, {"NODATA", "7"}};
  EXPECT_THAT(get_error_message("pca", make_small_layer_arguments(arguments)), HasSubstr("into 0"));
}

TEST(VectorWriter, WritesTimeAsTextToFormatsWithoutTimeType) {
  const std::string input = write_temp_file(
      "a,b,at,WKT\n1,2,08:30:00,POINT (0 0)\n2,1,08:30:00,POINT (1 0)\n4,5,08:30:00,POINT (0 1)\n", "t.csv");
  std::filesystem::rename(write_temp_file("Real,Real,Time,String", "t.csvt"), input + "t");
  for (const char* file_name : {"t.fgb", "t.gdb"}) {
    const Arguments arguments = {{"INPUT", input}, {"FIELDS", "a;b"}, {"OUTPUT", make_temp_path(file_name)}};
    const Layer output = run_algorithm("pca", arguments).read_output_layer();
    EXPECT_THAT(output.get_texts("at"), ::testing::Each(::testing::StartsWith("08:30:00"))) << file_name;
  }
}

TEST(VectorWriter, PreservesCrsOfGeometryCollections) {
  Layer layer = make_small_layer();
  layer.wkt[0] = "GEOMETRYCOLLECTION (" + layer.wkt[0] + ")";
  for (const char* file_name : {"out.gpkg", "out.sqlite", "out.fgb"}) {
    const Layer output = write_and_read_output(layer, file_name);
    EXPECT_EQ(output.crs, "EPSG:3035") << file_name;
    EXPECT_THAT(output.wkt, ::testing::Contains(::testing::StartsWith("GEOMETRYCOLLECTION")));
    EXPECT_EQ(output.get_shapes().points.size(), 30);
  }
}

// The OGR writer does not support dates. Adding the date field "day" to an input therefore selects QgsVectorFileWriter,
// which is the oracle of the following tests.

/// Returns the path of a GeoJSON file with more points than two batches of the OGR writer. Feature 7 has no geometry,
/// and feature 9 has no value of b.
std::string write_large_geojson(bool has_date_field) {
  std::string features;
  for (int i = 0; i < 5000; ++i) {
    const std::string geometry = i == 7 ? "null" : std::format(R"({{"type":"Point","coordinates":[{},0.5]}})", i % 90);
    const std::string b = i == 9 ? "null" : std::format("{}", i % 7 + 0.25);
    const char* text = i % 3 == 0 ? "null" : "\"ż\"";
    std::string properties = std::format(R"("a":{0},"b":{1},"big":900719925474{0},"yes":true,"text":{2})", i, b, text);
    if (has_date_field) properties += R"(,"day":"2024-02-29")";
    if (i > 0) features += ',';
    features += std::format(R"({{"type":"Feature","geometry":{},"properties":{{{}}}}})", geometry, properties);
  }
  return write_temp_file(R"({"type":"FeatureCollection","features":[)" + features + "]}", "input.geojson");
}

TEST(OgrWriter, MatchesQgisWriterAcrossBatches) {
  const auto compute_output = [](bool has_date_field) {
    return run_algorithm("pca", {{"INPUT", write_large_geojson(has_date_field)}, {"FIELDS", "a;b"}})
        .read_output_layer();
  };
  const Layer output = compute_output(false);
  const Layer expected = compute_output(true);
  EXPECT_EQ(expected.get_texts("day")[0], "2024/02/29");
  for (const std::string& field : output.fields) {
    EXPECT_TRUE(output.get_texts(field) == expected.get_texts(field)) << field;
  }
  EXPECT_EQ(output.at(9, "score1"), Cell());
  EXPECT_EQ(output.wkt[7], "");
  EXPECT_EQ(output.wkt[4999], expected.wkt[4999]);
}

/// Returns the path of a point layer with every field type that the OGR writer supports, with and without a width. It
/// is a FlatGeobuf file, because that format stores the width, precision, alias and comment of every field.
std::string write_typed_layer(bool has_date_field) {
  struct FieldSpecification {
    const char* name;
    OGRFieldType type;
    OGRFieldSubType subtype = OFSTNone;
    int width = 0;
    int precision = 0;
  };
  std::vector<FieldSpecification> fields = {{.name = "a", .type = OFTReal},
                                            {.name = "b", .type = OFTReal, .width = 12, .precision = 3},
                                            {.name = "int", .type = OFTInteger},
                                            {.name = "int_4", .type = OFTInteger, .width = 4},
                                            {.name = "long", .type = OFTInteger64},
                                            {.name = "long_25", .type = OFTInteger64, .width = 25},
                                            {.name = "boolean", .type = OFTInteger, .subtype = OFSTBoolean},
                                            {.name = "text", .type = OFTString},
                                            {.name = "text_8", .type = OFTString, .width = 8},
                                            {.name = "text_300", .type = OFTString, .width = 300}};
  const int value_count = static_cast<int>(fields.size());
  if (has_date_field) fields.push_back({.name = "day", .type = OFTDate});

  std::string path = make_temp_path("input.fgb");
  GDALDriver* driver = GetGDALDriverManager()->GetDriverByName("FlatGeobuf");
  const GDALDatasetUniquePtr dataset(driver->Create(path.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
  OGRSpatialReference crs;
  crs.importFromEPSG(3035);
  OGRLayer* layer = dataset->CreateLayer("input", &crs, wkbPoint);
  for (const FieldSpecification& field : fields) {
    OGRFieldDefn definition(field.name, field.type);
    definition.SetSubType(field.subtype);
    definition.SetWidth(field.width);
    definition.SetPrecision(field.precision);
    definition.SetAlternativeName(std::format("Alias of {}", field.name).c_str());
    definition.SetComment(std::format("Comment on {}", field.name));
    EXPECT_EQ(layer->CreateField(&definition), OGRERR_NONE);
  }
  for (int row = 0; row < 4; ++row) {
    OGRFeature feature(layer->GetLayerDefn());
    for (int i = 0; i < value_count; ++i) {
      const double value = fields[i].subtype == OFSTBoolean ? row % 2 : (row * row + i) % 7 + 0.25;
      feature.SetField(i, fields[i].type == OFTReal ? value : std::floor(value));
    }
    const OGRPoint point(row, row * row);
    feature.SetGeometry(&point);
    EXPECT_EQ(layer->CreateFeature(&feature), OGRERR_NONE);
  }
  return path;
}

/// Returns a line for the layer in the file `path`, and a line for each of its fields except "day".
Strings describe_schema(const std::string& path) {
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR));
  OGRLayer* layer = dataset->GetLayer(0);
  Strings lines = {std::format("layer {}: {} in {}, columns '{}' and '{}', spatial index {}", layer->GetName(),
                               OGRGeometryTypeToName(layer->GetGeomType()), get_authority_code(layer->GetSpatialRef()),
                               layer->GetFIDColumn(), layer->GetGeometryColumn(),
                               layer->TestCapability(OLCFastSpatialFilter))};
  for (int i = 0; i < layer->GetLayerDefn()->GetFieldCount(); ++i) {
    const OGRFieldDefn& field = *layer->GetLayerDefn()->GetFieldDefn(i);
    if (std::string_view(field.GetNameRef()) == "day") continue;
    lines.push_back(std::format("{}: {} {} ({}.{}), alias '{}', comment '{}'", field.GetNameRef(),
                                OGR_GetFieldTypeName(field.GetType()), OGR_GetFieldSubTypeName(field.GetSubType()),
                                field.GetWidth(), field.GetPrecision(), field.GetAlternativeNameRef(),
                                field.GetComment()));
  }
  return lines;
}

TEST(OgrWriter, MatchesQgisWriterInEveryFormat) {
  for (const std::string extension : {"gpkg", "shp", "dbf", "csv", "fgb"}) {
    SCOPED_TRACE(extension);
    const auto write_output = [&](bool has_date_field) {
      const Arguments arguments = {{"INPUT", write_typed_layer(has_date_field)},
                                   {"FIELDS", "a;b"},
                                   {"OUTPUT", make_temp_path("out.v2." + extension)}};
      return run_algorithm("pca", arguments).get_text("OUTPUT");
    };
    const std::string path = write_output(false);
    const std::string expected_path = write_output(true);
    EXPECT_EQ(describe_schema(path), describe_schema(expected_path));
    const Layer output = read_layer(path);
    const Layer expected = read_layer(expected_path);
    EXPECT_TRUE(expected.has_field("day"));
    for (const std::string& field : output.fields)
      EXPECT_EQ(output.get_texts(field), expected.get_texts(field)) << field;
    EXPECT_EQ(output.wkt, expected.wkt);
  }
}

}  // namespace
}  // namespace indicarta::testing
