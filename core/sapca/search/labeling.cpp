#include "core/sapca/search/labeling.h"

#include "core/sapca/breadth_first_search.h"
#include "core/stats/graded_eigen.h"

namespace indicarta::sapca {

Labeling::Labeling(const NodeSet& nodes, const EnergyParameters& parameters, std::vector<int> labels)
    : nodes_(&nodes),
      parameters_(parameters),
      labels_(std::move(labels)),
      moments_(RowMatrix::Zero(parameters.group_count, get_moment_count(nodes.get_variable_count()))),
      cut_weight_(nodes.get_graph().compute_cut_weight(labels_)),
      fits_(parameters.group_count),
      is_fit_stale_(parameters.group_count, true) {
  for (int node = 0; node < nodes.size(); ++node) nodes.add_to_moments(node, 1, moments_.row(labels_[node]));
  refit_groups();
}

void Labeling::move_node(int node, int label) {
  const int old_label = labels_[node];
  if (old_label == label) return;
  for (const WeightedEdge edge : nodes_->get_graph().get_edges(node)) {
    const int neighbor_label = labels_[edge.target];
    const int cut_change = static_cast<int>(neighbor_label == old_label) - static_cast<int>(neighbor_label == label);
    cut_weight_ += edge.weight * static_cast<float>(cut_change);
  }
  labels_[node] = label;
  if (nodes_->get_unit_counts()[node] == 0) return;
  nodes_->add_to_moments(node, -1, moments_.row(old_label));
  nodes_->add_to_moments(node, 1, moments_.row(label));
  is_fit_stale_[old_label] = true;
  is_fit_stale_[label] = true;
}

void Labeling::move_node(int node, int label, PcaResult source_fit, PcaResult target_fit) {
  const int old_label = labels_[node];
  move_node(node, label);
  fits_[old_label] = std::move(source_fit);
  fits_[label] = std::move(target_fit);
  is_fit_stale_[old_label] = false;
  is_fit_stale_[label] = false;
}

void Labeling::grow_small_groups() {
  for (int group = 0; group < parameters_.group_count; ++group) {
    if (get_size_surplus(group) >= 0) continue;
    std::vector<int> members;
    for (int node = 0; node < nodes_->size(); ++node) {
      if (labels_[node] == group) members.push_back(node);
    }
    visit_breadth_first(nodes_->get_graph(), members, TraversalScope::kAllNodes, [&](int node, int /*parent*/) {
      if (get_size_surplus(labels_[node]) >= nodes_->get_unit_counts()[node]) move_node(node, group);
      return get_size_surplus(group) < 0;
    });
  }
}

void Labeling::refit_groups() {
  std::vector<int> stale_groups = make_index_range(parameters_.group_count);
  std::erase_if(stale_groups, [&](int group) { return !is_fit_stale_[group]; });
  fit_pca_to_moment_rows(moments_, stale_groups, nodes_->get_variable_count(), parameters_.component_count, fits_);
  is_fit_stale_.assign(parameters_.group_count, false);
}

double Labeling::get_residual_sum() const {
  double sum = 0;
  for (const PcaResult& fit : fits_) sum += fit.get_residual_sum(parameters_.component_count);
  return sum;
}

double Labeling::estimate_rounding_error() const {
  // The moments are sums about 0, so their errors scale with the uncentered sum of squares. The factor is about 45
  // machine epsilons, an allowance for the incremental updates and the eigendecomposition.
  constexpr double kRelativeError = 1e-14;
  const Vector sums_of_squares = get_sums_of_squares(moments_.colwise().sum(), get_nodes().get_variable_count());
  return kRelativeError * compute_residual_scale(sums_of_squares, get_parameters().component_count);
}

Matrix compute_contingency_table(std::span<const int> row_labels, std::span<const int> column_labels, int group_count) {
  Eigen::MatrixXi table = Eigen::MatrixXi::Zero(group_count, group_count);
  for (Index node = 0; node < std::ssize(row_labels); ++node) {
    if (column_labels[node] != Partition::kNone) ++table(row_labels[node], column_labels[node]);
  }
  return table.cast<double>();
}

}  // namespace indicarta::sapca
