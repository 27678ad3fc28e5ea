#include "core/gwpca/gwpca_grid.h"
#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

constexpr double kMinEffectiveCount = 4;
/// It is far from the sites of every projected SiteLayout.
constexpr Box kExtent = {.low = {10, 20}, .high = {43'010, 21'020}};

void expect_matches_naive_cells(const RowMatrix& z, const Sites& sites, WindowOptions window, double bandwidth) {
  const Box bounds = compute_bounds(sites.points);
  const CellGrid grid = make_covering_grid(bounds, bounds.get_width() / 9);
  const GwpcaOptions options{.window = window, .bandwidth = bandwidth, .component_count = 3};
  const LocalFits fits = fit_gwpca_grid(z, sites, grid, kMinEffectiveCount, options).fits;
  ASSERT_EQ(fits.eigenvalues.rows(), grid.row_count * grid.column_count);
  for (Index cell = 0; cell < fits.eigenvalues.rows(); ++cell) {
    const Index row = cell / grid.column_count;
    const Index column = cell % grid.column_count;
    const Point center = {bounds.low.x + (column + 0.5) * grid.cell_size, bounds.high.y - (row + 0.5) * grid.cell_size};
    const Vector weights = compute_naive_weights(sites, center, window, bandwidth);
    const bool has_enough_units = weights.sum() * weights.sum() / weights.squaredNorm() >= kMinEffectiveCount;
    const bool is_beyond_pole = sites.geographic && center.y < -90;
    if (has_enough_units && !is_beyond_pole) {
      const NaiveFit expected(z, weights, window.uses_correlation);
      EXPECT_LE(max_abs_difference(fits.eigenvalues.row(cell).transpose(), expected.eigenvalues), 1e-10) << cell;
    } else {
      EXPECT_TRUE(fits.eigenvalues.row(cell).array().isNaN().all()) << cell;
      EXPECT_TRUE(std::isnan(fits.effective_unit_counts[cell])) << cell;
    }
  }
}

TEST(GwpcaGrid, MatchesNaiveFit) {
  for (const SiteLayout layout : {SiteLayout::kClustered, SiteLayout::kGlobe}) {
    const Sites sites = make_sites(layout, 150);
    const RowMatrix z = make_nonstationary_values(sites, 3);
    for (const Kernel kernel : kKernels) {
      for (const bool is_adaptive : {true, false}) {
        const WindowOptions window{.kernel = kernel, .is_adaptive = is_adaptive};
        SCOPED_TRACE(describe_case(layout, window));
        expect_matches_naive_cells(z, sites, window, is_adaptive ? 12 : 0.12 * get_layout_width(layout));
      }
    }
  }
}

TEST(GwpcaGrid, ThrowsIfNoCellIsValid) {
  const Sites sites = make_sites(SiteLayout::kUniform, 50);
  const RowMatrix z = make_nonstationary_values(sites, 3);
  const CellGrid grid = make_covering_grid(kExtent, std::nullopt);
  const GwpcaOptions options{.window = {.is_adaptive = false}, .bandwidth = 3e4};
  const auto error = capture_input_error([&] { (void)fit_gwpca_grid(z, sites, grid, kMinEffectiveCount, options); });
  expect_input_error(error, GwpcaGridErrorCode::kNoValidCell, "no cell has at least 4 effective features");
}

TEST(CoveringGrid, DefaultCellSizeIsRoundNumber) {
  const CellGrid grid = make_covering_grid(kExtent, std::nullopt);
  EXPECT_EQ(grid.cell_size, 200);
  EXPECT_EQ(grid.column_count, 215);
  EXPECT_EQ(grid.row_count, 105);
}

TEST(CoveringGrid, ThrowsOnTooManyCells) {
  const auto error = capture_input_error([] { (void)make_covering_grid(kExtent, 0.01); });
  expect_input_error(error, GwpcaGridErrorCode::kTooManyCells, "25 million");
}

TEST(CoveringGrid, ThrowsOnEmptyExtent) {
  const Box point_extent{.low = kExtent.low, .high = kExtent.low};
  const auto error = capture_input_error([&] { (void)make_covering_grid(point_extent, std::nullopt); });
  expect_input_error(error, GwpcaGridErrorCode::kEmptyExtent, "got 0 by 0");
}

}  // namespace
}  // namespace indicarta::testing
