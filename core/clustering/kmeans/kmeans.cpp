#include "core/clustering/kmeans/kmeans.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/clustering/distinct_rows.h"
#include "core/clustering/kmeans/multistart.h"
#include "core/stats/group_means.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

using namespace clustering;

/// The maximum of estimate_pass_cost() for one pass of every start and one pass over all units. A run takes a few
/// hundred passes, so this allows several 10^12 coordinate comparisons. The value is empirical: it trades the largest
/// accepted problem against the longest run time.
constexpr double kMaxPassCost = 2e10;

/// The default number of starts is this budget divided by the cost of one pass, clamped to the range below. The values
/// are empirical: more starts find the global optimum more often, in proportionally more time.
constexpr double kDefaultStartsBudget = 4e7;
constexpr int kMinDefaultStartCount = 10;
constexpr int kMaxDefaultStartCount = 100;

/// Wishart's default radius contains this proportion of the units around the overall mean, so that only outliers go to
/// the residue. The value is a convention of this project.
constexpr double kDefaultRadiusQuantile = 0.95;
/// Wishart's default minimum cluster size is the mean cluster size divided by this, so that only clusters far below the
/// mean size are dissolved. The value is a convention of this project.
constexpr int kDefaultMinSizeDivisor = 20;

/// Returns the cost of comparing `unit_count` units with `cluster_count` centers, measured in coordinate comparisons.
double estimate_pass_cost(const RowMatrix& points, Index unit_count, Index cluster_count) {
  // Each distance has a fixed cost too, so fewer variables than this are assumed to be no faster.
  constexpr Index kMinVariableCount = 4;
  const Index cost_per_unit = std::max(points.cols(), kMinVariableCount) * cluster_count;
  return static_cast<double>(unit_count) * static_cast<double>(cost_per_unit);
}

int choose_start_count(const RowMatrix& points, Index sample_size, int cluster_count) {
  // Visiting a unit costs about as much as this many coordinate comparisons, whatever the number of clusters.
  constexpr double kOverheadPerUnit = 60;
  const double pass_cost =
      estimate_pass_cost(points, sample_size, cluster_count) + kOverheadPerUnit * static_cast<double>(sample_size);
  return static_cast<int>(
      std::clamp<double>(kDefaultStartsBudget / pass_cost, kMinDefaultStartCount, kMaxDefaultStartCount));
}

/// Throws InputError if `points` cannot be clustered, or not within the memory and time limits. Each of the
/// `start_count` starts runs on `sample_size` units.
void validate_problem_size(const RowMatrix& points, Index cluster_count, int start_count, Index sample_size) {
  validate_clustering_input(points, cluster_count);
  // A fit stores a packed copy of `points`, and an estimated 16 further values for each row, such as weights and
  // labels.
  const auto value_count = static_cast<double>(points.rows() * (points.cols() + 16));
  require_memory(value_count * sizeof(double), tr("K-means on %1 rows", points.rows()), KMeansErrorCode::kOutOfMemory);
  if (estimate_pass_cost(points, points.rows() + start_count * sample_size, cluster_count) > kMaxPassCost) {
    throw InputError(KMeansErrorCode::kFitTooExpensive,
                     tr("K-means with %1 clusters and %2 starts on %3 rows and %4 variables would take hours.",
                        cluster_count, start_count, points.rows(), points.cols()));
  }
}

double compute_default_radius(const RowMatrix& points) {
  const Eigen::ArrayXd squared_distances = compute_squared_distances_to_mean(points);
  return std::sqrt(std::max(compute_quantile(squared_distances, kDefaultRadiusQuantile), squared_distances.mean()));
}

/// Validates the method's options, and returns `options` with `radius` and `min_cluster_size` set.
KMeansOptions resolve_method_options(const RowMatrix& points, KMeansOptions options) {
  if (options.max_iterations < 1) {
    throw InputError(KMeansErrorCode::kInvalidMaxIterations,
                     tr("The maximum number of iterations must be at least 1; got %1.", options.max_iterations));
  }
  // The comparisons of `alpha` and `radius` are negated so that they reject NaN.
  if (options.method == KMeansMethod::kJancey && !(options.alpha > 0 && options.alpha <= 2)) {
    throw InputError(KMeansErrorCode::kInvalidAlpha,
                     tr("Jancey's over-relaxation factor must be in (0, 2]; got %1.", options.alpha));
  }
  if (options.method != KMeansMethod::kWishart) {
    options.radius = kInfinity;
    options.min_cluster_size = 0;
    return options;
  }
  if (!options.radius) options.radius = compute_default_radius(points);
  if (!(*options.radius > 0)) {
    throw InputError(KMeansErrorCode::kInvalidRadius, tr("Wishart's radius must be above 0; got %1.", *options.radius));
  }
  const Index default_min_size = std::max<Index>(2, points.rows() / kDefaultMinSizeDivisor / options.cluster_count);
  options.min_cluster_size = std::max(1, options.min_cluster_size.value_or(default_min_size));
  return options;
}

