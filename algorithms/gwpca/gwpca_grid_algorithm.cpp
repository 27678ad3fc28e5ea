#include <format>
#include <utility>

#include "algorithms/gwpca/gwpca_parameters.h"
#include "algorithms/gwpca/gwpca_report.h"
#include "algorithms/registry.h"
#include "core/base/text.h"
#include "core/geometry/antimeridian.h"
#include "core/gwpca/gwpca_grid.h"

namespace indicarta {
namespace {

constexpr int kEigenvalueClassCount = 7;

std::string get_grid_advice(GwpcaGridErrorCode code) {
  switch (code) {
    case GwpcaGridErrorCode::kEmptyExtent:
      return tr("Set an EXTENT that covers an area.");
    case GwpcaGridErrorCode::kNonPositiveCellSize:
      return tr("Raise CELL_SIZE, or leave it out to have it selected automatically.");
    case GwpcaGridErrorCode::kTooManyCells:
      return tr("Use a larger CELL_SIZE, which is in the units of the layer's CRS, or a smaller EXTENT.");
    case GwpcaGridErrorCode::kResultsExceedMemory:
      return tr("Use a larger CELL_SIZE, or a smaller EXTENT.");
    case GwpcaGridErrorCode::kNoValidCell:
      return tr("Raise BANDWIDTH, lower MIN_EFFECTIVE, or check that EXTENT covers the layer.");
    case GwpcaGridErrorCode::kNoValidCellWithTiedDistances:
      return tr(
          "Turn ADAPTIVE off, use fewer FIELDS, raise BANDWIDTH, lower MIN_EFFECTIVE, or check that EXTENT covers the "
          "layer.");
  }
  std::unreachable();
}

std::vector<Column> make_output_bands(const ScaledDataset& dataset, const LocalFits& fits) {
  std::vector<Column> bands;
  append_numbered_columns(bands, "eigen", fits.eigenvalues);
  bands.push_back({"share", fits.compute_share(0, fits.eigenvalues.cols())});
  bands.push_back({"winner1", fits.winning_variables.col(0).array() + 1, ColumnType::kInteger});
  bands.push_back({"n_eff", fits.effective_unit_counts});
  append_named_columns(bands, "l1_", dataset.names, fits.loadings[0]);
  return bands;
}

void log_grid(RunContext& context, const ScaledDataset& dataset, const CellGrid& grid, const LocalFits& fits,
              double min_effective_count) {
  const Index nodata_count = fits.variances.array().isNaN().count();
  context.log_info(
      tr("The grid has %1 {1|column|columns} and %2 {2|row|rows}, with a cell size of %3. No-data cells, with fewer "
         "than %4 effective "
         "features: %5.",
         grid.column_count, grid.row_count, format_significant(grid.cell_size, 10), min_effective_count, nodata_count));
  std::vector<std::string> winner_codes;
  winner_codes.reserve(dataset.names.size());
  for (Index j = 0; j < std::ssize(dataset.names); ++j) {
    winner_codes.push_back(std::format("{} = {}", j + 1, dataset.names[j]));
  }
  context.log_info(tr("In the band winner1, %1.", join_truncated(winner_codes, kMaxVariables)));
}

report::Section make_map_section(const ScaledDataset& dataset, const CellGrid& grid, const LocalFits& fits,
                                 const Legend& eigenvalue_legend) {
  const report::Basemap basemap(grid.get_extent(), grid.column_count, grid.row_count, dataset.shapes.geographic);
  std::vector<report::MapPanel> first_component_panels = make_winner_panels(dataset, fits);
  first_component_panels.push_back({tr("First eigenvalue"), fits.eigenvalues.col(0), eigenvalue_legend});
  report::Section section{.title = tr("Maps")};
  section.blocks.emplace_back(report::Map{
      tr("The indicator with the largest absolute loading on the first component, and that component's variance."),
      basemap, std::move(first_component_panels)});
  section.blocks.emplace_back(report::Map{get_share_map_caption(), basemap, make_share_panels(fits)});
  return section;
}

class GwpcaGridAlgorithm final : public Algorithm {
  [[nodiscard]] AlgorithmMetadata get_metadata() const override {
    return {
        .id = "gwpcagrid",
        .name = tr("Geographically weighted PCA on a grid"),
        .group = ToolboxGroup::kComponents,
        .tags = tr("gwpca,local,pca,principal components,raster,grid,surface,kernel,bandwidth"),
        .summary = tr("Finds the principal components of a moving window at each cell of a raster."),
        .help = {tr("Turns points or polygons into surfaces of local eigenvalues and loadings. Each cell gets the "
                    "PCA of the features around its center, in which nearer features have more weight."),
                 tr("Bands: eigen1…; share, the proportion of the local variance in those components; winner1, the "
                    "number of the indicator with the largest loading; n_eff, the effective number of features; and "
                    "the loadings l1_*.")},
        .output_title = tr("Local component surfaces"),
        .needs_geometry = true,
        .has_raster_output = true};
  }

