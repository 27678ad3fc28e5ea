#include "tests/core/sapca/fixtures.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/neighbors/contiguity.h"
#include "core/stats/pca.h"
#include "core/stats/scaling.h"

namespace indicarta::testing {

Graph make_grid_graph(int column_count, int row_count) {
  std::vector<std::pair<int, int>> pairs;
  for (int unit = 0; unit < column_count * row_count; ++unit) {
    if (unit % column_count > 0) pairs.emplace_back(unit, unit - 1);
    if (unit >= column_count) pairs.emplace_back(unit, unit - column_count);
  }
  return build_symmetric_graph(column_count * row_count, pairs);
}

Sites make_grid_sites(int column_count, int row_count) {
  const RowMatrix jitter = 0.1 * make_normal_matrix(column_count * row_count, 2, 99);
  Sites sites;
  for (int unit = 0; unit < jitter.rows(); ++unit) {
    const int row = unit / column_count;
    sites.points.push_back({unit % column_count + jitter(unit, 0), row + jitter(unit, 1)});
  }
  return sites;
}

Graph make_random_graph(int unit_count, double density, Seed seed) {
  Random random(seed, 7);
  Graph graph;
  for (int source = 0; source < unit_count; ++source) {
    for (int target = 0; target < unit_count; ++target) {
      if (target != source && random.next_uniform() < density) graph.column_indices.push_back(target);
    }
    graph.row_offsets.push_back(graph.get_link_count());
  }
  return graph;
}

std::vector<int> make_random_labels(int unit_count, int group_count, Seed seed) {
  std::vector<int> labels = make_index_range(unit_count);
  for (int& label : labels) label %= group_count;
  Random(seed).shuffle(labels);
  return labels;
}

RegimeProblem make_planted_problem(const PlantedRegimeOptions& options) {
  const auto [column_count, row_count, regime_count, variable_count, factor_count, noise_share, seed] = options;
  const int unit_count = column_count * row_count;
  RowMatrix loadings = make_normal_matrix(regime_count * variable_count, factor_count, derive_seed(seed, 1));
  loadings.rowwise().normalize();
  const RowMatrix factors =
      std::sqrt(1 - noise_share) * make_normal_matrix(unit_count, factor_count, derive_seed(seed, 2));
  RowMatrix values = std::sqrt(noise_share) * make_normal_matrix(unit_count, variable_count, derive_seed(seed, 3));
  Partition regimes{.group_count = regime_count};
  for (int unit = 0; unit < unit_count; ++unit) {
    const int regime = unit / column_count * regime_count / row_count;
    regimes.labels.push_back(regime);
    for (int j = 0; j < variable_count; ++j) {
      values(unit, j) += factors.row(unit).dot(loadings.row(regime * variable_count + j));
    }
  }
  return {.z = compute_z_scores(values),
          .graph = make_grid_graph(column_count, row_count),
          .sites = make_grid_sites(column_count, row_count),
          .true_regimes = regimes};
}

RegimeProblem read_reference_problem(const std::string& layer_name) {
  const Layer polygons = read_sample(layer_name + ".gpkg");
  const Layer best_labels = read_sample("sapca_best_" + layer_name + ".csv");
  const std::string& id_field = best_labels.fields.front();
  const auto ids = best_labels.get_integers(id_field);
  const auto labels = best_labels.get_integers("label");
  std::map<int, int> label_by_id;
  for (const auto [id, label] : std::views::zip(ids, labels)) label_by_id[id] = label;
  Partition regimes;
  for (const int id : polygons.get_integers(id_field)) regimes.labels.push_back(label_by_id.at(id) - 1);
  regimes.group_count = std::ranges::max(regimes.labels) + 1;
  return {.z = read_sample_z_scores(layer_name),
          .graph = build_contiguity_graph(polygons.get_shapes()).graph,
          .sites = compute_centroids(polygons.get_shapes()),
          .true_regimes = regimes};
}

double compute_reference_energy(const RowMatrix& z, const Graph& graph, const Partition& partition, int component_count,
                                double spatial_weight) {
  const auto fits = fit_group_pca(z, partition, fit_pca(z));
  double energy = (1 - spatial_weight) * project_units(z, partition.labels, fits, component_count).residuals.sum();
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) {
      if (partition.labels[unit] == partition.labels[neighbor]) energy -= spatial_weight;
    }
  }
  return energy;
}

Vector mark_correct_labels(const Partition& partition, const Partition& true_regimes) {
  Vector is_correct(true_regimes.get_unit_count());
  for (const auto& members : true_regimes.list_group_members()) {
    std::vector<int> label_counts(partition.group_count);
    for (const int unit : members) ++label_counts[partition.labels[unit]];
    const auto modal_label = std::ranges::max_element(label_counts) - label_counts.begin();
    for (const int unit : members) is_correct(unit) = partition.labels[unit] == modal_label ? 1 : 0;
  }
  return is_correct;
}

}  // namespace indicarta::testing
