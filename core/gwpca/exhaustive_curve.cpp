#include "core/gwpca/exhaustive_curve.h"

#include <algorithm>
#include <numeric>

#include "core/gwpca/local_pca.h"
#include "core/gwpca/windows/chebyshev.h"

namespace indicarta::gwpca {
namespace {

/// A squared chord and the row of the unit at that distance.
using RankedNeighbor = std::pair<double, int>;

/// Sorts `neighbors` in ascending order. Squared distances in a plane are distributed about uniformly, so a bucket sort
/// leaves little to compare.
void sort_by_buckets(std::vector<RankedNeighbor>& neighbors) {
  const double scale = (std::ssize(neighbors) - 1) / std::ranges::max(neighbors).first;
  const auto get_bucket = [&](const RankedNeighbor& neighbor) { return static_cast<Index>(neighbor.first * scale); };
  std::vector<int> bucket_offsets(neighbors.size() + 1);
  for (const RankedNeighbor& neighbor : neighbors) ++bucket_offsets[get_bucket(neighbor)];
  std::partial_sum(bucket_offsets.begin(), bucket_offsets.end(), bucket_offsets.begin());
  // Filling each bucket backward moves its offset from its end to its start.
  const std::vector<RankedNeighbor> unsorted = neighbors;
  for (const RankedNeighbor& neighbor : unsorted) {
    int& offset = bucket_offsets[get_bucket(neighbor)];
    --offset;
    neighbors[offset] = neighbor;
  }
  for (Index i = 0; i < std::ssize(neighbors); ++i) {
    if (bucket_offsets[i + 1] - bucket_offsets[i] > 1) {
      std::sort(neighbors.begin() + bucket_offsets[i], neighbors.begin() + bucket_offsets[i + 1]);
    }
  }
}

/// Returns the p for which a kernel with compact support is (1 - uᵖ)ᵖ.
int get_kernel_power(Kernel kernel) {
  if (kernel == Kernel::kTricube) return 3;
  return kernel == Kernel::kBisquare ? 2 : 0;
}

/// Computes the moment sums of one unit's windows at ascending bandwidths, one bandwidth in each lane, in O(m²)
/// amortized time for each.
///
/// A window is a linear combination of a few basis sums, which are stored one in each lane. A kernel with compact
/// support is a polynomial in the distance, so its basis sums are running sums weighted by powers of the distance. The
/// other kernels are smooth in the logarithm of the radius, so their basis sums are the windows at the Chebyshev points
/// of a short interval of radii. That interpolation is accurate to about 1e-12.
class IncrementalWindow {
 public:
  explicit IncrementalWindow(const TrainingSet& training_set)
      : training_set_(training_set),
        sums_(training_set.z.cols()),
        basis_sums_(training_set.z.cols()),
        weights_(MomentSums::kMaxChunkSize) {}

  /// Starts the windows around the unit in `center_row`, which is left out of them.
  void set_center_unit(int center_row) {
    sort_neighbors(center_row);
    // A valid window contains at least three neighbors.
    sums_.center_on_rows(training_set_.z, std::span(neighbor_rows_).first(3));
    basis_sums_.center = sums_.center;
    basis_sums_.clear();
    running_count_ = 0;
    interval_start_ = 0;
  }

  /// Returns the sums at the bandwidths `first_bandwidth` + lane, which must exceed those of the previous call.
  [[nodiscard]] const MomentSums& advance_to_bandwidths(Index first_bandwidth) {
    // Bandwidth 1 is the center unit, so the radius of bandwidth N is the distance to neighbor N - 2.
    const SimdBatch squared_radii = SimdBatch::NullaryExpr(
        [&](Index lane) { return squared_distances_[std::min(first_bandwidth - 2 + lane, get_neighbor_count() - 1)]; });
    if (has_compact_support(training_set_.window.kernel)) {
      sum_polynomial_kernel(squared_radii);
    } else {
      sum_smooth_kernel(squared_radii);
    }
    return sums_;
  }

 private:
  /// The length of an interpolation interval, in the logarithm of the squared radius. A longer one needs fewer passes
  /// over the neighbors and is less accurate.
  static constexpr double kLogIntervalLength = 1.2;
  /// The expansion of (1 - uᵖ)ᵖ has at most this many terms.
  static constexpr int kPolynomialTermCount = 4;

  [[nodiscard]] Index get_neighbor_count() const { return std::ssize(neighbor_rows_); }

  [[nodiscard]] Index count_neighbors_below(double squared_distance) const {
    return std::ranges::lower_bound(squared_distances_, squared_distance) - squared_distances_.begin();
  }

