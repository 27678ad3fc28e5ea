#include <format>

#include <ogrsf_frmts.h>

#include "tests/algorithms/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Layer compute_published_index(const std::string& data_name, const std::string& specification_name,
                              Arguments arguments = {}) {
  arguments.insert({{"INPUT", find_sample_path("published/" + data_name)},
                    {"SPEC", find_sample_path("published/" + specification_name)},
                    {"SIMULATIONS", "9"}});
  return run_index_with_report(arguments).read_output_layer();
}

TEST(PublishedIndices, ReproducesHumanDevelopmentIndex) {
  SKIP_WITHOUT("published/hdi_2022.csv");
  const Layer layer = compute_published_index("hdi_2022.csv", "hdi_spec.csv");
  EXPECT_LE(max_abs_difference(layer.get_numbers("idx"), layer.get_numbers("hdi_2022")), 0.0005);
}

TEST(PublishedIndices, ReproducesSocialVulnerabilityIndex) {
  SKIP_WITHOUT("published/svi_2020_pennsylvania.csv");
  const Layer layer = compute_published_index("svi_2020_pennsylvania.csv", "svi_spec.csv");
  EXPECT_LE(max_abs_difference(layer.get_matrix({"d_socioeconomic", "d_household", "d_minority", "d_housing"}),
                               layer.get_matrix({"SPL_THEME1", "SPL_THEME2", "SPL_THEME3", "SPL_THEME4"})),
            0.0003);
  // The publisher rounds to four decimals, which breaks ties.
  EXPECT_LE(max_abs_difference(layer.get_numbers("idx"), layer.get_numbers("RPL_THEMES")), 0.031);
}

TEST(PublishedIndices, ReproducesIndexOfMultipleDeprivation) {
  SKIP_WITHOUT("published/imd_2019.csv");
  const Layer layer = compute_published_index("imd_2019.csv", "imd_spec.csv");
  EXPECT_LE(max_abs_difference(layer.get_numbers("idx_rank"), layer.get_numbers("IMD_rank")), 2);
}

TEST(PublishedIndices, ReproducesEveryAggregateOfCoinrExample) {
  SKIP_WITHOUT("published/asem_data.csv");
  const Arguments arguments = {
      {"SCALING", "minmax"}, {"WINSORIZE", "true"}, {"MISSING", "group_mean"}, {"GROUP_FIELD", "EurAsia_group"}};
  const Layer actual = compute_published_index("asem_data.csv", "asem_spec.csv", arguments).sort_by_field("uCode");
  const Layer expected = read_sample("published/asem_results.csv").sort_by_field("uCode");
  ASSERT_EQ(expected.fields.size(), 12);
  for (const std::string& field : std::span(expected.fields).subspan(1)) {
    EXPECT_LT(
        max_abs_difference(actual.get_numbers(field == "Index" ? "idx" : "d_" + field), expected.get_numbers(field)),
        1e-9)
        << field;
  }
}

/// Returns the arguments that apply the table in `specification_path` to the Guerry layer.
Arguments make_guerry_arguments(const std::string& specification_path, Arguments arguments = {}) {
  arguments.insert({{"INPUT", find_sample_path("guerry.gpkg")}, {"SPEC", specification_path}, {"SIMULATIONS", "19"}});
  return arguments;
}

/// Returns the output for the Guerry layer and the CSV text `specification`.
Layer compute_guerry_index(const std::string& specification) {
  return run_index(make_guerry_arguments(write_temp_file(specification, "spec.csv"))).read_output_layer();
}

constexpr const char* kTreeSpecification =
    "name,label,parent,weight,direction,denominator,min,max,transform,scaling,aggregation\n"
    "total,Qualità,,,,,,,,minmax,mean\n"
    "Crime_pers,Crime <b>,crime,1.125,,Infants,0.25,1.5,,goalposts,\n"
    "crime,Safety,society,2,-1,,,,,zscore,sum\n"
    "Crime_prop,,crime,0.5,,,,,log,,\n"
    "society,,total,3,,,,,,,\n"
    "Literacy,,society,,,,,,,percent_rank,\n"
    "Suicides,,total,,-1,,,75000,log1p,,\n";

