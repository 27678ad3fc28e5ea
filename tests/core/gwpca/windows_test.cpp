#include <algorithm>

#include "core/gwpca/windows/chebyshev.h"
#include "core/gwpca/windows/kernel_window.h"
#include "core/neighbors/knn.h"
#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

using gwpca::FarFieldApproximation;
using gwpca::KdTree;
using gwpca::QueryBatch;
using gwpca::TermChunk;
using gwpca::WindowFinder;

constexpr int kGridSide = FarFieldApproximation::kGridSide;
constexpr int kGridPointCount = FarFieldApproximation::kGridPointCount;
/// It is the count for one variable.
constexpr Index kMinNeighborCount = 2;

KdTree build_tree(const Sites& sites) { return {sites, make_index_range(sites.size()), Execution()}; }

/// The values do not affect the weights, so there is one variable, which is zero.
FarFieldApproximation build_far_field(const KdTree& tree) {
  return gwpca::build_interpolated_far_field(tree, RowMatrix::Zero(tree.size(), 1), Execution());
}

TEST(GwpcaKernel, ArcConversionMatchesSites) {
  const Sites globe{.geographic = true};
  for (const double max_chord : {1e-3, 1e5, 1.3e6, 5e6, 2 * Sites::kEarthRadius}) {
    const SimdBatch chords = SimdBatch::LinSpaced(0, max_chord);
    SimdBatch squared_arcs = chords.square();
    gwpca::convert_squared_chords_to_arcs({&squared_arcs, 1});
    for (int lane = 0; lane < kBatchWidth; ++lane) {
      EXPECT_NEAR(std::sqrt(squared_arcs[lane]), globe.convert_chord_to_distance(chords[lane]), 1e-14 * max_chord);
    }
  }
}

