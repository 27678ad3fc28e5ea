#include <memory>

#include "algorithms/clustering/cluster_outputs.h"
#include "algorithms/clustering/cluster_report.h"
#include "algorithms/clustering/error_advice.h"
#include "algorithms/clustering/kmeans_report.h"
#include "algorithms/common/variable_parameters.h"
#include "algorithms/registry.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/clustering/kmeans/kmeans.h"
#include "core/stats/group_means.h"

namespace indicarta {
namespace {

/// A series of fits starts with this many clusters, so `series[i]` has kMinSeriesClusterCount + i.
constexpr int kMinSeriesClusterCount = 2;
/// When the report's series follows a single fit, that fit takes the progress range up to this fraction.
constexpr double kSingleFitProgress = 0.2;

/// The fits of one run.
struct KMeansFits {
  /// The fit that is written to the outputs, and the number of clusters that it started with.
  KMeansResult selected;
  int initial_cluster_count = 0;
  /// This is empty unless the number of clusters is automatic or there is a report.
  std::vector<KMeansResult> series;
};

/// Throws InputError unless the groups of START_FIELD are usable, and agree with CLUSTERS if that is set.
void validate_start_groups(const CategoricalColumn& start_groups, std::optional<int> requested_count) {
  const int group_count = start_groups.partition.group_count;
  const Index unit_count = start_groups.partition.get_unit_count();
  if (group_count < 2 || group_count == unit_count) {
    throw InputError(tr(
        "START_FIELD must have at least 2 distinct values, and fewer than the %1 usable rows; \"%2\" has %3 distinct "
        "values. Choose another field, or leave START_FIELD unset.",
        unit_count, start_groups.field, group_count));
  }
  if (requested_count && *requested_count != group_count) {
    throw InputError(tr("START_FIELD \"%1\" has %2 groups, but CLUSTERS is %3. Leave CLUSTERS unset.",
                        start_groups.field, group_count, *requested_count));
  }
}

/// Returns the largest number of clusters that the automatic selection compares.
int get_max_compared_count(const std::vector<KMeansResult>& series, int max_cluster_count) {
  return std::min(max_cluster_count, kMinSeriesClusterCount + static_cast<int>(series.size()) - 1);
}

/// Returns the number of clusters, up to `max_cluster_count`, whose fit has the highest Calinski-Harabasz index.
int select_cluster_count(const ScaledDataset& dataset, const std::vector<KMeansResult>& series, int max_cluster_count) {
  int best_count = kMinSeriesClusterCount;
  double best_score = 0;
  for (int count = kMinSeriesClusterCount; count <= get_max_compared_count(series, max_cluster_count); ++count) {
    const Partition& partition = series[count - kMinSeriesClusterCount].partition;
    const double score = compute_cluster_anova(dataset.z, partition).compute_calinski_harabasz();
    if (score > best_score) {
      best_score = score;
      best_count = count;
    }
  }
  return best_count;
}

/// Fits every number of clusters up to `max_cluster_count`. Its progress range begins at `progress_start`.
std::vector<KMeansResult> fit_series(const RunContext& context, const ScaledDataset& dataset,
                                     const KMeansOptions& options, int max_cluster_count, double progress_start) {
  // The report's Krzanowski-Lai index needs one more fit.
  const int extra_fit_count = context.is_report_requested() ? 1 : 0;
  return fit_kmeans_series(dataset.z, max_cluster_count + extra_fit_count, options,
                           context.get_execution().with_progress_range(progress_start, kClusteringProgress));
}

KMeansFits fit_automatic_count(const RunContext& context, const ScaledDataset& dataset, const KMeansOptions& options,
                               int max_cluster_count) {
  KMeansFits fits;
  fits.series = fit_series(context, dataset, options, max_cluster_count, /*progress_start=*/0);
  fits.initial_cluster_count = select_cluster_count(dataset, fits.series, max_cluster_count);
  fits.selected = fits.series[fits.initial_cluster_count - kMinSeriesClusterCount];
  return fits;
}

/// Fits from the means of `start_groups`, or with `options.cluster_count` clusters if `start_groups` is null.
KMeansFits fit_given_count(RunContext& context, const ScaledDataset& dataset, const KMeansOptions& options,
                           const CategoricalColumn* start_groups, int max_cluster_count) {
  const double progress_end = context.is_report_requested() ? kSingleFitProgress : kClusteringProgress;
  const Execution execution = context.get_execution().with_progress_range(0, progress_end);
  KMeansFits fits;
  if (start_groups != nullptr) {
    const RowMatrix initial_centers = compute_group_means(dataset.z, start_groups->partition);
    fits.initial_cluster_count = start_groups->partition.group_count;
    fits.selected = fit_kmeans_from_centers(dataset.z, initial_centers, options, execution);
  } else {
    fits.initial_cluster_count = options.cluster_count;
    fits.selected = fit_kmeans(dataset.z, options, execution);
  }
  if (!context.is_report_requested()) return fits;
  try {
    fits.series = fit_series(context, dataset, options, max_cluster_count, progress_end);
  } catch (const InputError& error) {
    // Only the report needs the series, so the requested fit is kept.
    context.log_info(tr("The report does not compare numbers of clusters. %1", error.what()));
  }
  return fits;
}

std::string summarize_selection(const KMeansFits& fits, int max_cluster_count) {
  std::string summary =
      tr("Of 2 to %1 clusters, %2 had the highest Calinski-Harabasz index. Set CLUSTERS for another number.",
         get_max_compared_count(fits.series, max_cluster_count), fits.initial_cluster_count);
  if (fits.initial_cluster_count == max_cluster_count) {
    summary += " " + tr("More clusters may have a higher index: raise MAX_GROUPS.");
  }
  return summary;
}

class KMeansAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {.id = "kmeans",
            .name = tr("K-means clustering of attributes"),
            .group = ToolboxGroup::kClustering,
            .tags = tr("cluster,kmeans,k-means,hartigan,forgy,lloyd,jancey,wishart,typology,segmentation,multivariate"),
            .summary = tr("Partitions units into clusters with similar indicators, regardless of location."),
            .help = {tr("Units move between clusters until no move lowers the within-cluster sum of squares. Many "
                        "random starts are tried and the best is kept, unless a field gives starting groups, such as "
                        "an expert's typology or a Ward result."),
                     tr("New fields: cluster (numbered from 1 in descending order of size; 0 for the residue, the "
                        "units that Wishart's method leaves unassigned) and distance (from the unit to the center of "
                        "its cluster).")},
            .output_title = tr("K-means clusters")};
  }

