#include "algorithms/comparison/compare_advice.h"

#include "core/base/text.h"
#include "core/clustering/distinct_rows.h"
#include "core/clustering/kmeans/kmeans_types.h"
#include "core/comparison/comparison.h"
#include "core/gwpca/gwpca_types.h"
#include "core/sapca/sapca_types.h"

namespace indicarta {
namespace {

// The `default` cases are the codes of options that `compare` leaves at their defaults.

std::string get_comparison_advice(ComparisonErrorCode code) {
  switch (code) {
    case ComparisonErrorCode::kBandwidthTooLarge:
      return tr("Lower BANDWIDTH, or omit it to have it selected.");
    case ComparisonErrorCode::kTooFewTrainingUnits:
      return tr("Lower GROUPS or COMPONENTS, or use a layer with more rows.");
  }
  return {};
}

std::string get_sapca_advice(SapcaErrorCode code) {
  switch (code) {
    case SapcaErrorCode::kInvalidGroupCount:
      return tr("Set GROUPS within that range, or omit it to have it selected.");
    case SapcaErrorCode::kInvalidComponentCount:
      return tr("Set COMPONENTS within that range, or omit it to have it selected.");
    case SapcaErrorCode::kInvalidSpatialWeight:
      return tr("Set SPATIAL_WEIGHT within that range, or omit it to have it selected.");
    case SapcaErrorCode::kTooFewVariables:
      return tr("Add a field to FIELDS.");
    case SapcaErrorCode::kConstantVariables:
      return tr("Select FIELDS whose values vary.");
    case SapcaErrorCode::kTooFewUnits:
      return tr("Lower GROUPS or COMPONENTS, or use a layer with more rows.");
    case SapcaErrorCode::kInsufficientMemory:
      return tr("Set GROUPS, or use fewer FIELDS or rows.");
    default:
      return {};
  }
}

std::string get_gwpca_advice(GwpcaErrorCode code) {
  switch (code) {
    case GwpcaErrorCode::kNonPositiveBandwidth:
    case GwpcaErrorCode::kBandwidthTooSmall:
      return tr("Raise BANDWIDTH, or omit it to have it selected.");
    case GwpcaErrorCode::kInvalidNeighborCount:
      return tr("Lower BANDWIDTH, or omit it to have it selected.");
    case GwpcaErrorCode::kTooFewUnits:
    case GwpcaErrorCode::kTooManyTiedDistances:
      return tr("Use fewer FIELDS, or a layer with more locations.");
    case GwpcaErrorCode::kResultsExceedMemory:
      return tr("Use fewer FIELDS.");
    case GwpcaErrorCode::kFarFieldExceedsMemory:
      return tr("Use fewer FIELDS, or a smaller BANDWIDTH.");
    case GwpcaErrorCode::kAllSitesCoincide:
      return tr("Check the geometry of INPUT.");
    default:
      return {};
  }
}

std::string get_clustering_advice(ClusteringErrorCode code) {
  switch (code) {
    case ClusteringErrorCode::kDistanceOverflow:
      return tr("Turn STANDARDIZE on.");
    case ClusteringErrorCode::kTooFewDistinctRows:
      return tr("Lower GROUPS.");
    default:
      return {};
  }
}

std::string get_kmeans_advice(KMeansErrorCode code) {
  switch (code) {
    case KMeansErrorCode::kOutOfMemory:
      return tr("Use fewer FIELDS or rows.");
    case KMeansErrorCode::kFitTooExpensive:
      return tr("Lower GROUPS, or use fewer FIELDS.");
    default:
      return {};
  }
}

}  // namespace

ComparisonAdvice::ComparisonAdvice(Algorithm& owner)
    : comparison_advice_(owner, get_comparison_advice),
      sapca_advice_(owner, get_sapca_advice),
      gwpca_advice_(owner, get_gwpca_advice),
      clustering_advice_(owner, get_clustering_advice),
      kmeans_advice_(owner, get_kmeans_advice) {}

}  // namespace indicarta