  void sort_neighbors(int center_row) {
    const KdTree& tree = training_set_.tree;
    ranked_neighbors_.clear();
    for (int row = 0; row < tree.size(); ++row) {
      if (row == center_row) continue;
      ranked_neighbors_.emplace_back(compute_squared_chord(tree.positions[center_row], tree.positions[row]), row);
    }
    sort_by_buckets(ranked_neighbors_);
    neighbor_rows_.clear();
    squared_distances_.clear();
    for (const auto& [squared_chord, row] : ranked_neighbors_) {
      const double distance = tree.sites.convert_chord_to_distance(std::sqrt(squared_chord));
      neighbor_rows_.push_back(row);
      squared_distances_.push_back(distance * distance);
    }
  }

  /// Adds the neighbors [`begin`, `end`) to `destination`. `convert_to_weights` replaces the ratios of their squared
  /// distances to `squared_radii` by weights.
  template <typename ConvertToWeights>
  void add_neighbors(MomentSums& destination, Index begin, Index end, const SimdBatch& squared_radii,
                     ConvertToWeights convert_to_weights) {
    const SimdBatch inverse_squared_radii = squared_radii.inverse();
    for (; begin < end; begin += MomentSums::kMaxChunkSize) {
      const auto chunk = std::span(weights_).first(std::min(MomentSums::kMaxChunkSize, end - begin));
      for (Index i = 0; i < std::ssize(chunk); ++i) chunk[i] = inverse_squared_radii * squared_distances_[begin + i];
      convert_to_weights(chunk);
      destination.add_units(training_set_.z, std::span(neighbor_rows_).subspan(begin, chunk.size()), chunk.data());
    }
  }

  void add_kernel_weighted_neighbors(MomentSums& destination, Index begin, Index end, const SimdBatch& squared_radii) {
    add_neighbors(destination, begin, end, squared_radii,
                  [&](std::span<SimdBatch> chunk) { apply_kernel(training_set_.window.kernel, chunk); });
  }

  /// Sets `sums_` to the sum over k of `coefficients[k]` times lane k of `basis_sums_`.
  template <std::size_t basis_count>
  void combine_basis_sums(const std::array<SimdBatch, basis_count>& coefficients) {
    for (Index i = 0; i < std::ssize(sums_.sums); ++i) {
      SimdBatch sum = SimdBatch::Zero();
      for (Index k = 0; k < std::ssize(coefficients); ++k) sum += coefficients[k] * basis_sums_.sums[i][k];
      sums_.sums[i] = sum;
    }
  }

  /// Returns the number of neighbors whose weights may come from the running sums at `squared_radius`.
  ///
  /// Near the radius, a weight is a small difference of large powers and suffers from cancellation. Those neighbors are
  /// excluded, unless enough units lie well inside the radius to make their errors negligible.
  [[nodiscard]] Index count_stable_neighbors(double squared_radius) const {
    // At u² = 0.9, a bisquare weight is 0.01 and a tricube weight is 0.003, so cancellation costs about three digits.
    constexpr double kMaxStableSquaredRatio = 0.9;
    const double stable_limit = kMaxStableSquaredRatio * squared_radius;
    const bool has_enough_stable = squared_distances_[training_set_.get_min_neighbor_count() - 1] < stable_limit;
    return count_neighbors_below(has_enough_stable ? squared_radius : stable_limit);
  }

  void sum_polynomial_kernel(const SimdBatch& squared_radii) {
    const Kernel kernel = training_set_.window.kernel;
    const int power = get_kernel_power(kernel);
    const double max_squared_distance = squared_distances_.back();

    // Lane k of the running sums has the weights tᵏ, where t = (distance / maximum distance)ᵖ.
    const auto convert_to_powers = [&](std::span<SimdBatch> chunk) {
      for (SimdBatch& weights : chunk) {
        const double t = power == 3 ? weights[0] * std::sqrt(weights[0]) : weights[0];
        weights.head<kPolynomialTermCount>() << 1, t, t * t, t * t * t;
      }
    };
    const Index stable_count = std::max(running_count_, count_stable_neighbors(squared_radii[0]));
    add_neighbors(basis_sums_, running_count_, stable_count, SimdBatch::Constant(max_squared_distance),
                  convert_to_powers);
    running_count_ = stable_count;

    // The weight is (1 + slope × t)ᵖ, which the binomial theorem expands in powers of t.
    const SimdBatch ratio = max_squared_distance / squared_radii;
    const SimdBatch slope = power == 3 ? SimdBatch(-ratio * ratio.sqrt()) : SimdBatch(-ratio);
    std::array<SimdBatch, kPolynomialTermCount> coefficients = {SimdBatch::Ones()};
    for (int k = 1; k < kPolynomialTermCount; ++k) {
      coefficients[k] = coefficients[k - 1] * slope * ((power + 1.0 - k) / k);
    }
    combine_basis_sums(coefficients);

    const double squared_support = squared_radii[kBatchWidth - 1] * std::max(1.0, get_squared_support(kernel));
    add_kernel_weighted_neighbors(sums_, running_count_, count_neighbors_below(squared_support), squared_radii);
  }

