#include "core/gwpca/training_set.h"

#include "core/stats/graded_eigen.h"

namespace indicarta::gwpca {
namespace {

/// Windows are interpolated only above both limits. The limits are empirical: below them, the time that interpolation
/// saves does not justify building the proxy sums and giving up exact weights.
constexpr Index kMaxUnitCountWithoutInterpolation = 8192;
constexpr double kMaxTermCountWithoutInterpolation = 2500;

Vector compute_sums_of_squares(const RowMatrix& z) {
  Vector sums = Vector::Zero(z.cols());
  for (const auto& row : z.rowwise()) sums += row.transpose().cwiseAbs2();
  return sums;
}

}  // namespace

TrainingSet::TrainingSet(const RowMatrix& all_values, const Sites& all_sites, std::span<const int> units,
                         WindowOptions window_options, const Execution& execution)
    : tree(all_sites, units, execution),
      z(tree.select_rows(all_values)),
      is_graded(are_variances_graded(compute_sums_of_squares(z))),
      window(window_options) {}

double TrainingSet::compute_error_scale(Index component_count) const {
  return compute_residual_scale(compute_sums_of_squares(z), window.uses_correlation ? 0 : component_count);
}

double TrainingSet::estimate_term_count(double bandwidth, const Execution& execution) const {
  constexpr Index kSampleBatchCount = 16;
  const FarFieldApproximation no_far_field;
  const std::vector<Index> batch_indices = tree.sample_batches(kSampleBatchCount);
  Vector term_counts(std::ssize(batch_indices));
  execution.without_progress().parallel_for(term_counts.size(), [&](Index i, int) {
    WindowFinder finder(tree, no_far_field, window, get_min_neighbor_count());
    term_counts[i] = finder.find_terms(tree.get_batch(batch_indices[i]), bandwidth, [](const TermChunk&) {}).term_count;
  });
  return term_counts.mean();
}

void TrainingSet::interpolate_wide_windows(double bandwidth, const Execution& execution) {
  if (tree.size() > kMaxUnitCountWithoutInterpolation &&
      estimate_term_count(bandwidth, execution) > kMaxTermCountWithoutInterpolation) {
    far_field = build_interpolated_far_field(tree, z, execution);
  }
}

ExcludedUnits::ExcludedUnits(const RowMatrix& all_values, const Sites& all_sites, std::span<const int> units,
                             const Execution& execution)
    : tree(all_sites, units, execution), z(tree.select_rows(all_values)) {}

}  // namespace indicarta::gwpca
