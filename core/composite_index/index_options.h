#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/partition.h"
#include "core/composite_index/index_model.h"
#include "core/neighbors/graph.h"

namespace indicarta {

/// By default, the classes of an index are deciles.
inline constexpr int kDefaultClassCount = 10;

struct CompositeIndexOptions {
  /// The result of build_index_tree().
  IndexTree tree;
  IndexImputation imputation = IndexImputation::kSkip;
  bool winsorize = false;
  /// With kPca, siblings of which none has a weight get their squared loadings. Any other missing weight is 1.
  IndexWeighting weighting = IndexWeighting::kEqual;
  bool high_is_bad = false;
  int class_count = kDefaultClassCount;
};

/// What is known of the rows besides their values. Every member may be empty.
struct IndexUnits {
  /// It is read only for IndexImputation::kNeighbors.
  Graph graph;
  /// The groups whose means are imputed with kGroupMean, and whose medians are imputed otherwise.
  Partition imputation_groups;
  /// One label for each of those groups, by which a model recognizes it.
  std::vector<std::string> imputation_labels;
  /// The rows of each period, which are ranked among themselves.
  std::vector<std::vector<int>> period_rows;
  /// The rows that determine the scaling, the weights and the class breaks. If it is empty, all rows do.
  std::vector<int> base_rows;
  /// Each row's population, which must not be negative or missing. The classes divide the total population equally, or
  /// the row count if this is empty.
  Vector populations;
  /// Names a row in messages. Only the calling thread uses it.
  std::function<std::string(Index row)> get_row_name;

  /// Returns the elements of `values` in `base_rows`. It is empty if `values` is.
  [[nodiscard]] Vector select_base_values(const Eigen::Ref<const Vector>& values) const {
    return base_rows.empty() || values.size() == 0 ? Vector(values) : Vector(values(base_rows));
  }
};

}  // namespace indicarta
