// Tests the values that a format or a spreadsheet would misinterpret.
#include <filesystem>

#include "tests/support/small_layer.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

TEST(ValueConversion, NeutralizesFormulasInCsv) {
  Layer layer = make_small_layer();
  const Strings numbers = {"-1.5", "-1,5", "+3e-2", "-1 234,5", "-.5", "a=b"};
  layer.set_field("=name", Strings{"=1+1", "@SUM(1)", "-1+1", "+A1", "\tx", "\rx"});
  layer.set_field("number", numbers);
  const RunResult result =
      run_algorithm("pca", make_small_layer_arguments({{"OUTPUT", make_temp_path("out.csv")}}, layer));
  EXPECT_THAT(result.read_output_layer().get_texts("'=name"),
              ::testing::ElementsAre("'=1+1", "'@SUM(1)", "'-1+1", "'+A1", "'\tx", ::testing::StartsWith("'")));
  EXPECT_EQ(result.read_output_layer().get_texts("number"), numbers);
  EXPECT_THAT(result.log, HasSubstr("7 cells of OUTPUT got a leading apostrophe"));
}

TEST(ValueConversion, NeutralizesFieldNameInCsvOfLoadings) {
  Layer layer = make_small_layer();
  layer.fields = {"id", "=a", "b"};
  const Arguments arguments = {
      {"FIELDS", "=a;b"}, {"COMPONENTS", "2"}, {"OUTPUT_LOADINGS", make_temp_path("loadings.csv")}};
  const RunResult result = run_algorithm("pca", make_small_layer_arguments(arguments, layer));
  EXPECT_THAT(result.read_output_file("OUTPUT_LOADINGS"), HasSubstr("'=a"));
  EXPECT_THAT(result.log, HasSubstr("2 cells of OUTPUT_LOADINGS"));
}

TEST(ValueConversion, WritesNoFormulaToWorkbooks) {
  Layer layer = make_small_layer();
  Strings texts = {"=1+1", "@SUM(1)", "-1+1", "+A1", "x", "of:=1+1"};
  layer.set_field("name", texts);
  const auto write_and_read_names = [&](const std::string& file_name) {
    const Arguments arguments = make_small_layer_arguments({{"OUTPUT", make_temp_path(file_name)}}, layer);
    return run_algorithm("pca", arguments).read_output_layer().get_texts("name");
  };
  EXPECT_EQ(write_and_read_names("out.xlsx"), texts);
  texts.back() = "'of:=1+1";
  EXPECT_EQ(write_and_read_names("out.ods"), texts);
}

TEST(ValueConversion, WritesIntegersAsTextIfFormatWouldRoundThem) {
  const std::string input = write_temp_file(
      "a,b,code,small,WKT\n1,2,-9007199254740993,5000000000,POINT (0 0)\n2,1,7,1,POINT (1 0)\n4,5,,2,POINT (0 1)\n",
      "t.csv");
  std::filesystem::rename(write_temp_file("Real,Real,Integer64,Integer64,WKT", "t.csvt"), input + "t");
  for (const char* file_name : {"t.shp", "t.gdb", "t.xlsx", "t.ods"}) {
    SCOPED_TRACE(file_name);
    const RunResult result =
        run_algorithm("pca", {{"INPUT", input}, {"FIELDS", "a;b"}, {"OUTPUT", make_temp_path(file_name)}});
    EXPECT_EQ(result.read_output_layer().get_texts("code"), (Strings{"-9007199254740993", "7", ""}));
    EXPECT_EQ(result.read_output_layer().at(0, "small"), Cell(5e9));
    EXPECT_THAT(result.log, HasSubstr("would round their integers: code."));
  }
}

}  // namespace
}  // namespace indicarta::testing
