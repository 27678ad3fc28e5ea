#include "core/sapca/stationarity/pair_weights.h"

#include <algorithm>
#include <bitset>
#include <cmath>

namespace indicarta::sapca {
namespace {

using Eigen::ArrayXXd;
using BlockSet = std::bitset<kMaxBlockCount>;

// All distances and bandwidths in this file are distance ranks, that is, numbers of units.

/// The widest kernel covers this share of the units. It has more power against three regimes than 0.4, and as much as
/// 0.8.
constexpr double kMaxBandwidthShare = 0.7;
/// Each further kernel covers a quarter of the units of the previous one, and so has half of its radius.
constexpr double kBandwidthRatio = 4;
/// A further kernel must cover this many units and blocks. A narrower one would add more noise than signal.
constexpr double kMinBandwidth = 24;
constexpr double kMinBandwidthBlockCount = 8;
/// With autocorrelation, it must cover this multiple of the excluded range and of the blocks that adjoin a block.
/// A narrower one would consist of the pairs that are most affected by the remaining dependence.
constexpr double kMinBandwidthRangeRatio = 4;
constexpr double kAdjoiningBlockCount = 6;
/// With autocorrelation, pairs within this share of the units are excluded. On 121 units that is about two graph steps.
constexpr double kExcludedShare = 0.15;
/// Beyond this number of variables the share grows with their square root, up to kMaxExcludedShare, because the test
/// then detects weaker dependence.
constexpr double kReferenceVariableCount = 10;
constexpr double kMaxExcludedShare = 0.3;
/// The excluded range is at most about six graph steps, so that small regimes on large layers remain detectable.
constexpr double kMaxExcludedRange = 150;
/// Blocks that share a neighborhood are excluded only within this multiple of the excluded range, or within this many
/// blocks. Otherwise one hub unit, or a dense graph, would exclude every pair.
constexpr double kMaxLinkedRangeRatio = 2;
constexpr double kMaxLinkedBlockCount = 16;
/// Centering converges linearly. Any remainder is harmless, since the similarities are centered too.
constexpr int kCenteringIterationCount = 20;
/// A kernel whose weights are at most 1 is constant up to rounding error if its centered norm is below this.
constexpr double kMinKernelNorm = 1e-6;

double compute_excluded_range(double unit_count, Index variable_count) {
  const double growth = std::sqrt(std::max(static_cast<double>(variable_count) / kReferenceVariableCount, 1.0));
  return std::min(std::min(growth * kExcludedShare, kMaxExcludedShare) * unit_count, kMaxExcludedRange);
}

/// Returns, for each block, the blocks with which it shares a neighborhood, which is a unit and its neighbors.
std::vector<BlockSet> find_linked_blocks(const SpatialBlocks& blocks, const Graph& graph) {
  std::vector<Index> block_of_unit(blocks.units.size());
  for (Index block = 0; block < blocks.get_block_count(); ++block) {
    for (const int unit : blocks.get_units(block)) block_of_unit[unit] = block;
  }
  std::vector<BlockSet> linked_blocks(blocks.get_block_count());
  for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
    BlockSet neighborhood;
    neighborhood.set(block_of_unit[unit]);
    for (const int neighbor : graph.get_neighbors(unit)) neighborhood.set(block_of_unit[neighbor]);
    linked_blocks[block_of_unit[unit]] |= neighborhood;
    for (const int neighbor : graph.get_neighbors(unit)) linked_blocks[block_of_unit[neighbor]] |= neighborhood;
  }
  return linked_blocks;
}

/// Double-centers the symmetric `kernel` over the pairs for which `mask` is 1, and sets the other pairs to 0.
ArrayXXd center_kernel(ArrayXXd kernel, const ArrayXXd& mask) {
  kernel *= mask;
  const Eigen::ArrayXd pair_counts = mask.colwise().sum().transpose().max(1);
  for (int iteration = 0; iteration < kCenteringIterationCount; ++iteration) {
    const Eigen::ArrayXd sums = kernel.colwise().sum().transpose();
    const Eigen::ArrayXd offsets = sums / pair_counts - sums.sum() / pair_counts.sum() / 2;
    for (Index b = 0; b < kernel.cols(); ++b) kernel.col(b) -= mask.col(b) * (offsets + offsets(b));
  }
  return kernel;
}

}  // namespace

std::optional<Matrix> compute_pair_weights(const SpatialBlocks& blocks, const Graph& graph, Index variable_count,
                                           bool is_autocorrelated) {
  const Index block_count = blocks.get_block_count();
  const auto unit_count = static_cast<double>(blocks.units.size());
  const double block_size = unit_count / static_cast<double>(block_count);
  const ArrayXXd distances = (blocks.distance_ranks + blocks.distance_ranks.transpose()) / 2;
  const double excluded_range = is_autocorrelated ? compute_excluded_range(unit_count, variable_count) : 0;
  ArrayXXd mask = (distances > excluded_range).cast<double>();
  double min_bandwidth = std::max(kMinBandwidth, kMinBandwidthBlockCount * block_size);
  if (is_autocorrelated) {
    min_bandwidth = kMinBandwidthRangeRatio * std::max(excluded_range, kAdjoiningBlockCount * block_size);
    const std::vector<BlockSet> linked_blocks = find_linked_blocks(blocks, graph);
    const double linked_range = std::max(kMaxLinkedRangeRatio * excluded_range, kMaxLinkedBlockCount * block_size);
    for (Index b = 0; b < block_count; ++b) {
      for (Index a = 0; a < block_count; ++a) {
        if (linked_blocks[b][a] && distances(a, b) <= linked_range) mask(a, b) = 0;
      }
    }
  }

  Matrix weights = Matrix::Zero(block_count, block_count);
  double bandwidth = kMaxBandwidthShare * unit_count;
  do {
    // A rank is proportional to a squared distance, so this is the bisquare kernel.
    const Matrix kernel = center_kernel((1 - distances / bandwidth).max(0).square(), mask);
    if (kernel.norm() > kMinKernelNorm) weights += kernel.normalized();
    bandwidth /= kBandwidthRatio;
  } while (bandwidth >= min_bandwidth);
  if (weights.isZero(0)) return std::nullopt;
  return weights;
}

}  // namespace indicarta::sapca
