#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/base/execution.h"
#include "core/geometry/cell_grid.h"
#include "core/geometry/sites.h"
#include "core/gwpca/gwpca_types.h"

/// Geographically weighted PCA at the cells of a raster. gwpca.h describes the method.
namespace indicarta {

/// The causes of an InputError that are specific to grids. fit_gwpca_grid() also uses GwpcaErrorCode.
enum class GwpcaGridErrorCode {
  kEmptyExtent,
  kNonPositiveCellSize,
  kTooManyCells,
  kResultsExceedMemory,
  /// No cell's window has the minimum effective unit count.
  kNoValidCell,
  /// As kNoValidCell, and GwpcaErrorCode::kTooManyTiedDistances applies too.
  kNoValidCellWithTiedDistances,
};

struct GwpcaGridResult {
  GwpcaSetup setup;
  /// One row for each cell, in row-major order from the top left. It includes the loadings of one component.
  LocalFits fits;
};

/// Returns the grid that covers `extent`, anchored at its top left corner. The default `cell_size` is a round number
/// that gives 100 to 250 cells along the longer side.
[[nodiscard]] CellGrid make_covering_grid(const Box& extent, std::optional<double> cell_size);

/// Converts points in place from the coordinates of a grid to those of the sites. A point without a location becomes
/// non-finite.
using CellCenterConverter = std::function<void(std::span<Point>)>;

/// Fits a local PCA at the center of each cell. An adaptive radius is the distance from there to the N-th nearest unit.
///
/// Cells whose effective unit count is below `min_effective_count` are missing. Throws InputError if all cells are.
/// `convert_centers` is empty if the grid has the coordinates of `sites`. Only one thread calls it at a time.
[[nodiscard]] GwpcaGridResult fit_gwpca_grid(const RowMatrix& z, const Sites& sites, const CellGrid& grid,
                                             double min_effective_count, const GwpcaOptions& options,
                                             const Execution& execution = {},
                                             const CellCenterConverter& convert_centers = {});

}  // namespace indicarta
