#include "tests/algorithms/apply_model/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

void add_to_cell(Layer& layer, Index row, const std::string& field, double increment) {
  std::get<double>(layer.at(row, field)) += increment;
}

Vector read_output_field(const RunResult& result, const std::string& field) {
  return result.read_output_layer().get_numbers(field);
}

/// Returns arguments of `compositeindex` for the Guerry layer that cover every imputation, scaling and aggregation.
std::vector<Arguments> make_index_method_arguments() {
  const std::string domains = "Crime_pers,a,,Crime_prop,a,,Literacy,b,,Donations,b,,Infants,c,,Suicides,a,";
  return {
      {},
      {{"SCALING", "minmax"}, {"MISSING", "median"}, {"WINSORIZE", "true"}, {"POPULATION", "Infants"}},
      {{"SCALING", "percentile"}, {"MISSING", "neighbors"}, {"NEIGHBORS", "nearest"}, {"NEAREST", "3"}},
      {{"SCALING", "minmax"}, {"AGGREGATION", "geometric"}, {"INDICATORS", domains}},
      {{"SCALING", "percentile"}, {"AGGREGATION", "geometric"}, {"WEIGHTING", "pca"}},
      {{"SCALING", "exponential_rank"}, {"AGGREGATION", "sum"}, {"MISSING", "group_mean"}, {"GROUP_FIELD", "region"}},
      {{"AGGREGATION", "ampi"}, {"HIGH_MEANS", "bad"}, {"INDICATORS", domains}, {"MISSING", "neighbors"}}};
}

/// Returns whether `field` describes the uncertainty of a fit. `applymodel` does not write such fields.
bool is_uncertainty_field(const std::string& field) {
  return field.starts_with("rank_") || field.starts_with("p_") || field == "regime_p";
}

TEST(ApplyModel, ReproducesFittedOutputsOnReorderedBaseLayer) {
  const Layer layer = make_incomplete_guerry_layer();
  std::vector<std::pair<std::string, Arguments>> cases = {
      {"pca", {}},
      {"pca", {{"STANDARDIZE", "false"}, {"COMPONENTS", "6"}}},
      {"grouppca", {{"GROUP_FIELD", "region"}, {"COMPONENTS", "1"}}},
      {"sapca", {{"GROUPS", "3"}, {"EFFORT", "0.1"}}},
      {"sapca", {{"GROUPS", "1"}}},
      {"pca", {{"MISSING", "neighbors"}, {"NEIGHBORS", "nearest"}, {"NEAREST", "3"}}},
      {"grouppca", {{"GROUP_FIELD", "region"}, {"MISSING", "median"}, {"TRANSFORM", "normal_scores"}}},
      {"sapca", {{"GROUPS", "2"}, {"EFFORT", "0.1"}, {"MISSING", "neighbors"}, {"TRANSFORM", "normal_scores"}}}};
  for (const Arguments& arguments : make_index_method_arguments()) cases.emplace_back("compositeindex", arguments);
  for (auto& [id, arguments] : cases) {
    SCOPED_TRACE(id + " " + ::testing::PrintToString(arguments));
    arguments.insert(
        {{"INPUT", write_temp_layer(layer)}, {"NODATA", "-9999"}, {"INVERT", "Suicides"}, {"UNIQUE_ID", "dept"}});
    const RunResult fitted = fit_and_save_model(id, make_sample_arguments("guerry", arguments));
    const RunResult applied = apply_saved_model(fitted, layer.sort_by_field("Infants"));
    const Layer expected = fitted.read_output_layer().sort_by_field("dept");
    const Layer actual = applied.read_output_layer().sort_by_field("dept");
    EXPECT_EQ(applied.get_number("NEW_UNITS"), 0);
    EXPECT_EQ(applied.get_number("LOST_UNITS"), 0);
    for (const std::string& field : expected.fields) {
      if (layer.has_field(field) || is_uncertainty_field(field)) continue;
      EXPECT_EQ(max_abs_difference(actual.get_numbers(field), expected.get_numbers(field)), 0) << field;
    }
  }
}

