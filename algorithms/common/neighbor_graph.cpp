#include "algorithms/common/neighbor_graph.h"

#include <algorithm>

#include "algorithms/common/neighbor_log.h"
#include "algorithms/common/weights_file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/geometry/shape_selection.h"
#include "core/neighbors/component_links.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/knn.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

/// Returns the number of the sites' distance units in one unit of the layer. Under a CRS that distorts distances, the
/// sites are measured in meters whatever the layer's unit is.
double get_site_units_per_layer_unit(const Dataset& dataset) {
  return dataset.site_transform ? dataset.meters_per_unit.value_or(1) : 1;
}

/// Returns the unit that is farthest from the other units of its period.
MostRemoteUnit find_remote_unit_in_periods(const Dataset& dataset, const PeriodUnits& period_units,
                                           const Execution& execution) {
  if (period_units.empty()) return find_most_remote_unit(dataset.sites, execution);
  MostRemoteUnit most_remote;
  for (const std::vector<int>& units : period_units) {
    const MostRemoteUnit remote = find_most_remote_unit(select_sites(dataset.sites, units), execution);
    if (remote.distance > most_remote.distance) most_remote = {units[remote.unit], remote.distance};
  }
  return most_remote;
}

/// Returns the automatic distance in the layer's unit.
double get_automatic_distance(const Dataset& dataset, const MostRemoteUnit& remote) {
  return round_up_distance(remote.distance / get_site_units_per_layer_unit(dataset));
}

class GraphBuilder {
 public:
  GraphBuilder(RunContext& context, const Dataset& dataset, const GraphRequest& request)
      : context_(context),
        dataset_(dataset),
        request_(request),
        options_(request.options),
        execution_(context.get_execution().without_progress()) {}

  Graph build_graph() {
    context_.start_phase(tr("Finding neighbors"));
    if (options_.get_contiguity_rule() && dataset_.shapes.kind != ShapeKind::kPolygons) replace_contiguity();
    if (options_.rule == NeighborRule::kDistance) select_distance();
    if (options_.rule == NeighborRule::kFile) {
      matched_weights_ = match_weights_file(context_, dataset_, request_.default_id_field, request_.period_units);
    }
    context_.set_output_value("NEIGHBORS", get_enum_name(get_neighbor_rule_names(), options_.rule));

    const bool has_periods = !request_.period_units.empty();
    Graph graph = has_periods
                      ? link_each_period()
                      : link_units(make_index_range(dataset_.get_unit_count()), dataset_.sites, dataset_.shapes);
    log_mean_degree(context_, graph);
    if (remote_unit_) log_automatic_distance(context_, dataset_, graph, *remote_unit_, request_.is_from_model);
    if (2 * island_count_ > graph.get_unit_count())
      warn_of_many_islands(context_, options_.rule, request_.is_from_model);
    log_component_links(context_, dataset_, component_links_);
    // Each period is a component of its own, so a list of the components would say nothing.
    if (!has_periods && !options_.connect_islands) log_components(context_, find_connected_components(graph));
    return graph;
  }

 private:
  void replace_contiguity() {
    options_.rule = NeighborRule::kNearest;
    context_.log_info(
        tr("Contiguity needs polygons, so each feature's %1 nearest {1|feature is its neighbor|features are its "
           "neighbors}.",
           options_.neighbor_count));
  }

  /// Sets `options_.distance` to the distance in the layer's unit.
  void select_distance() {
    if (!options_.distance) {
      remote_unit_ = find_remote_unit_in_periods(dataset_, request_.period_units, execution_);
      options_.distance = get_automatic_distance(dataset_, *remote_unit_);
    } else if (options_.meters_per_unit && dataset_.meters_per_unit) {
      *options_.distance *= *options_.meters_per_unit / *dataset_.meters_per_unit;
    }
    context_.set_output_value("DISTANCE", *options_.distance);
  }

  Graph link_by_distance(const Sites& sites) const {
    try {
      return build_distance_graph(sites, *options_.distance * get_site_units_per_layer_unit(dataset_), execution_);
    } catch (const InputError& error) {
      const std::optional<NeighborErrorCode> code = error.get_code<NeighborErrorCode>();
      if (!remote_unit_ || !code) throw;
      throw InputError(*code, describe_automatic_distance(context_, dataset_, *remote_unit_) + " " + error.what());
    }
  }

  Graph apply_rule(std::span<const int> units, const Sites& sites, const Shapes& shapes) const {
    if (const std::optional<ContiguityRule> rule = options_.get_contiguity_rule()) {
      ContiguityResult result =
          build_contiguity_graph(shapes, {.rule = *rule, .tolerance = options_.tolerance}, execution_);
      context_.set_output_value("TOLERANCE", result.tolerance);
      return std::move(result.graph);
    }
    if (options_.rule == NeighborRule::kDistance) return link_by_distance(sites);
    if (options_.rule == NeighborRule::kFile) return matched_weights_.extract_graph(units);
    require_memory(kWorkingBytesPerLink * options_.neighbor_count * static_cast<double>(sites.size()),
                   tr("The neighbor graph"), NeighborErrorCode::kKnnGraphTooLarge);
    return build_knn_graph(sites, options_.neighbor_count, execution_);
  }

  /// Returns the graph whose unit i is `units[i]` of the dataset. `sites` and `shapes` are those of `units`.
  Graph link_units(std::span<const int> units, const Sites& sites, const Shapes& shapes) {
    Graph graph = apply_rule(units, sites, shapes);
    for (Index unit = 0; unit < graph.get_unit_count(); ++unit) island_count_ += graph.get_degree(unit) == 0 ? 1 : 0;
    if (!options_.connect_islands) return graph;
    const auto links = find_component_links(sites, find_connected_components(graph), execution_);
    for (const auto& [a, b] : links) component_links_.emplace_back(units[a], units[b]);
    return add_mutual_links(graph, links);
  }

  Graph link_each_period() {
    std::vector<std::pair<int, int>> links;
    for (const std::vector<int>& units : request_.period_units) {
      Shapes shapes;
      append_shapes(shapes, dataset_.shapes, units);
      const Graph graph = link_units(units, select_sites(dataset_.sites, units), shapes);
      for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
        for (const int neighbor : graph.get_neighbors(unit)) links.emplace_back(units[unit], units[neighbor]);
      }
    }
    return build_directed_graph(dataset_.get_unit_count(), links);
  }

  RunContext& context_;
  const Dataset& dataset_;
  const GraphRequest& request_;
  NeighborOptions options_;
  Execution execution_;
  /// It is set if the distance is automatic.
  std::optional<MostRemoteUnit> remote_unit_;
  MatchedWeights matched_weights_;
  /// The number of units to which the rule gives no neighbor, and the pairs of units that join the components.
  Index island_count_ = 0;
  std::vector<std::pair<int, int>> component_links_;
};

}  // namespace

NeighborOptions resolve_distance(const RunContext& context, const Dataset& dataset, NeighborOptions options,
                                 const PeriodUnits& period_units) {
  if (options.rule != NeighborRule::kDistance || dataset.sites.size() == 0) return options;
  options.meters_per_unit = dataset.meters_per_unit;
  if (options.distance) return options;
  const Execution execution = context.get_execution().without_progress();
  options.distance = get_automatic_distance(dataset, find_remote_unit_in_periods(dataset, period_units, execution));
  return options;
}

Graph build_neighbor_graph(RunContext& context, const Dataset& dataset, const GraphRequest& request) {
  return GraphBuilder(context, dataset, request).build_graph();
}

}  // namespace indicarta
