#include "algorithms/common/score_fields.h"

#include "algorithms/common/index_fields.h"
#include "algorithms/common/loadings.h"

namespace indicarta {

void add_global_score_fields(AlgorithmResult& result, const Projection& projection) {
  append_numbered_columns(result.columns, "score", projection.scores);
  result.columns.push_back({.name = "residual", .values = projection.residuals});
  result.style = {.column = "score1", .legend = make_quantile_legend(projection.scores.col(0), Ramp::kSequential)};
}

void add_group_score_fields(AlgorithmResult& result, const std::vector<std::string>& variable_names,
                            const Partition& partition, std::span<const PcaResult> group_fits,
                            const Projection& projection, const Vector& global_scores) {
  append_numbered_columns(result.columns, "score", projection.scores);
  result.columns.push_back({.name = "global1", .values = global_scores});
  result.columns.push_back({.name = "residual", .values = projection.residuals});
  append_group_loadings(result.columns, variable_names, partition, group_fits);
}

void add_regime_index_fields(AlgorithmResult& result, const std::vector<std::string>& variable_names,
                             const Partition& partition, const RegimeIndex& index, const IndexRanking& ranking) {
  append_index_columns(result.columns, index.values, ranking.ranks, ranking.percentiles, ranking.classes);
  append_group_values(result.columns, "w_", variable_names, partition, index.weights);
  result.style = {.column = "idx", .legend = make_index_legend(ranking.class_breaks, index.values)};
}

}  // namespace indicarta
