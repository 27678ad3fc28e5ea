#include "core/regions/bound_repair.h"

#include <algorithm>
#include <ranges>

#include "core/regions/objective.h"

namespace indicarta::regions {
namespace {

/// The factor on the penalty of a deficient region that has no improving move.
constexpr double kRepairPenaltyGrowth = 2;
/// The score of a fully enclosed candidate, relative to that of one that removes the whole deficit. Shape therefore
/// decides while the deficit is many nodes, and weight decides for the last few.
constexpr double kShapeScore = 0.3;
/// A region is inserted into the one with the largest weight among this many random ones.
constexpr int kTournamentSize = 8;
/// The work of skipping an interior member, and that of testing and moving a node, for each of its edges.
constexpr double kWorkPerMember = 0.25;
constexpr double kMoveWorkPerEdge = 4;
/// Keeps the product of a penalty and a weight finite.
constexpr double kMaxRepairPenalty = 1e200;

}  // namespace

BoundRepair::BoundRepair(const NodeGraph& graph, Partition regions, Weight min_weight, Random& random,
                         Execution execution)
    : graph_(graph),
      labeling_(graph, std::move(regions)),
      min_weight_(min_weight),
      random_(random),
      execution_(std::move(execution)),
      members_(get_regions().list_group_members()),
      member_indices_(graph.get_node_count()),
      penalties_(members_.size(), 1),
      is_queued_(members_.size()),
      is_in_frontier_(graph.get_node_count()) {
  for (int region = 0; region < std::ssize(members_); ++region) {
    for (int index = 0; index < std::ssize(members_[region]); ++index) member_indices_[members_[region][index]] = index;
    enqueue_if_deficient(region);
  }
}

bool BoundRepair::remove_deficits(double max_work) {
  const double work_limit = work_ + max_work;
  double next_poll = work_;
  while (!queue_.empty() && work_ < work_limit) {
    if (work_ >= next_poll) {
      execution_.throw_if_cancelled();
      next_poll = work_ + kNodesPerPoll;
    }
    const int region = queue_.front();
    queue_.pop_front();
    is_queued_[region] = false;
    if (!expand_region(region)) {
      if (penalties_[region] == 1) penalized_regions_.push_back(region);
      penalties_[region] = std::min(penalties_[region] * kRepairPenaltyGrowth, kMaxRepairPenalty);
    }
    enqueue_if_deficient(region);
  }
  for (const int region : penalized_regions_) penalties_[region] = 1;
  penalized_regions_.clear();
  return queue_.empty();
}

bool BoundRepair::insert_region(double max_work) {
  int source_region = static_cast<int>(random_.next_index(std::ssize(members_)));
  for (int draw = 1; draw < kTournamentSize; ++draw) {
    const auto other = static_cast<int>(random_.next_index(std::ssize(members_)));
    if (labeling_.get_weight(other) > labeling_.get_weight(source_region)) source_region = other;
  }
  work_ += kTournamentSize;
  const int first_node = members_[source_region][random_.next_index(std::ssize(members_[source_region]))];
  const std::span<const int> nodes = labeling_.find_moving_nodes(first_node, random_);
  if (nodes.empty()) return false;

  const int region = labeling_.add_region();
  members_.emplace_back();
  penalties_.push_back(1);
  is_queued_.push_back(false);
  undo_log_.clear();
  transfer_nodes(nodes, region);
  enqueue_if_deficient(region);
  if (remove_deficits(max_work)) return true;

  for (const auto& [node, previous_region] : undo_log_ | std::views::reverse) move_member(node, previous_region);
  for (const int queued : queue_) is_queued_[queued] = false;
  queue_.clear();
  labeling_.remove_last_region();
  members_.pop_back();
  penalties_.pop_back();
  is_queued_.pop_back();
  return false;
}

Weight BoundRepair::get_deficit(int region) const { return compute_deficit(labeling_.get_weight(region), min_weight_); }

double BoundRepair::compute_gain(Weight weight, int source, int target) const {
  const Weight removed_deficit = std::min(weight, get_deficit(target));
  const Weight added_deficit = std::min(weight, compute_deficit(labeling_.get_weight(source) - weight, min_weight_));
  return penalties_[target] * static_cast<double>(removed_deficit) -
         penalties_[source] * static_cast<double>(added_deficit);
}

void BoundRepair::list_candidates(int region) {
  frontier_.clear();
  for (const int member : members_[region]) {
    if (labeling_.get_cut_degree(member) == 0) continue;
    work_ += static_cast<double>(graph_.get_edges(member).size());
    for (const Edge edge : graph_.get_edges(member)) {
      if (labeling_.get_label(edge.target) == region || is_in_frontier_[edge.target]) continue;
      is_in_frontier_[edge.target] = true;
      frontier_.push_back(edge.target);
    }
  }
  work_ += kWorkPerMember * static_cast<double>(members_[region].size());

  candidates_.clear();
  const double max_gain = penalties_[region] * static_cast<double>(get_deficit(region));
  for (const int node : frontier_) {
    is_in_frontier_[node] = false;
    const int source = labeling_.get_label(node);
    const double gain = compute_gain(graph_.weights[node], source, region);
    if (members_[source].size() == 1 || (gain <= 0 && graph_.weights[node] > 0)) continue;
    work_ += static_cast<double>(graph_.get_edges(node).size());
    const double target_links = labeling_.count_links(node, region);
    const double enclosure = target_links / std::max(target_links + labeling_.count_links(node, source), 1.0);
    candidates_.push_back({.score = gain / max_gain + kShapeScore * enclosure, .node = node});
  }
}

bool BoundRepair::expand_region(int region) {
  list_candidates(region);
  std::ranges::sort(candidates_, {},
                    [](const Candidate& candidate) { return std::pair(-candidate.score, candidate.node); });
  // The worse half waits for the next call, in which the scores reflect the new boundary.
  Index remaining_count = (std::ssize(candidates_) + 1) / 2;
  bool has_improved = false;
  for (const Candidate& candidate : candidates_) {
    if (get_deficit(region) == 0 || remaining_count == 0) break;
    const int source = labeling_.get_label(candidate.node);
    if (source == region) continue;
    work_ += kMoveWorkPerEdge * static_cast<double>(graph_.get_edges(candidate.node).size());
    const std::span<const int> nodes = labeling_.find_moving_nodes(candidate.node, random_);
    if (nodes.empty()) continue;
    Weight weight = 0;
    for (const int node : nodes) weight += graph_.weights[node];
    // Nodes without weight are taken too, since they may separate the region from those with weight.
    if (weight > 0 && compute_gain(weight, source, region) <= 0) continue;
    transfer_nodes(nodes, region);
    has_improved = has_improved || weight > 0;
    --remaining_count;
  }
  return has_improved;
}

void BoundRepair::transfer_nodes(std::span<const int> nodes, int region) {
  const int source = labeling_.get_label(nodes.front());
  for (const int node : nodes) {
    undo_log_.emplace_back(node, source);
    move_member(node, region);
  }
  enqueue_if_deficient(source);
}

void BoundRepair::move_member(int node, int region) {
  std::vector<int>& source_members = members_[labeling_.get_label(node)];
  const int last_member = source_members.back();
  source_members[member_indices_[node]] = last_member;
  member_indices_[last_member] = member_indices_[node];
  source_members.pop_back();
  member_indices_[node] = static_cast<int>(members_[region].size());
  members_[region].push_back(node);
  labeling_.move_node(node, region);
}

void BoundRepair::enqueue_if_deficient(int region) {
  if (is_queued_[region] || get_deficit(region) == 0) return;
  is_queued_[region] = true;
  queue_.push_back(region);
}

}  // namespace indicarta::regions