TEST(IndexSpecification, WrittenTableReproducesRun) {
  // One domain has the name of an indicator, one that of the implicit root, and one R's code for a missing value.
  const std::string domains =
      "Crime_pers,index,{},Crime_prop,index,{},Literacy,Literacy,{},Donations,Literacy,{},Infants,NA,{},Suicides,index,"
      "{}";
  const std::string equal_domains = std::vformat(domains, std::make_format_args("", "", "", "", "", ""));
  const std::string weighted_domains = std::vformat(domains, std::make_format_args("1", "2", "0.7", "0", "3", "5"));
  const std::vector<Arguments> cases = {
      {{"INVERT", "Suicides"}},
      {{"WEIGHTING", "pca"}, {"SCALING", "percentile"}, {"AGGREGATION", "geometric"}},
      {{"WEIGHTING", "pca"}, {"INDICATORS", equal_domains}},
      {{"WEIGHTING", "custom"}, {"INDICATORS", weighted_domains}, {"AGGREGATION", "sum"}},
      {{"WEIGHTING", "custom"}, {"INDICATORS", weighted_domains}, {"AGGREGATION", "ampi"}, {"INVERT", "Infants"}},
      {{"SPEC", write_temp_file(kTreeSpecification, "spec.csv")}, {"FIELDS", ""}}};
  for (Arguments arguments : cases) {
    for (const std::string file_name : {"spec.csv", "spec.gpkg"}) {
      SCOPED_TRACE(file_name + ::testing::PrintToString(arguments));
      arguments["OUTPUT_SPEC"] = make_temp_path(file_name);
      arguments["SIMULATIONS"] = "19";
      const RunResult first = run_index(make_sample_arguments("guerry", arguments));
      const RunResult second = run_index(make_guerry_arguments(first.get_text("OUTPUT_SPEC")));
      expect_equal_outputs(second.read_output_layer(), first.read_output_layer());
      EXPECT_FALSE(second.log.contains("ignored"));
    }
  }
}

TEST(IndexSpecification, AgreesWithEquivalentParameters) {
  const Arguments arguments = {{"FIELDS", "Crime_pers;Literacy;Suicides"},
                               {"INVERT", "Suicides"},
                               {"WEIGHTING", "custom"},
                               {"INDICATORS", "Crime_pers,a,1,Literacy,b,4,Suicides,a,3"},
                               {"SIMULATIONS", "19"}};
  expect_equal_outputs(
      compute_guerry_index("name,parent,weight,direction\nCrime_pers,a,25%,\nLiteracy,b,,1\nSuicides,a,75%,-1\n"
                           "a,all,,\nb,all,,\nall,,,\n"),
      run_index(make_sample_arguments("guerry", arguments)).read_output_layer());
}

TEST(IndexSpecification, ReadsWorkbookDecimalCommasAndAnyLetterCase) {
  const Layer expected = compute_guerry_index(kTreeSpecification);
  std::string text = kTreeSpecification;
  Layer sheet = read_layer(write_temp_file(text, "spec.csv"));
  for (const std::string field : {"weight", "direction", "min", "max"})
    sheet.set_field(field, sheet.get_numbers(field));
  expect_equal_outputs(run_index(make_guerry_arguments(write_temp_layer(sheet, "spec.xlsx"))).read_output_layer(),
                       expected);

  std::ranges::replace(text, ',', ';');
  std::ranges::replace(text, '.', ',');
  expect_equal_outputs(compute_guerry_index(text), expected);

  std::ranges::transform(text, text.begin(),
                         [](char letter) { return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter; });
  EXPECT_EQ(compute_guerry_index(text).get_matrix({"idx", "d_CRIME", "c_Literacy"}),
            expected.get_matrix({"idx", "d_crime", "c_Literacy"}));
}