  KMeansOptions read_options(const RunContext& context) const {
    return {.cluster_count = cluster_count_.get_value(context).value_or(kMinSeriesClusterCount),
            .method = method_.get_value(context),
            .start_count = start_count_.get_value(context),
            .max_iterations = max_iterations_.get_value(context),
            .alpha = alpha_.get_value(context),
            .radius = radius_.get_value(context),
            .min_cluster_size = min_cluster_size_.get_value(context),
            .seed = context.get_seed()};
  }

  void warn_of_unused_values(RunContext& context) const {
    const KMeansMethod method = method_.get_value(context);
    if (method != KMeansMethod::kJancey) alpha_.warn_if_set(context, tr("it applies only to METHOD=jancey"));
    if (method != KMeansMethod::kWishart) {
      radius_.warn_if_set(context, tr("it applies only to METHOD=wishart"));
      min_cluster_size_.warn_if_set(context, tr("it applies only to METHOD=wishart"));
    }
    // The report compares fits from random starts, whatever the other parameters are.
    if (context.is_report_requested()) return;
    const bool has_start_groups = !start_field_.get_value(context).empty();
    if (has_start_groups) start_count_.warn_if_set(context, tr("START_FIELD gives the only start"));
    if (has_start_groups || cluster_count_.get_value(context)) {
      max_cluster_count_.warn_if_set(context, tr("the number of clusters is given"));
    }
  }

  AlgorithmResult execute(RunContext& context) const override {
    const KMeansOptions options = read_options(context);
    warn_of_unused_values(context);
    const std::optional<int> requested_count = cluster_count_.get_value(context);
    const int max_cluster_count = max_cluster_count_.get_value(context);
    const std::string start_field = start_field_.get_value(context);
    const ScaledDataset dataset =
        variables_.read_dataset(context, {.categorical_fields = {{start_field, CategoricalRole::kOptional}}});
    const CategoricalColumn* start_groups =
        start_field.empty() ? nullptr : &dataset.categorical_columns.at(start_field);
    if (start_groups != nullptr) validate_start_groups(*start_groups, requested_count);

    context.start_phase(tr("Clustering"));
    const bool is_automatic = start_groups == nullptr && !requested_count;
    KMeansFits fits = is_automatic ? fit_automatic_count(context, dataset, options, max_cluster_count)
                                   : fit_given_count(context, dataset, options, start_groups, max_cluster_count);
    const KMeansResult& fit = fits.selected;
    validate_has_clusters(fit);
    log_kmeans_warnings(context, fit, options.method, fits.initial_cluster_count);

    AlgorithmResult result = outputs_.make_result(context, dataset, fit.partition);
    add_kmeans_outputs(context, fit, result);
    if (is_automatic) result.summary.push_back(summarize_selection(fits, max_cluster_count));
    result.summary.append_range(dataset.transform_summary);
    if (!context.is_report_requested()) return result;
    if (start_groups != nullptr) {
      result.report_sections.push_back(make_start_groups_section(*start_groups, fit.partition));
    }
    if (fits.series.empty()) return result;
    result.report_sections.push_back(make_kmeans_validity_section(context, dataset, std::move(fits.series),
                                                                  max_cluster_count, fits.initial_cluster_count));
    return result;
  }

