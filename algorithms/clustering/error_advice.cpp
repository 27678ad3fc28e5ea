#include "algorithms/clustering/error_advice.h"

#include "core/base/text.h"

namespace indicarta {

std::string get_clustering_advice(ClusteringErrorCode code) {
  switch (code) {
    case ClusteringErrorCode::kInvalidClusterCount:
      return tr("Raise CLUSTERS.");
    case ClusteringErrorCode::kDistanceOverflow:
      return tr("Set STANDARDIZE=true.");
    case ClusteringErrorCode::kTooFewDistinctRows:
      return tr("Lower CLUSTERS.");
  }
  return {};
}

std::string get_hierarchy_advice(HierarchyErrorCode code) {
  switch (code) {
    case HierarchyErrorCode::kLinkageTooExpensive:
      return tr("Use LINKAGE=ward, which accepts a layer of this size and needs little memory.");
    case HierarchyErrorCode::kTooManyRows:
      return tr("Use the k-means algorithm, or LINKAGE=ward with CONTIGUOUS=true.");
    case HierarchyErrorCode::kOutOfMemory:
      return tr("Use the k-means algorithm, or fewer FIELDS.");
    case HierarchyErrorCode::kDivisiveWithContiguity:
      return tr("Use LINKAGE=ward instead of LINKAGE=divisive, or set CONTIGUOUS=false.");
  }
  return {};
}

std::string get_kmeans_advice(KMeansErrorCode code) {
  switch (code) {
    case KMeansErrorCode::kInvalidStartCount:
      return tr("Raise STARTS, or leave it unset.");
    case KMeansErrorCode::kInvalidMaxIterations:
      return tr("Raise MAX_ITERATIONS.");
    case KMeansErrorCode::kInvalidAlpha:
      return tr("Set ALPHA within that range.");
    case KMeansErrorCode::kInvalidRadius:
      return tr("Raise RADIUS, or leave it unset.");
    case KMeansErrorCode::kOutOfMemory:
      return tr("Use fewer FIELDS or rows.");
    case KMeansErrorCode::kFitTooExpensive:
      return tr("Lower CLUSTERS or STARTS, or use fewer FIELDS.");
    case KMeansErrorCode::kSeriesTooExpensive:
      return tr("Lower MAX_GROUPS or STARTS, or use fewer FIELDS.");
  }
  return {};
}

}  // namespace indicarta