TEST(IndexSpecification, ContributionsAddUpOrAreNull) {
  const Layer linear = compute_guerry_index(kTreeSpecification);
  EXPECT_LT(max_abs_difference(sum_contributions(linear), linear.get_numbers("idx")), 1e-11);
  const std::string rows =
      "name,parent,scaling,aggregation\nLiteracy,a,minmax,\nInfants,a,minmax,\nSuicides,all,minmax,\n";
  const Layer geometric = compute_guerry_index(rows + "a,all,,geometric\nall,,,geometric\n");
  EXPECT_LT(max_abs_difference(sum_contributions(geometric).array().exp(), geometric.get_numbers("idx")), 1e-11);
  for (const std::string aggregates : {"a,all,percentile,\nall,,,\n", "a,all,,mean\nall,,,geometric\n"}) {
    EXPECT_TRUE(compute_guerry_index(rows + aggregates)
                    .get_matrix({"c_Literacy", "c_Infants", "c_Suicides"})
                    .array()
                    .isNaN()
                    .all());
  }
}

TEST(IndexSpecification, LabelsAreFieldAliasesAndEscapedInReport) {
  const RunResult result = run_index_with_report(make_guerry_arguments(write_temp_file(kTreeSpecification, "spec.csv"),
                                                                       {{"OUTPUT", make_temp_path("index.gpkg")}}));
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), AllOf(HasSubstr("Crime &lt;b&gt;"), HasSubstr("Qualità")));
  const GDALDatasetUniquePtr file(GDALDataset::Open(result.get_text("OUTPUT").c_str(), GDAL_OF_VECTOR));
  const OGRFeatureDefn* definition = file->GetLayer(0)->GetLayerDefn();
  for (const auto& [field, alias] :
       Arguments{{"idx", "Qualità"}, {"c_Crime_pers", "Crime <b>"}, {"d_crime", "Safety"}, {"d_society", ""}}) {
    EXPECT_EQ(definition->GetFieldDefn(definition->GetFieldIndex(field.c_str()))->GetAlternativeNameRef(), alias);
  }
}

/// Returns the arguments that apply the CSV text `specification` to a table in which z is 0 for the unit Capri.
Arguments make_table_arguments(const std::string& specification) {
  return {{"INPUT", write_temp_file("name,a,b,z\nElba,1,5,2\nCapri,2,3,0\nLipari,4,4,1\n", "table.csv")},
          {"SPEC", write_temp_file(specification, "spec.csv")}};
}

std::string get_specification_error(const std::string& specification) {
  return get_error_message("compositeindex", make_table_arguments(specification));
}

TEST(IndexSpecification, LogsUnknownColumnsAndUnconnectedRows) {
  const RunResult result = run_index(make_table_arguments("name,parent,wieght\na,all,3\nb,all,1\nz,,\nall,,\n"));
  EXPECT_THAT(result.log, AllOf(HasSubstr("were ignored: wieght"), HasSubstr("not part of the index: \"z\" (row 4")));
  EXPECT_FALSE(result.read_output_layer().has_field("c_z"));
}