KMeansResult make_result(const RowMatrix& points, RelocationResult relocation, const KMeansOptions& options) {
  const Partition partition{.labels = std::move(relocation.labels),
                            .group_count = static_cast<int>(relocation.centers.rows())};
  KMeansResult result{.partition = relabel_by_size(partition),
                      .iteration_count = relocation.iteration_count,
                      .converged = relocation.converged,
                      .start_count = *options.start_count};
  result.centers = compute_group_means(points, result.partition);
  for (Index i = 0; i < points.rows(); ++i) {
    const int label = result.partition.labels[i];
    if (label != Partition::kNone) result.wss += (points.row(i) - result.centers.row(label)).squaredNorm();
  }
  if (options.method == KMeansMethod::kWishart) {
    result.radius = *options.radius;
    result.min_cluster_size = *options.min_cluster_size;
  }
  return result;
}

/// Returns 2 + 3 + … + `max_cluster_count`, to which the cost of a series of fits is proportional.
int sum_cluster_counts(int max_cluster_count) { return max_cluster_count * (max_cluster_count + 1) / 2 - 1; }

}  // namespace

KMeansResult fit_kmeans(const RowMatrix& points, const KMeansOptions& options, const Execution& execution) {
  const Index sample_size = compute_stage_sizes(points.rows(), options.cluster_count).front();
  const int start_count = options.start_count.value_or(choose_start_count(points, sample_size, options.cluster_count));
  if (start_count < 1) {
    throw InputError(KMeansErrorCode::kInvalidStartCount,
                     tr("The number of starts must be at least 1; got %1.", start_count));
  }
  validate_problem_size(points, options.cluster_count, start_count, sample_size);
  KMeansOptions resolved_options = resolve_method_options(points, options);
  resolved_options.start_count = start_count;
  return make_result(points, run_multistart_search(points, resolved_options, execution), resolved_options);
}

KMeansResult fit_kmeans_from_centers(const RowMatrix& points, const RowMatrix& initial_centers,
                                     const KMeansOptions& options, const Execution& execution) {
  KMeansOptions resolved_options = options;
  resolved_options.cluster_count = static_cast<int>(initial_centers.rows());
  resolved_options.start_count = 1;
  validate_problem_size(points, resolved_options.cluster_count, /*start_count=*/1, /*sample_size=*/0);
  resolved_options = resolve_method_options(points, resolved_options);
  RelocationResult relocation = run_relocation(pack_all_points(points), initial_centers, resolved_options, execution);
  return make_result(points, std::move(relocation), resolved_options);
}

std::vector<KMeansResult> fit_kmeans_series(const RowMatrix& points, int max_cluster_count,
                                            const KMeansOptions& options, const Execution& execution) {
  max_cluster_count = static_cast<int>(std::max<Index>(2, count_distinct_rows(points, max_cluster_count)));
  const int total_cluster_count = sum_cluster_counts(max_cluster_count);
  const Index sample_size = compute_stage_sizes(points.rows(), max_cluster_count).front();
  const int start_count = options.start_count.value_or(kMinDefaultStartCount);
  if (estimate_pass_cost(points, points.rows() + start_count * sample_size, total_cluster_count) > kMaxPassCost) {
    throw InputError(KMeansErrorCode::kSeriesTooExpensive,
                     tr("K-means with each of 2 to %1 clusters on %2 rows and %3 variables would take hours.",
                        max_cluster_count, points.rows(), points.cols()));
  }
  std::vector<KMeansResult> series;
  KMeansOptions fit_options = options;
  for (int cluster_count = 2; cluster_count <= max_cluster_count; ++cluster_count) {
    fit_options.cluster_count = cluster_count;
    const double progress_start = static_cast<double>(sum_cluster_counts(cluster_count - 1)) / total_cluster_count;
    const double progress_end = static_cast<double>(sum_cluster_counts(cluster_count)) / total_cluster_count;
    series.push_back(fit_kmeans(points, fit_options, execution.with_progress_range(progress_start, progress_end)));
  }
  return series;
}

}  // namespace indicarta