  void sum_smooth_kernel(const SimdBatch& squared_radii) {
    const double max_squared_radius = squared_radii[kBatchWidth - 1];
    // An interval costs as much as summing one batch directly, so it is used only if it spans several batches.
    if (max_squared_radius > squared_radii[0] * std::exp(kLogIntervalLength / 3)) {
      sums_.clear();
      add_kernel_weighted_neighbors(sums_, 0, get_neighbor_count(), squared_radii);
      return;
    }
    if (max_squared_radius > interval_start_ * std::exp(kLogIntervalLength)) {
      interval_start_ = squared_radii[0];
      const SimdBatch basis_squared_radii =
          interval_start_ * ((interpolator_.points + 1) * (kLogIntervalLength / 2)).exp();
      basis_sums_.clear();
      add_kernel_weighted_neighbors(basis_sums_, 0, get_neighbor_count(), basis_squared_radii);
    }
    const SimdBatch interval_positions = (squared_radii / interval_start_).log() * (2 / kLogIntervalLength) - 1;
    std::array<SimdBatch, kBatchWidth> coefficients;
    interpolator_.evaluate_basis(interval_positions, coefficients.data());
    combine_basis_sums(coefficients);
  }

  const TrainingSet& training_set_;
  ChebyshevInterpolator<kBatchWidth> interpolator_;
  std::vector<RankedNeighbor> ranked_neighbors_;
  /// All other units in ascending order of distance, and their squared distances.
  std::vector<int> neighbor_rows_;
  std::vector<double> squared_distances_;
  MomentSums sums_;
  MomentSums basis_sums_;
  BatchVector weights_;
  /// For a polynomial kernel, the number of neighbors in `basis_sums_`.
  Index running_count_ = 0;
  /// For a smooth kernel, the squared radius at which the current interpolation interval starts.
  double interval_start_ = 0;
};

}  // namespace

BandwidthCurve compute_exhaustive_curve(const TrainingSet& training_set, Index min_bandwidth, Index component_count,
                                        const Execution& execution) {
  // The number of blocks is fixed, so that the order of the additions does not depend on the thread count.
  constexpr Index kBlockCount = 64;
  const Index n = training_set.tree.size();
  const Index m = training_set.z.cols();
  const Index bandwidth_count = n - min_bandwidth + 1;
  // The extra rows receive the unused lanes of the last batch.
  std::vector<Matrix> block_errors(kBlockCount, Matrix::Zero(bandwidth_count + kBatchWidth, component_count));
  execution.parallel_for(kBlockCount, [&](Index block, int) {
    IncrementalWindow window(training_set);
    LocalMoments moments(m);
    LocalPcaSolver pca_solver(m, training_set.window.uses_correlation, training_set.is_graded);
    BatchVector center_values(m);
    for (Index row = block * n / kBlockCount; row < (block + 1) * n / kBlockCount; ++row) {
      window.set_center_unit(static_cast<int>(row));
      for (Index j = 0; j < m; ++j) center_values[j].setConstant(training_set.z(row, j));
      for (Index offset = 0; offset < bandwidth_count; offset += kBatchWidth) {
        execution.throw_if_cancelled();
        moments.assign_from_sums(window.advance_to_bandwidths(min_bandwidth + offset));
        pca_solver.solve(moments);
        const BatchVector& residuals = pca_solver.compute_residuals(moments, center_values, component_count);
        for (Index j = 0; j < component_count; ++j) {
          block_errors[block].col(j).segment<kBatchWidth>(offset).array() += residuals[j];
        }
      }
    }
  });
  BandwidthCurve curve{.bandwidths = std::vector<double>(bandwidth_count),
                       .errors = RowMatrix::Zero(bandwidth_count, component_count),
                       .is_exhaustive = true,
                       .evaluated_unit_count = n};
  std::iota(curve.bandwidths.begin(), curve.bandwidths.end(), min_bandwidth);
  for (const Matrix& errors : block_errors) curve.errors += errors.topRows(bandwidth_count);
  return curve;
}

}  // namespace indicarta::gwpca
