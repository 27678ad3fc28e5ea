#include "plugin/input/crs_distortion.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>
#include <ranges>

#include "core/base/random.h"
#include "core/stats/quantile.h"
#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"

namespace indicarta {
namespace {

/// The limit of the error of the scale, as a geometric mean over directions. National grids and continental conformal
/// projections stay within it. Mercator exceeds it from a latitude of 16 degrees on, and plate carree from 23 degrees.
constexpr double kMaxMeanScaleError = 0.04;
/// The limit in the worst direction, which concerns equal-area projections. Azimuthal ones such as EPSG:3035 stay
/// within it up to 59 degrees from their center, and those of the whole world exceed it.
constexpr double kMaxDirectionalScaleError = 0.15;
/// The limits apply to this quantile of the sites, so that a few overseas territories do not decide.
constexpr double kErrorQuantile = 0.9;
/// With this many sites, the proportion above the quantile has a standard error of 0.02.
constexpr std::size_t kMaxSampleSize = 256;
/// The step of the finite differences. Over it, neither curvature nor rounding matters.
constexpr double kStepMeters = 100;

using PointConverter = std::function<void(std::span<Point>)>;

/// Returns an empty function if GDAL cannot convert between the two systems.
PointConverter make_converter(const SpatialReferencePtr& source, const SpatialReferencePtr& target) {
  const std::shared_ptr transformation = GdalPtr<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation>(
      OCTNewCoordinateTransformation(source.get(), target.get()));
  if (!transformation) return {};
  return [transformation](std::span<Point> points) {
    const ScopedGdalErrorHandler ignored_errors;
    for (Point& point : points) {
      if (std::isnan(point.x)) continue;
      if (OCTTransform(transformation.get(), 1, &point.x, &point.y, nullptr) == 0) point = {kMissing, kMissing};
    }
  };
}

/// Selects by a hash of the coordinates, so the sample does not depend on the order of the rows.
std::vector<Point> sample_sites(std::span<const Point> sites) {
  const auto hash_point = [](Point point) {
    return derive_seed(std::bit_cast<Seed>(point.x), std::bit_cast<Seed>(point.y));
  };
  auto valid_sites = sites | std::views::filter([](Point point) { return !std::isnan(point.x); });
  std::vector<Point> sample(kMaxSampleSize);
  sample.erase(std::ranges::partial_sort_copy(valid_sites, sample, {}, hash_point, hash_point).out, sample.end());
  return sample;
}

/// Returns the lowest and the highest ratio of map distance to ground distance at `site`, which are the axes of
/// Tissot's indicatrix. They are NaN outside the domain of the projection.
std::pair<double, double> measure_scales(const PointConverter& convert_to_sites, Point site, double meters_per_unit) {
  const double step = kStepMeters / meters_per_unit;
  std::array<Point, 3> points = {site, {site.x + step, site.y}, {site.x, site.y + step}};
  convert_to_sites(points);
  const auto get_position = [&](int i) {
    return Eigen::Vector3d(Sites{.geographic = true}.get_position(points[i]).data());
  };
  const Eigen::Vector3d x_derivative = (get_position(1) - get_position(0)) / kStepMeters;
  const Eigen::Vector3d y_derivative = (get_position(2) - get_position(0)) / kStepMeters;
  // The eigenvalues of the Gram matrix of the derivatives are the squared reciprocals of the scales.
  const double mean = (x_derivative.squaredNorm() + y_derivative.squaredNorm()) / 2;
  const double radius = std::hypot(x_derivative.squaredNorm() - mean, x_derivative.dot(y_derivative));
  return {1 / std::sqrt(mean + radius), 1 / std::sqrt(mean - radius)};
}

}  // namespace

std::optional<CrsDistortion> find_crs_distortion(const QgsCoordinateReferenceSystem& crs,
                                                 std::span<const Point> sites) {
  if (!crs.isValid() || crs.isGeographic()) return std::nullopt;
  const ScopedGdalErrorHandler ignored_errors;
  const SpatialReferencePtr projected(
      OSRNewSpatialReference(crs.toWkt(Qgis::CrsWktVariant::PreferredGdal).toUtf8().constData()));
  if (!projected || OSRIsProjected(projected.get()) == 0) return std::nullopt;
  // The Earth's ellipsoids are within 0.2% of its mean radius, and Venus is 5% smaller.
  constexpr double kMaxRadiusError = 0.01;
  if (std::abs(OSRGetSemiMajor(projected.get(), nullptr) / Sites::kEarthRadius - 1) > kMaxRadiusError)
    return std::nullopt;
  // The projection's own datum needs no grid, and its prime meridian changes no distance.
  const SpatialReferencePtr geographic(OSRCloneGeogCS(projected.get()));
  if (!geographic) return std::nullopt;
  OSRSetAngularUnits(geographic.get(), SRS_UA_DEGREE, std::numbers::pi / 180);
  OSRSetAxisMappingStrategy(projected.get(), OAMS_TRADITIONAL_GIS_ORDER);
  OSRSetAxisMappingStrategy(geographic.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const PointConverter convert_to_sites = make_converter(projected, geographic);
  if (!convert_to_sites) return std::nullopt;

  const double meters_per_unit = OSRGetLinearUnits(projected.get(), nullptr);
  std::vector<double> mean_errors;
  std::vector<double> directional_errors;
  for (const Point& site : sample_sites(sites)) {
    const auto [min_scale, max_scale] = measure_scales(convert_to_sites, site, meters_per_unit);
    mean_errors.push_back(std::abs(std::sqrt(min_scale * max_scale) - 1));
    directional_errors.push_back(std::max(1 - min_scale, max_scale - 1));
  }
  const double scale_error = compute_quantile(directional_errors, kErrorQuantile);
  const bool is_distorted =
      scale_error > kMaxDirectionalScaleError || compute_quantile(mean_errors, kErrorQuantile) > kMaxMeanScaleError;
  if (!is_distorted) return std::nullopt;
  SiteTransform transform{.convert_to_sites = convert_to_sites};
  transform.convert_to_layer = make_converter(geographic, projected);
  if (!transform.convert_to_layer) return std::nullopt;
  return CrsDistortion{.scale_error = scale_error, .transform = std::move(transform)};
}

}  // namespace indicarta