TEST(ApplyModel, ChangedValueAffectsOnlyItsUnitInDeclaredDirection) {
  constexpr Index kImprovedRow = 10;
  constexpr Index kWorsenedRow = 20;
  Layer layer = read_guerry_layer();
  add_to_cell(layer, kImprovedRow, "Literacy", 6);
  add_to_cell(layer, kWorsenedRow, "Suicides", 900);
  for (Arguments arguments : make_index_method_arguments()) {
    arguments["INVERT"] = "Suicides";
    const RunResult fitted = fit_and_save_model("compositeindex", make_sample_arguments("guerry", arguments));
    const RunResult applied = apply_saved_model(fitted, layer);
    Vector index_changes = read_output_field(applied, "idx") - read_output_field(fitted, "idx");
    Vector class_changes = read_output_field(applied, "idx_class") - read_output_field(fitted, "idx_class");
    EXPECT_GT(index_changes(kImprovedRow), 0);
    EXPECT_LT(index_changes(kWorsenedRow), 0);
    for (const Index row : {kImprovedRow, kWorsenedRow}) {
      index_changes(row) = 0;
      class_changes(row) = 0;
    }
    EXPECT_TRUE(index_changes.isZero(0));
    EXPECT_TRUE(class_changes.isZero(0));
  }
}