  VariableParameters variables_{*this, {.min_field_count = 1}};
  AutoNumberParameter<int> cluster_count_{
      *this,
      {.name = "CLUSTERS",
       .title = tr("Number of clusters"),
       .help = tr("If not set: the number of starting groups, or else the number with the highest Calinski-Harabasz "
                  "index.")},
      {.min = 1, .max = 100'000}};
  EnumParameter<KMeansMethod> method_{
      *this,
      {.name = "METHOD",
       .title = tr("Method"),
       .help = tr("hartigan moves one unit at a time, and usually fits best. forgy (Lloyd's method) reassigns all "
                  "units at once. jancey does too, but moves the centers farther. wishart leaves units that are far "
                  "from every center unassigned (the residue), and dissolves small clusters.")},
      {{"hartigan", KMeansMethod::kHartigan},
       {"forgy", KMeansMethod::kForgy},
       {"jancey", KMeansMethod::kJancey},
       {"wishart", KMeansMethod::kWishart}},
      {{"hartigan", tr("Hartigan")},
       {"forgy", tr("Forgy (Lloyd)")},
       {"jancey", tr("Jancey")},
       {"wishart", tr("Wishart (with a residue)")}}};
  FieldParameter start_field_{
      *this,
      {.name = "START_FIELD",
       .title = tr("Starting groups"),
       .help = tr("The means of this field's groups are the initial centers. Rows where it is NULL are clustered too, "
                  "so a few labeled examples are enough.")},
      Requirement::kOptional};
  NumberParameter<int> max_cluster_count_{
      *this,
      {.name = "MAX_GROUPS",
       .title = tr("Maximum number of clusters"),
       .help = tr("The largest number of clusters that the automatic selection and the report evaluate."),
       .advanced = true},
      8,
      {.min = 2, .max = 50}};
  AutoNumberParameter<int> start_count_{
      *this,
      {.name = "STARTS",
       .title = tr("Number of starts"),
       .help = tr("The number of k-means++ starts. If not set: from 100 on small layers to 10 on large ones. With "
                  "starting groups there is one start."),
       .advanced = true},
      {.min = 1, .max = 10'000}};
  NumberParameter<int> max_iterations_{*this,
                                       {.name = "MAX_ITERATIONS",
                                        .title = tr("Maximum number of iterations"),
                                        .help = tr("The maximum number of passes over the units in each start."),
                                        .advanced = true},
                                       KMeansOptions().max_iterations,
                                       {.min = 1, .max = 10'000}};
  NumberParameter<double> alpha_{
      *this,
      {.name = "ALPHA",
       .title = tr("Step (Jancey)"),
       .help = tr("How far a center moves toward the mean of its units, as a multiple of the distance. 1 is Forgy's "
                  "method; 2 reflects the center through the mean, and may not converge."),
       .advanced = true},
      KMeansOptions().alpha,
      {.min = 0.01, .max = 2}};
  AutoNumberParameter<double> radius_{
      *this,
      {.name = "RADIUS",
       .title = tr("Radius (Wishart)"),
       .help = tr("A unit farther than this from every center is in the residue. It is measured on the standardized "
                  "variables, unless standardization is off. If not set: the 95th percentile of the units' distances "
                  "from the layer's mean, or their root mean square if that is larger."),
       .advanced = true},
      {.min = 0, .max = 1e100}};
  AutoNumberParameter<int> min_cluster_size_{
      *this,
      {.name = "MIN_SIZE",
       .title = tr("Minimum size (Wishart)"),
       .help = tr("A smaller cluster is dissolved. If not set: a twentieth of the mean cluster size, and at least 2."),
       .advanced = true},
      {.min = 1, .max = kMaxRows}};
  ClusterOutputs outputs_{*this};
  ValueOutputs residue_output_{*this, {{"RESIDUE", tr("Number of units in the residue")}}};
  ErrorAdvice clustering_advice_{*this, get_clustering_advice};
  ErrorAdvice kmeans_advice_{*this, get_kmeans_advice};
};

}  // namespace

std::unique_ptr<Algorithm> make_kmeans_algorithm() { return std::make_unique<KMeansAlgorithm>(); }

}  // namespace indicarta
