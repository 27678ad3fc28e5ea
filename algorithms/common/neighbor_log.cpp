#include "algorithms/common/neighbor_log.h"

#include <algorithm>

#include "algorithms/common/truncated_list.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxListedUnitCount = 20;

double compute_mean_degree(const Graph& graph) {
  return static_cast<double>(graph.get_link_count()) / static_cast<double>(graph.get_unit_count());
}

}  // namespace

std::string list_unit_names(const RunContext& context, std::span<const int> units) {
  return join_descriptions(units, kMaxListedUnitCount, [&](int unit) { return context.get_unit_name(unit); });
}

void log_mean_degree(RunContext& context, const Graph& graph) {
  context.log_info(
      tr("A feature has %1 {1|neighbor|neighbors} on average.", format_significant(compute_mean_degree(graph), 3)));
}

void log_components(RunContext& context, const Partition& components) {
  if (components.group_count == 1) return;
  const auto members_by_component = components.list_group_members();
  std::vector<int> islands;
  std::vector<int> smaller_components;
  for (int component = 0; component < components.group_count; ++component) {
    const auto& members = members_by_component[component];
    if (members.size() == 1) {
      islands.push_back(members.front());
    } else if (component > 0) {
      smaller_components.push_back(component);
    }
  }
  context.log_info(tr("The neighbor graph has %1 disconnected parts; the largest has %2 {2|feature|features}.",
                      components.group_count, members_by_component.front().size()));
  const auto describe_component = [&](int component) {
    const auto& members = members_by_component[component];
    return tr("%1 features including %2", members.size(), context.get_unit_name(members.front()));
  };
  if (!smaller_components.empty()) {
    context.log_info(
        tr("Smaller parts: %1.", join_descriptions(smaller_components, kMaxListedUnitCount, describe_component)));
  }
  if (!islands.empty()) {
    context.log_info(
        tr("Islands, which have no neighbors (%1): %2.", islands.size(), list_unit_names(context, islands)));
  }
}

void log_component_links(RunContext& context, const Dataset& dataset, std::vector<std::pair<int, int>> links) {
  constexpr std::size_t kMaxListedLinkCount = 50;
  if (links.empty()) return;
  const Sites& sites = dataset.sites;
  const auto compute_length = [&](const std::pair<int, int>& link) {
    return sites.compute_distance(sites.points[link.first], sites.points[link.second]);
  };
  std::ranges::stable_sort(links, std::greater(), compute_length);
  const auto describe_link = [&](const std::pair<int, int>& link) {
    return tr("%1 – %2 at %3 %4", context.get_unit_name(link.first), context.get_unit_name(link.second),
              compute_length(link), dataset.distance_unit);
  };
  context.log_info(tr("%1 {1|link was|links were} added to connect the islands and other disconnected parts: %2.",
                      links.size(), join_descriptions(links, kMaxListedLinkCount, describe_link)));
}

void warn_of_many_islands(RunContext& context, NeighborRule rule, bool is_from_model) {
  if (rule == NeighborRule::kFile) {
    context.log_warning(tr("WEIGHTS_FILE gives most features no neighbor among the usable rows."));
  } else if (rule == NeighborRule::kDistance) {
    context.log_warning(is_from_model ? tr("Most features have no other within the model's distance.")
                                      : tr("Most features have no other within DISTANCE. Check its value and unit."));
  } else {
    context.log_warning(
        is_from_model ? tr("Most features touch no other. If they should be neighbors, close the gaps between them.")
                      : tr("Most features touch no other. If they should be neighbors, raise TOLERANCE or set "
                           "NEIGHBORS=nearest."));
  }
}

std::string describe_automatic_distance(const RunContext& context, const Dataset& dataset,
                                        const MostRemoteUnit& remote) {
  return tr("The automatic distance is the %1 %2 from %3 to its nearest feature.", remote.distance,
            dataset.distance_unit, context.get_unit_name(remote.unit));
}

void log_automatic_distance(RunContext& context, const Dataset& dataset, const Graph& graph,
                            const MostRemoteUnit& remote, bool is_from_model) {
  // For n uniform random points the mean degree is about 2 ln n, which is below 35 for any layer.
  constexpr double kMaxExpectedMeanDegree = 50;
  const std::string description = describe_automatic_distance(context, dataset, remote);
  if (is_from_model || compute_mean_degree(graph) <= kMaxExpectedMeanDegree) {
    context.log_info(description);
    return;
  }
  context.log_warning(description + " " +
                      tr("It gives a feature %1 neighbors on average, which hides local patterns. For smaller "
                         "neighborhoods, set a smaller DISTANCE and CONNECT_ISLANDS=true.",
                         format_fixed(compute_mean_degree(graph), 0)));
}

}  // namespace indicarta
