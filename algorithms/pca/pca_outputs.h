#pragma once

#include <optional>
#include <string>
#include <vector>

#include "algorithms/common/variable_parameters.h"
#include "core/model/saved_model.h"
#include "core/regime_index/regime_index.h"

/// The fits, fields and outputs that `pca`, `grouppca` and `sapca` share.
namespace indicarta {

/// Declares COMPONENTS for an algorithm that defaults to Kaiser's rule and can retain every component.
class ComponentCountParameter {
 public:
  explicit ComponentCountParameter(Algorithm& owner);
  /// Returns no value if COMPONENTS is automatic. Throws InputError if it exceeds the number of `variables`.
  [[nodiscard]] std::optional<int> get_value(const RunContext& context, const VariableParameters& variables) const;

 private:
  AutoNumberParameter<int> count_;
};

/// The PCA of all units, and their projection onto its retained components.
struct GlobalPca {
  /// Without a `requested_component_count`, Kaiser's rule chooses it.
  GlobalPca(const ScaledDataset& dataset, std::optional<int> requested_component_count);

  PcaResult fit;
  /// The number of retained components.
  int component_count = 0;
  Projection projection;

  [[nodiscard]] PcaModel make_model(const ScaledDataset& dataset) const;
};

/// One PCA for each group. Each retains as many components as the global PCA.
struct GroupedPca {
  /// `groups` must have at least one group, and no empty one. Units may have the label Partition::kNone.
  /// Throws InputError if the fits and the output fields would not fit in memory.
  GroupedPca(const ScaledDataset& dataset, const GlobalPca& global_pca, Partition groups, const Execution& execution);

  Partition partition;
  std::vector<PcaResult> fits;
  /// Each unit's projection onto the components of its own group.
  Projection projection;
  RegimeIndex index;
  /// The ranks and the deciles of `index.values`.
  IndexRanking index_ranking;
  /// The share of the grouped units' sum of squares about the layer's mean that the groups' means and components
  /// explain. Units in no group are excluded.
  double explained_share = 0;
  /// The share of the same sum of squares that the global components explain.
  double global_explained_share = 0;
};

/// Adds the fields score1, score2, …, residual and imputed, the style by score1 and the loadings table to `result`, and
/// appends `dataset.transform_summary` to its summary. Sets the value outputs COMPONENTS and EXPLAINED.
void add_global_outputs(AlgorithmResult& result, RunContext& context, const ScaledDataset& dataset,
                        const GlobalPca& global_pca);

/// Does the same as add_global_outputs() for `grouped_pca`, but styles the layer by idx. It also adds the fields
/// global1, l1_*, l2_* and those of the regime index, and sets EXPLAINED_GLOBAL. Without `group_names`, the loadings
/// table numbers the groups from 1.
void add_group_outputs(AlgorithmResult& result, RunContext& context, const ScaledDataset& dataset,
                       const GlobalPca& global_pca, const GroupedPca& grouped_pca,
                       const std::vector<std::string>& group_names = {});

}  // namespace indicarta