  [[nodiscard]] AlgorithmResult execute(RunContext& context) const override {
    const GwpcaOptions options = parameters_.read_options(context);
    const ScaledDataset dataset = parameters_.read_dataset(context);
    const Box extent = extent_.get_value(context).value_or(compute_compact_bounds(dataset.shapes));
    const CellGrid grid = make_covering_grid(extent, cell_size_.get_value(context));
    const double min_effective_count = min_effective_count_.get_value(context).value_or(dataset.z.cols() + 1);
    context.start_phase(tr("Local components"));
    const auto [setup, fits] =
        fit_gwpca_grid(dataset.z, dataset.sites, grid, min_effective_count, options, context.get_execution(),
                       dataset.site_transform ? dataset.site_transform->convert_to_sites : CellCenterConverter());

    parameters_.record_setup(context, dataset, setup);
    log_grid(context, dataset, grid, fits, min_effective_count);
    context.set_output_value(extent_.get_name(), format_extent(grid.get_extent()));
    context.set_output_value(cell_size_.get_name(), grid.cell_size);
    context.set_output_value(min_effective_count_.get_name(), min_effective_count);

    AlgorithmResult result = parameters_.make_summary_result(context, dataset, setup, fits);
    result.summary.append_range(dataset.transform_summary);
    result.columns = make_output_bands(dataset, fits);
    result.raster = grid;
    result.style = {.column = "eigen1",
                    .legend = make_quantile_legend(fits.eigenvalues.col(0), Ramp::kSequential, kEigenvalueClassCount)};
    if (context.is_report_requested()) {
      result.report_sections.push_back(make_map_section(dataset, grid, fits, result.style.legend));
      result.report_sections.push_back(make_local_distribution_section(dataset, setup, fits));
      if (!options.bandwidth) result.report_sections.push_back(make_bandwidth_section(dataset, setup, options.window));
    }
    return result;
  }

  GwpcaParameters parameters_{*this};
  ExtentParameter extent_{*this,
                          {.name = "EXTENT",
                           .title = tr("Extent"),
                           .help = tr("The area of the raster. If left out, the extent of the features used."),
                           .advanced = true}};
  AutoNumberParameter<double> cell_size_{
      *this,
      {.name = "CELL_SIZE",
       .title = tr("Cell size"),
       .help = tr("In the units of the layer's CRS, so in degrees for a geographic one. If left out, a round size that "
                  "gives 100 to 250 cells along the longer side.")},
      {.min = 0, .max = 1e15},
      Quantity::kMapDistance};
  AutoNumberParameter<double> min_effective_count_{
      *this,
      {.name = "MIN_EFFECTIVE",
       .title = tr("Minimum effective features in a cell"),
       .help = tr("Cells whose window has fewer are no-data. If left out, one more than the number of indicators."),
       .advanced = true},
      {.min = 0, .max = kMaxRows}};
  ErrorAdvice advice_{*this, get_grid_advice};
};

}  // namespace

std::unique_ptr<Algorithm> make_gwpca_grid_algorithm() { return std::make_unique<GwpcaGridAlgorithm>(); }

}  // namespace indicarta