TEST(IndexSpecification, ErrorsNameRowAndCause) {
  // Each case has the table, the row at fault as a spreadsheet numbers it, and the cause.
  const std::vector<std::array<std::string, 3>> cases = {
      {"name,parent\na,p\np,q\nq,p\n", "\"q\" (row 4", "its own ancestor"},
      {"name,parent\na,all\nb,b\nall,\n", "\"b\" (row 3", "its own ancestor"},
      {"name,parent\na,p\nb,q\np,\nq,\n", "\"q\" (row 5", "one root"},
      {"name,weight\na,1\nc,1\n", "\"c\" (row 3", "INPUT has no field"},
      {"name,denominator\na,\nb,area\n", "\"b\" (row 3", "the denominator \"area\""},
      {"name,parent\na,all\nb,al\nall,\n", "\"b\" (row 3", "\"al\", is the name of no row"},
      {"name,denominator\na,\nb,z\n", "\"b\" (row 3", "is 0 for Capri"},
      {"name,transform\na,log\nz,log\n", "\"z\" (row 3", "undefined for Capri"},
      {"name,transform,min\na,log,0\nb,,\n", "\"a\" (row 2", "logarithm"},
      {"name,weight\na,1\nb,high\n", "weight of \"b\" (row 3", "got \"high\""},
      {"name,weight\na,1\nb,-1\n", "\"b\" (row 3", "negative weight"},
      {"name,direction\na,1\nb,2\n", "direction of \"b\" (row 3", "1 or -1"},
      {"name,scaling\na,\nb,rank\n", "scaling of \"b\" (row 3", "one of zscore, minmax"},
      {"name,min,max\na,5,1\nb,,\n", "\"a\" (row 2", "below its max"},
      {"name,scaling,max\na,goalposts,9\nb,,\n", "\"a\" (row 2", "needs a min and a max"},
      {"name,weight\na,1\nb,1\nA,2\n", "Rows 2 and 4", "both have the name"},
      {"name,weight\na,1\n,2\n", "Row 3", "has no name"},
      {"name,max\na,\"75,000\"\nb,9\n", "max of \"a\" (row 2", "thousands separator"},
      {"name;weight;max\na;0,5;75.000\nb;1;9\n", "max of \"a\" (row 2", "thousands separator"},
      {"name;max\na;75.000\nb;9\n", "max of \"a\" (row 2", "thousands separator"},
      {"name,parent,denominator\na,all,\nall,,z\n", "\"all\" (row 3", "cannot have a denominator"},
      {"name,aggregation\na,\nb,sum\n", "\"b\" (row 3", "no row has it as its parent"},
      {"field,weight\na,1\nb,1\n", "SPEC", "name"}};
  for (const auto& [specification, row, cause] : cases) {
    EXPECT_THAT(try_run_algorithm("compositeindex", make_table_arguments(specification)).error,
                AllOf(HasSubstr(row), HasSubstr(cause)))
        << specification;
  }
}

TEST(Specification, StopsIfNearlyAllValuesAreBeyondGoalposts) {
  const std::string path =
      write_temp_file("name,min,max,scaling\nLiteracy,0,1,goalposts\nDonations,,,minmax\n", "spec.csv");
  EXPECT_THAT(get_error_message("compositeindex", make_guerry_arguments(path)),
              AllOf(HasSubstr("85 of the 85 values of \"Literacy\" (row 2"), HasSubstr("STRICT=false")));
}

/// Returns a table in which the indicators a and b have `depth` ancestors.
std::string make_chain_specification(int depth) {
  std::string text = "name,parent\na,n1\nb,n1\n";
  for (int level = 1; level < depth; ++level) text += std::format("n{},n{}\n", level, level + 1);
  return text + std::format("n{},\n", depth);
}

TEST(IndexSpecification, LimitsDepthAndSize) {
  const Layer layer = run_index_with_report(make_table_arguments(make_chain_specification(19))).read_output_layer();
  EXPECT_EQ(layer.get_numbers("idx"), layer.get_numbers("d_n1"));
  EXPECT_THAT(get_specification_error(make_chain_specification(20)), HasSubstr("\"a\" (row 2 of SPEC) is at level 20"));
  std::string text = "name,parent\nall,\n";
  for (int number = 0; number < 200; ++number) text += std::format("x{0},n{0}\nn{0},all\n", number);
  EXPECT_THAT(get_specification_error(text), HasSubstr("201 aggregates, and the limit is 200"));
  EXPECT_THAT(get_specification_error(make_chain_specification(5000)), HasSubstr("SPEC has 5002 rows"));
}

}  // namespace
}  // namespace indicarta::testing
