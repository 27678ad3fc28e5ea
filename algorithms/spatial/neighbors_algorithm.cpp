#include <cmath>
#include <memory>

#include "algorithms/common/neighbor_parameters.h"
#include "algorithms/common/unit_ids.h"
#include "algorithms/registry.h"
#include "algorithms/spatial/neighbors_report.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/neighbors/gal_writer.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

std::string get_gal_advice(GalErrorCode /*code*/) { return tr("Choose another field as UNIQUE_ID."); }

/// Returns one line for each pair, with the units in the given `order`. A mutual link starts at the earlier unit.
Table make_link_table(const Graph& graph, const Dataset& dataset, std::span<const int> order,
                      const std::vector<std::string>& ids, const Execution& execution) {
  // A row takes about 32 bytes for its line, 32 in the four columns, and 20 in the vectors below.
  constexpr double kBytesPerLink = 80;
  require_memory(kBytesPerLink * static_cast<double>(graph.get_link_count()), tr("The table of links"),
                 tr("Leave OUTPUT_LINKS unset."));
  const Sites& sites = dataset.sites;
  std::vector<Point> layer_points = sites.points;
  if (dataset.site_transform) dataset.site_transform->convert_to_layer(layer_points);
  std::vector<bool> is_listed(order.size());
  std::vector<int> from_units;
  std::vector<int> to_units;
  std::vector<int> mutual_flags;
  std::vector<double> distances;
  Shapes lines{.kind = ShapeKind::kLines};
  for (const int unit : order) {
    execution.throw_if_cancelled();
    is_listed[unit] = true;
    for (const int neighbor : graph.get_neighbors(unit)) {
      const bool is_mutual = graph.has_link(neighbor, unit);
      if (is_mutual && is_listed[neighbor]) continue;
      const Point start = layer_points[unit];
      Point end = layer_points[neighbor];
      // The line crosses the antimeridian if that is shorter.
      if (dataset.shapes.geographic) end.x += 360 * std::round((start.x - end.x) / 360);
      from_units.push_back(unit);
      to_units.push_back(neighbor);
      mutual_flags.push_back(is_mutual ? 1 : 0);
      distances.push_back(sites.compute_distance(sites.points[unit], sites.points[neighbor]));
      lines.points.insert(lines.points.end(), {start, end});
      lines.end_path();
      lines.end_unit();
    }
  }
  Table table{.shapes = std::move(lines)};
  table.columns = {make_text_column("from_id", from_units, ids),
                   make_text_column("to_id", to_units, ids),
                   {"distance", Vector::Map(distances.data(), std::ssize(distances))},
                   make_integer_column("mutual", mutual_flags)};
  return table;
}

void warn_if_gal_changes_ids(RunContext& context, const std::vector<std::string>& ids) {
  const auto changed_id = std::ranges::find_if(ids, [](const std::string& id) { return sanitize_gal_token(id) != id; });
  if (changed_id == ids.end()) return;
  context.log_warning(tr("Ids in a GAL file cannot contain spaces, so ids such as \"%1\" are written as \"%2\".",
                         *changed_id, sanitize_gal_token(*changed_id)));
}

class NeighborsAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {.id = "neighbors",
            .name = tr("Neighbors"),
            .group = ToolboxGroup::kSpatial,
            .tags = tr(
                "neighbours,neighbors,contiguity,queen,rook,nearest,distance,weights,graph,gal,gwt,islands,adjacency"),
            .summary = tr("Shows which features the other algorithms treat as neighbors, and saves the links."),
            .help = {tr("Run it to find islands and gaps before an analysis, or to export the same neighbors to GeoDa, "
                        "libpysal or spdep. An analysis excludes rows with missing values, and their links."),
                     tr("New fields: n_neighbor (the number of neighbors) and component (the connected part, numbered "
                        "from 1 in descending order of size).")},
            .output_title = tr("Neighbors"),
            .needs_geometry = true};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const Dataset dataset =
        context.read_dataset({.categorical_fields = {{id_field_.get_value(context), CategoricalRole::kIdentifier}},
                              .spatial = true,
                              .fitting = false,
                              .is_diagnostic = true});
    const Graph graph = neighbors_.build_graph(context, dataset);
    const GraphStatistics statistics = compute_graph_statistics(graph);
    context.set_output_value("PAIRS", std::int64_t{statistics.pair_count});
    context.set_output_value("ISLANDS", std::int64_t{statistics.island_count});
    context.set_output_value("PARTS", std::int64_t{statistics.components.group_count});

    context.start_phase(tr("Listing the links"));
    AlgorithmResult result;
    result.summary = summarize_graph(statistics);
    result.columns.push_back({"n_neighbor", statistics.degrees, ColumnType::kInteger});
    result.columns.push_back(make_label_column("component", statistics.components));
    result.style = {"n_neighbor", make_degree_legend(statistics)};
    add_link_outputs(context, dataset, graph, result);
    if (context.is_report_requested()) result.report_sections = make_graph_sections(context, dataset, statistics);
    return result;
  }

  /// Adds OUTPUT_LINKS and OUTPUT_GAL to `result`, if they are requested.
  void add_link_outputs(RunContext& context, const Dataset& dataset, const Graph& graph,
                        AlgorithmResult& result) const {
    const std::string id_field = id_field_.get_value(context);
    if (links_output_.is_requested(context)) {
      const std::vector<std::string> ids = get_unit_ids(context, dataset, id_field);
      result.tables[links_output_.get_name()] =
          make_link_table(graph, dataset, get_layer_order(dataset), ids, context.get_execution());
    }
    if (gal_output_.is_requested(context)) {
      const RowIds row_ids = context.read_row_ids(id_field);
      result.files[gal_output_.get_name()] = format_gal(graph, dataset.rows, row_ids.ids, row_ids.field);
      warn_if_gal_changes_ids(context, row_ids.ids);
    }
  }

  FieldParameter id_field_{*this,
                           {"UNIQUE_ID", tr("Unique id"),
                            tr("The field that identifies each feature in the links, in the GAL file and in "
                               "WEIGHTS_FILE. If not set, the outputs use the layer's primary key, or else the row "
                               "number, in the new field row_id.")},
                           Requirement::kOptional};
  NeighborParameters neighbors_{*this, /*advanced=*/false};
  TableOutput links_output_{*this,
                            {"OUTPUT_LINKS", tr("Links"),
                             tr("One line for each pair of neighbors, from centroid to centroid, with from_id, to_id, "
                                "distance and mutual (0 if only the first has the second as a neighbor).")},
                            TableGeometry::kLines};
  FileOutput gal_output_{
      *this,
      {"OUTPUT_GAL", tr("GAL file"), tr("The neighbors of each feature, for GeoDa, libpysal and spdep.")},
      tr("GAL files (*.gal)")};
  ValueOutputs value_outputs_{*this,
                              {{"PAIRS", tr("Pairs of neighbors")},
                               {"ISLANDS", tr("Features without a neighbor")},
                               {"PARTS", tr("Connected parts, islands included")}}};
  ErrorAdvice gal_advice_{*this, get_gal_advice};
};

}  // namespace

std::unique_ptr<Algorithm> make_neighbors_algorithm() { return std::make_unique<NeighborsAlgorithm>(); }

}  // namespace indicarta
