#include "core/gwpca/gwpca_grid.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/gwpca/gwpca_context.h"
#include "core/gwpca/local_fits.h"

namespace indicarta {
namespace {

/// This rejects a cell size in the wrong unit before anything is allocated, and keeps cell indices within int. At the
/// limit, each band takes 200 MB.
constexpr int kMaxCellCountInMillions = 25;
/// An extent that exceeds a whole number of cells by less than this fraction of a cell gets no further cell. The extent
/// of a grid then gives the same grid again, despite rounding.
constexpr double kCellCountTolerance = 1e-6;

/// A cell needs this many units in its window for any nonzero variance.
constexpr Index kMinUnitsPerCell = 2;
/// With equal weights the effective unit count is an integer, which rounding must not push below the minimum.
constexpr double kEffectiveCountTolerance = 1e-9;

/// A square tile of cells is one QueryBatch.
constexpr Index kTileSide = 4;
static_assert(kTileSide * kTileSide == kBatchWidth);

/// The cells of one tile, one in each lane. A tile at the right or bottom edge of the grid has unused lanes.
struct CellTile {
  int cell_count = 0;
  std::array<int, kBatchWidth> cell_indices{};
  std::array<Position, kBatchWidth> positions{};
  /// It is 0 for cells whose centers have no location, such as beyond a pole.
  SimdBatch valid_mask = SimdBatch::Ones();
};

CellTile make_cell_tile(const CellGrid& grid, const Sites& sites, Index first_row, Index first_column,
                        const auto& convert_centers) {
  CellTile tile;
  std::array<Point, kBatchWidth> centers;
  for (Index row = first_row; row < std::min(first_row + kTileSide, grid.row_count); ++row) {
    for (Index column = first_column; column < std::min(first_column + kTileSide, grid.column_count); ++column) {
      centers[tile.cell_count] = {grid.top_left.x + (column + 0.5) * grid.cell_size,
                                  grid.top_left.y - (row + 0.5) * grid.cell_size};
      tile.cell_indices[tile.cell_count] = static_cast<int>(row * grid.column_count + column);
      ++tile.cell_count;
    }
  }
  convert_centers(std::span(centers).first(tile.cell_count));
  for (int lane = 0; lane < tile.cell_count; ++lane) {
    const Point center = centers[lane];
    const bool is_finite = std::isfinite(center.x) && std::isfinite(center.y);
    tile.positions[lane] = sites.get_position(is_finite ? center : Point());
    if (!is_finite || (sites.geographic && std::abs(center.y) > 90)) tile.valid_mask[lane] = 0;
  }
  return tile;
}

LocalFits fit_cells(const gwpca::GwpcaContext& context, const CellGrid& grid, double min_effective_count,
                    const CellCenterConverter& convert_centers, const Execution& execution) {
  const gwpca::TrainingSet& training_set = context.training_set;
  const gwpca::LocalFitsShape shape{.location_count = grid.column_count * grid.row_count,
                                    .variable_count = training_set.z.cols(),
                                    .component_count = context.setup.component_count,
                                    .loading_component_count = 1,
                                    .has_scores = false};
  require_memory(gwpca::estimate_local_fits_bytes(shape), tr("Storing the local components"),
                 GwpcaGridErrorCode::kResultsExceedMemory);
  LocalFits fits = gwpca::allocate_local_fits(shape);

  const Index tile_column_count = (grid.column_count + kTileSide - 1) / kTileSide;
  const Index tile_row_count = (grid.row_count + kTileSide - 1) / kTileSide;
  std::mutex conversion_mutex;
  const auto convert_serially = [&](std::span<Point> centers) {
    if (!convert_centers) return;
    const std::scoped_lock lock(conversion_mutex);
    convert_centers(centers);
  };
  const auto fit_tile = [&](Index tile_index, gwpca::WindowEstimator& estimator) {
    const Index first_row = tile_index / tile_column_count * kTileSide;
    const Index first_column = tile_index % tile_column_count * kTileSide;
    const CellTile tile = make_cell_tile(grid, training_set.tree.sites, first_row, first_column, convert_serially);
    const gwpca::QueryBatch batch(std::span(tile.positions).first(tile.cell_count), gwpca::QueryKind::kGridPoints);
    estimator.estimate_moments(batch, context.setup.bandwidth);
    estimator.pca_solver.solve(estimator.moments);
    const SimdBatch effective_counts =
        gwpca::compute_effective_unit_counts(estimator.sizes, /*includes_center_unit=*/false);
    const SimdBatch valid_mask = tile.valid_mask * estimator.sizes.make_valid_mask(kMinUnitsPerCell) *
                                 make_positive_mask(effective_counts - min_effective_count + kEffectiveCountTolerance);
    gwpca::write_local_fits(estimator, context.setup.global_pca, std::span(tile.cell_indices).first(tile.cell_count),
                            valid_mask, effective_counts, fits);
  };
  gwpca::run_estimation_tasks(training_set, tile_column_count * tile_row_count, execution, fit_tile);
  return fits;
}

[[noreturn]] void throw_no_valid_cell(const gwpca::GwpcaContext& context, double min_effective_count,
                                      const Execution& execution) {
  const gwpca::BandwidthDiagnosis diagnosis =
      gwpca::diagnose_bandwidth(context, context.find_min_valid_bandwidth(execution.without_progress()));
  const GwpcaGridErrorCode code = diagnosis.code == GwpcaErrorCode::kTooManyTiedDistances
                                      ? GwpcaGridErrorCode::kNoValidCellWithTiedDistances
                                      : GwpcaGridErrorCode::kNoValidCell;
  throw InputError(code, tr("At a bandwidth of %1, no cell has at least %2 effective features. %3",
                            format_significant(context.setup.bandwidth, 10), min_effective_count, diagnosis.message));
}

}  // namespace

CellGrid make_covering_grid(const Box& extent, std::optional<double> cell_size) {
  const double longer_side = std::max(extent.get_width(), extent.get_height());
  if (!(longer_side > 0 && std::isfinite(longer_side))) {
    throw InputError(GwpcaGridErrorCode::kEmptyExtent,
                     tr("The extent must have a finite width or height above 0; got %1 by %2.", extent.get_width(),
                        extent.get_height()));
  }
  if (cell_size && !(*cell_size > 0)) {
    throw InputError(GwpcaGridErrorCode::kNonPositiveCellSize,
                     tr("The cell size must be above 0; got %1.", *cell_size));
  }
  const double size = cell_size.value_or(round_down_to_nice_number(longer_side / 100));
  const auto count_cells = [&](double length) { return std::max(1.0, std::ceil(length / size - kCellCountTolerance)); };
  const double column_count = count_cells(extent.get_width());
  const double row_count = count_cells(extent.get_height());
  if (column_count * row_count > kMaxCellCountInMillions * 1e6) {
    throw InputError(
        GwpcaGridErrorCode::kTooManyCells,
        tr("A cell size of %1 gives %2 by %3 cells; the limit is %4 million. A cell size of %5 is within "
           "the limit.",
           size, column_count, row_count, kMaxCellCountInMillions, round_down_to_nice_number(longer_side / 1000)));
  }
  return {.top_left = {extent.low.x, extent.high.y},
          .cell_size = size,
          .column_count = static_cast<Index>(column_count),
          .row_count = static_cast<Index>(row_count)};
}

GwpcaGridResult fit_gwpca_grid(const RowMatrix& z, const Sites& sites, const CellGrid& grid, double min_effective_count,
                               const GwpcaOptions& options, const Execution& execution,
                               const CellCenterConverter& convert_centers) {
  // The cost is a multiple of the time of one window, and only apportions the progress.
  const double preparation_cost = gwpca::estimate_preparation_cost(z.rows(), options) * z.rows();
  const double fit_start = preparation_cost / (preparation_cost + grid.column_count * grid.row_count);
  gwpca::GwpcaContext context = gwpca::prepare_context(z, sites, make_index_range(z.rows()), options,
                                                       execution.with_progress_range(0, fit_start));
  LocalFits fits =
      fit_cells(context, grid, min_effective_count, convert_centers, execution.with_progress_range(fit_start, 1));
  if (fits.variances.array().isNaN().all()) throw_no_valid_cell(context, min_effective_count, execution);
  return {.setup = std::move(context.setup), .fits = std::move(fits)};
}

}  // namespace indicarta
