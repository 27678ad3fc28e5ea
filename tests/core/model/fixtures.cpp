#include "tests/core/model/fixtures.h"

#include <regex>

#include "tests/core/composite_index/fixtures.h"

namespace indicarta::testing {

SavedModel make_index_model(const CompositeIndexOptions& options, Index unit_count) {
  const RowMatrix values = make_correlated_values(unit_count, 5, 1);
  SavedIndexModel fit;
  fit.index = fit_composite_index(values, {}, options).model;
  fit.field_moments = fit_scaling(values);
  return {.fields = {"a", "b <&\">", "città", "所得", "e\\\n"},
          .nodata = {"-9999", "n.d."},
          .zero_values = {"-"},
          .unit_count = unit_count,
          .fit = fit};
}

SavedModel make_sapca_model() {
  constexpr int kUnitCount = 12;
  const RowMatrix values = make_correlated_values(kUnitCount, 3, 1);
  const Scaling scaling = fit_scaling(values, true, {false, true, false});
  const RowMatrix z = scaling.scale_values(values);
  SavedModel model{.fields = {"a", "b", "c"}, .unit_count = kUnitCount, .unique_id = "code", .members = {{}, {}}};
  Partition partition{.group_count = 2};
  for (int i = 0; i < kUnitCount; ++i) {
    partition.labels.push_back(i % 2);
    model.members[i % 2].push_back("u" + std::to_string(i));
  }
  const PcaResult global = fit_pca(z);
  const std::vector<PcaResult> regimes = fit_group_pca(z, partition, global);
  model.fit = SapcaModel{.pca = {.scaling = scaling, .component_count = 1, .global = global},
                         .regimes = regimes,
                         .spatial_weight = 0.2,
                         .neighbors = {.rule = NeighborRule::kRook, .neighbor_count = 7, .tolerance = 0.5}};
  return model;
}

SavedModel make_preprocessing_model() {
  SavedModel model = make_sapca_model();
  auto& fit = std::get<SapcaModel>(model.fit);
  fit.class_breaks = {-0.5, 1.0 / 3};
  fit.pca.imputation = {IndexImputation::kNeighbors, RowVector{{0.1, 2, 30}}, fit.neighbors};
  const RowMatrix values = make_correlated_values(model.unit_count, 3, 2);
  for (const auto& column : values.colwise()) fit.pca.normal_scores.push_back(fit_normal_scores(column));
  fit.pca.original_moments = fit_scaling(values);
  return model;
}

std::string replace_first(const std::string& text, const std::string& pattern, const std::string& replacement) {
  std::string result =
      std::regex_replace(text, std::regex(pattern), replacement, std::regex_constants::format_first_only);
  EXPECT_NE(result, text) << "No change by the pattern " << pattern;
  return result;
}

}  // namespace indicarta::testing
