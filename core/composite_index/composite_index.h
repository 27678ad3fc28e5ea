#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/composite_index/index_options.h"
#include "core/composite_index/preprocessing.h"
#include "core/composite_index/ranking.h"

namespace indicarta {

/// The result of scoring a layer. Every member but `preprocessing_counts` has one row or element per unit.
struct IndexScores {
  /// One column for each indicator: its values after every step but the scaling.
  Matrix values;
  /// One column for each node.
  Matrix node_scores;
  /// The scores of the root.
  Vector index;
  /// The ranking of all rows together.
  Ranking ranking;
  /// The ranks within each period, where 1 is the highest.
  std::vector<int> ranks;
  /// Class 1 is the lowest.
  std::vector<int> classes;
  /// The number of each unit's values that were imputed.
  std::vector<int> imputed_counts;
  /// One element per indicator.
  std::vector<PreprocessingCounts> preprocessing_counts;
};

/// A fitted model, with the scores and the statistics of its base layer.
struct CompositeIndexFit {
  CompositeIndexModel model;
  IndexScores scores;
  /// The correlation matrix of the indicators' scores.
  Matrix correlations;
  /// Each node's loading on the first principal component of its siblings, and its correlation with the sum of the
  /// others' z-scores. They are computed for every weighting, since they show whether it contradicts its direction.
  Vector loadings;
  Vector sibling_correlations;
  /// The skewness and kurtosis of each of `scores.values`.
  std::vector<ShapeStatistics> shape_statistics;
};

/// Fits a model to the base rows of `values`, and scores all rows. The steps follow the OECD/JRC Handbook on
/// Constructing Composite Indicators.
///
/// `values` has a column for each indicator, and then those of the other denominators. It may contain missing values
/// unless `options.imputation` is kSkip. Takes O(n m²) time for n rows and m nodes. The result does not depend on the
/// thread count. Throws InputError or Cancelled.
[[nodiscard]] CompositeIndexFit fit_composite_index(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units,
                                                    const CompositeIndexOptions& options,
                                                    const Execution& execution = {});

/// Scores `values` with a fitted `model`. Only the ranks and the imputation depend on other rows. The scores of the
/// base layer are bitwise equal to those from fit_composite_index(). Throws InputError or Cancelled.
[[nodiscard]] IndexScores apply_composite_index(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units,
                                                const CompositeIndexModel& model, const Execution& execution = {});

}  // namespace indicarta