TEST(ApplyModel, ChangedValueAffectsNeighborsImputedFromIt) {
  Layer layer = make_grid_layer(5, 1);
  layer.set_field("a", Vector{{1, 2, kMissing, 4, 6}});
  layer.set_field("b", Vector{{1, 3, 2, 5, 4}});
  const RunResult fitted = fit_and_save_model(
      "compositeindex", {{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a;b"}, {"MISSING", "neighbors"}});
  add_to_cell(layer, 1, "a", 1);
  const Vector changes = read_output_field(apply_saved_model(fitted, layer), "idx") - read_output_field(fitted, "idx");
  EXPECT_GT(changes(1), 0);
  EXPECT_LT(max_abs_difference(changes, Vector{{0, 1, 0.5, 0, 0}} * changes(1)), 1e-14);
}

TEST(ApplyModel, UsesSavedClassBreaksAndRecomputesRanks) {
  const RunResult fitted = fit_and_save_model("compositeindex", make_sample_arguments("guerry"));
  Layer layer = read_guerry_layer();
  for (const std::string& field : get_indicator_names("guerry"))
    layer.set_field(field, layer.get_numbers(field) * 1000);
  const RunResult applied = apply_saved_model(fitted, layer, {{"STRICT", "false"}});
  EXPECT_EQ(read_output_field(applied, "idx_class").minCoeff(), 10);
  EXPECT_EQ(read_output_field(applied, "idx_rank"), read_output_field(fitted, "idx_rank"));
  EXPECT_THAT(applied.log, AllOf(HasSubstr("outside the range"), HasSubstr("Check that their unit")));
}

TEST(ApplyModel, ScoresSingleRow) {
  constexpr int kRow = 7;
  const RunResult fitted = fit_and_save_model("compositeindex", make_sample_arguments("guerry"));
  const RunResult applied = apply_saved_model(fitted, read_guerry_layer().select_rows({kRow}));
  EXPECT_EQ(read_output_field(applied, "idx")(0), read_output_field(fitted, "idx")(kRow));
  EXPECT_EQ(read_output_field(applied, "idx_class")(0), read_output_field(fitted, "idx_class")(kRow));
  EXPECT_EQ(read_output_field(applied, "idx_rank")(0), 1);
}

TEST(ApplyModel, ClampsValueBelowBaseRangeForGeometricMean) {
  for (const std::string scaling : {"minmax", "percentile"}) {
    const RunResult fitted = fit_and_save_model(
        "compositeindex", make_sample_arguments("guerry", {{"SCALING", scaling}, {"AGGREGATION", "geometric"}}));
    Layer layer = read_guerry_layer();
    layer.at(0, "Literacy") = layer.get_numbers("Literacy").minCoeff();
    const double index_at_minimum = read_output_field(apply_saved_model(fitted, layer), "idx")(0);
    layer.at(0, "Literacy") = 0.0;
    const RunResult applied = apply_saved_model(fitted, layer);
    EXPECT_EQ(read_output_field(applied, "idx")(0), index_at_minimum);
    EXPECT_THAT(applied.log, AllOf(HasSubstr("count as"), HasSubstr("Literacy (1)")));
  }
}

RunResult fit_pca_by_region() {
  return fit_and_save_model("grouppca", make_sample_arguments("guerry", {{"GROUP_FIELD", "region"}}));
}

TEST(ApplyModel, UnknownGroupGetsOnlyGlobalScore) {
  const RunResult fitted = fit_pca_by_region();
  Layer layer = read_guerry_layer();
  layer.at(0, "region") = "Savoy";
  const RunResult applied = apply_saved_model(fitted, layer);
  Vector expected_scores = read_output_field(fitted, "score1");
  expected_scores(0) = kMissing;
  EXPECT_EQ(max_abs_difference(read_output_field(applied, "score1"), expected_scores), 0);
  EXPECT_EQ(read_output_field(applied, "global1"), read_output_field(fitted, "global1"));
  EXPECT_THAT(applied.log, HasSubstr("Savoy"));
}

TEST(ApplyModel, ThrowsIfAllGroupsAreUnknown) {
  EXPECT_THAT(get_apply_error(fit_pca_by_region(), read_guerry_layer(), {{"FIELD_MAP", "region,name"}}),
              HasSubstr("No group of"));
}

TEST(ApplyModel, ThrowsOnFieldWithoutValues) {
  const RunResult fitted = fit_and_save_model(
      "compositeindex", make_sample_arguments("guerry", {{"UNIQUE_ID", "dept"}, {"MISSING", "median"}}));
  Layer layer = read_guerry_layer();
  layer.set_field("Infants", Vector::Constant(layer.size(), kMissing));
  EXPECT_THAT(get_apply_error(fitted, layer), HasSubstr("no value in any row: Infants"));
}

TEST(ApplyModel, ScoresChangedItalyLayer) {
  SKIP_WITHOUT("italy.gpkg");
  const Arguments arguments = {{"FIELDS", "spending;services;mun_surtax"},
                               {"INVERT", "mun_surtax"},
                               {"MISSING", "neighbors"},
                               {"SCALING", "percentile"},
                               {"UNIQUE_ID", "istat"}};
  const RunResult fitted = fit_and_save_model("compositeindex", make_sample_arguments("italy", arguments));
  const Layer base_output = fitted.read_output_layer();
  EXPECT_EQ(fitted.get_number("USED"), 7890);
  EXPECT_EQ(base_output.get_numbers("imputed").sum(), 1339 + 1351 + 79);

  Layer layer = read_sample("italy.gpkg");
  layer.set_field("spending", layer.get_numbers("spending") * 1.05);
  layer.at(0, "istat") = "999999";
  const RunResult applied = apply_saved_model(fitted, layer);
  EXPECT_THAT(applied.log, AllOf(HasSubstr("New units (1): 999999"), HasSubstr("Lost units (1): 001001")));
  const Vector changes = read_output_field(applied, "idx") - base_output.get_numbers("idx");
  EXPECT_GE(changes.minCoeff(), 0);
  EXPECT_GT(changes.mean(), 1);
}

/// In `layer_`, the variable Literacy is renamed to Readers, and the identifier dept to code.
class ApplyModelFieldMap : public ::testing::Test {
 protected:
  ApplyModelFieldMap() {
    layer_.fields[layer_.get_field_index("Literacy")] = "Readers";
    layer_.fields[layer_.get_field_index("dept")] = "code";
  }

  const RunResult fitted_ =
      fit_and_save_model("compositeindex", make_sample_arguments("guerry", {{"UNIQUE_ID", "dept"}}));
  Layer layer_ = read_guerry_layer();
};

TEST_F(ApplyModelFieldMap, MapsFieldsCaseInsensitively) {
  const RunResult applied =
      apply_saved_model(fitted_, layer_, {{"FIELD_MAP", "literacy,readers"}, {"UNIQUE_ID", "code"}});
  EXPECT_EQ(read_output_field(applied, "idx"), read_output_field(fitted_, "idx"));
  EXPECT_EQ(applied.get_number("NEW_UNITS"), 0);
}

TEST_F(ApplyModelFieldMap, ThrowsOnUnmappedVariable) {
  EXPECT_THAT(get_apply_error(fitted_, layer_, {{"UNIQUE_ID", "code"}}),
              AllOf(HasSubstr("no field \"Literacy\""), HasSubstr("FIELD_MAP")));
}

TEST_F(ApplyModelFieldMap, ThrowsOnUnmappedIdentifier) {
  EXPECT_THAT(get_apply_error(fitted_, layer_, {{"FIELD_MAP", "Literacy,Readers"}}), HasSubstr("no field \"dept\""));
}

TEST_F(ApplyModelFieldMap, ThrowsOnFieldMappedToTwoVariables) {
  EXPECT_THAT(get_apply_error(fitted_, layer_, {{"FIELD_MAP", "Literacy,Infants,dept,code"}}),
              HasSubstr("is mapped to two"));
}

}  // namespace
}  // namespace indicarta::testing