TEST(RadiusFinder, MatchesSiteIndex) {
  for (const SiteLayout layout : kSiteLayouts) {
    // Large clusters make the finder search for each query separately.
    const bool is_clustered = layout == SiteLayout::kClustered;
    const Sites sites = make_sites(layout, is_clustered ? 40'001 : 1500);
    const KdTree tree = build_tree(sites);
    const SiteIndex site_index(sites);
    gwpca::RadiusFinder finder(tree);
    std::vector<Neighbor> neighbors;
    for (const Index batch_index : tree.sample_batches(is_clustered ? 60 : 12)) {
      const QueryBatch batch = tree.get_batch(batch_index);
      for (const Index rank : {1, 2, 4, 13, 100, 1500}) {
        const SimdBatch squared_radii = finder.find_squared_radii(batch, rank);
        for (int lane = batch_index % 3; lane < kBatchWidth; lane += 3) {
          site_index.find_nearest(batch.get_position(lane), rank, neighbors);
          ASSERT_NEAR(squared_radii[lane], neighbors.back().squared_chord, 1e-14 * squared_radii[lane])
              << "batch " << batch_index << ", rank " << rank;
        }
      }
    }
  }
}

/// Adds to `unit_weights` the weights of the units of `node` that lane 0 of its `grid_weights` interpolates.
void add_interpolated_weights(const KdTree& tree, const KdTree::Node& node, std::span<const SimdBatch> grid_weights,
                              Vector& unit_weights) {
  const gwpca::ChebyshevInterpolator<kGridSide> interpolator;
  const std::vector<Point>& points = tree.sites.points;
  const Box box = compute_bounds(std::span(points).subspan(node.begin, node.size()));
  std::array<double, kGridSide> x_basis{};
  std::array<double, kGridSide> y_basis{};
  for (int row = node.begin; row < node.end; ++row) {
    interpolator.evaluate_basis(2 * (points[row].x - box.low.x) / box.get_width() - 1, x_basis.data());
    interpolator.evaluate_basis(2 * (points[row].y - box.low.y) / box.get_height() - 1, y_basis.data());
    for (int i = 0; i < kGridPointCount; ++i) {
      unit_weights[row] += grid_weights[i][0] * x_basis[i % kGridSide] * y_basis[i / kGridSide];
    }
  }
}

struct ReconstructedWindow {
  /// It is indexed by tree row.
  Vector unit_weights;
  Index interpolated_node_count = 0;
};

/// Returns the weight that each unit effectively has in the first window of `batch`.
ReconstructedWindow reconstruct_first_window(const KdTree& tree, const FarFieldApproximation& far_field,
                                             const QueryBatch& batch, WindowOptions options, double bandwidth) {
  ReconstructedWindow window{.unit_weights = Vector::Zero(tree.size())};
  WindowFinder finder(tree, far_field, options, kMinNeighborCount);
  finder.find_terms(batch, bandwidth, [&](const TermChunk& chunk) {
    if (chunk.kind == gwpca::TermKind::kUnits) {
      for (Index i = 0; i < std::ssize(chunk.rows); ++i) window.unit_weights[chunk.rows[i]] += chunk.weights[i][0];
      return;
    }
    for (Index i = 0; i < std::ssize(chunk.rows); i += kGridPointCount) {
      const int slot = chunk.rows[i] / kGridPointCount;
      const Index node_index = std::ranges::find(far_field.slot_of_node, slot) - far_field.slot_of_node.begin();
      add_interpolated_weights(tree, tree.nodes[node_index], chunk.weights.subspan(i, kGridPointCount),
                               window.unit_weights);
      ++window.interpolated_node_count;
    }
  });
  return window;
}

TEST(WindowFinder, InterpolationErrorIsWithinBound) {
  for (const SiteLayout layout :
       {SiteLayout::kUniform, SiteLayout::kClustered, SiteLayout::kGlobe, SiteLayout::kAntimeridian}) {
    const KdTree tree = build_tree(make_sites(layout, 20'000));
    const FarFieldApproximation far_field = build_far_field(tree);
    for (const Kernel kernel : kKernels) {
      const WindowOptions options{.kernel = kernel};
      SCOPED_TRACE(describe_case(layout, options));
      Index interpolated_node_count = 0;
      for (const double bandwidth : {30, 1000, 15'000}) {
        for (const Index batch_index : tree.sample_batches(3)) {
          const QueryBatch batch = tree.get_batch(batch_index);
          Vector expected = compute_naive_weights(tree.sites, tree.sites.points[batch.first_row], options, bandwidth);
          expected[batch.first_row] = 0;
          const ReconstructedWindow window = reconstruct_first_window(tree, far_field, batch, options, bandwidth);
          EXPECT_LE((window.unit_weights - expected).lpNorm<1>(), kMaxInterpolationError * expected.sum())
              << "bandwidth " << bandwidth;
          interpolated_node_count += window.interpolated_node_count;
        }
      }
      EXPECT_GT(interpolated_node_count, 0);
    }
  }
}

TEST(WindowFinder, InterpolatedTermCountIsFarBelowUnitCount) {
  constexpr Index kBatchCount = 10;
  const KdTree tree = build_tree(make_sites(SiteLayout::kUniform, 100'000));
  const FarFieldApproximation far_field = build_far_field(tree);
  for (const Kernel kernel : kKernels) {
    const WindowOptions options{.kernel = kernel};
    SCOPED_TRACE(describe_case(SiteLayout::kUniform, options));
    WindowFinder finder(tree, far_field, options, kMinNeighborCount);
    for (const double bandwidth : {100, 3000, 30'000, 100'000}) {
      Index term_count = 0;
      for (const Index batch_index : tree.sample_batches(kBatchCount)) {
        term_count += finder.find_terms(tree.get_batch(batch_index), bandwidth, [](const TermChunk&) {}).term_count;
      }
      EXPECT_LT(term_count / kBatchCount, 10'000) << "bandwidth " << bandwidth;
    }
  }
}

}  // namespace
}  // namespace indicarta::testing
