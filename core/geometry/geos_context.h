#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include "core/geometry/shapes.h"

namespace indicarta {

/// Destroys a GEOS object through `handle`, whose GeosContext must outlive the object.
struct GeosDeleter {
  GEOSContextHandle_t handle = nullptr;

  void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(handle, geometry); }
  void operator()(const GEOSPreparedGeometry* prepared) const { GEOSPreparedGeom_destroy_r(handle, prepared); }
  void operator()(GEOSMakeValidParams* parameters) const { GEOSMakeValidParams_destroy_r(handle, parameters); }
  void operator()(GEOSSTRtree* tree) const { GEOSSTRtree_destroy_r(handle, tree); }
};

template <typename Object>
using GeosPointer = std::unique_ptr<Object, GeosDeleter>;
using GeosGeometry = GeosPointer<GEOSGeometry>;

/// Owns one handle of GEOS's re-entrant C API. Only one thread at a time may use it.
///
/// A target that includes this header must link GEOS::geos_c.
class GeosContext {
 public:
  GeosContext();
  ~GeosContext();
  GeosContext(const GeosContext&) = delete;
  GeosContext& operator=(const GeosContext&) = delete;

  [[nodiscard]] GEOSContextHandle_t get_handle() const { return handle_; }

  /// Throws std::runtime_error with the last error message that GEOS reported on this handle.
  [[noreturn]] void throw_last_error() const;
  /// Calls throw_last_error() if GEOS has reported an error since clear_error(), for functions that return no status.
  void throw_if_failed() const {
    if (!last_error_.empty()) throw_last_error();
  }
  void clear_error() const { last_error_.clear(); }

  /// Converts the result of a GEOS predicate to bool. Calls throw_last_error() if it is 2, the error status.
  [[nodiscard]] bool check_predicate(char result) const {
    if (result == 2) throw_last_error();
    return result == 1;
  }

  /// Takes ownership of the result of a GEOS function. Calls throw_last_error() if `object` is null.
  template <typename Object>
  [[nodiscard]] GeosPointer<Object> take_ownership(Object* object) const {
    if (object == nullptr) throw_last_error();
    return GeosPointer<Object>(object, GeosDeleter{handle_});
  }

  /// Copies `points` into a LineString. Throws std::runtime_error if there is exactly one point.
  [[nodiscard]] GeosGeometry make_line_string(std::span<const Point> points) const;
  /// Copies `points` into a LinearRing. Throws std::runtime_error unless they are closed and at least three, or none.
  [[nodiscard]] GeosGeometry make_linear_ring(std::span<const Point> points) const;
  [[nodiscard]] GeosGeometry make_point(Point point) const;
  /// Returns a MultiLineString, or the only element of `lines`.
  [[nodiscard]] GeosGeometry make_multi_line_string(std::vector<GeosGeometry> lines) const;
  /// The first of `rings` is the shell, and the others are holes.
  [[nodiscard]] GeosGeometry make_polygon(std::vector<GeosGeometry> rings) const;
  [[nodiscard]] GeosGeometry make_multi_polygon(std::vector<GeosGeometry> polygons) const;

 private:
  [[nodiscard]] GeosGeometry make_collection(GEOSGeomTypes type, std::span<GeosGeometry> parts) const;
  [[nodiscard]] GEOSCoordSequence* make_coordinate_sequence(std::span<const Point> points) const;

  GEOSContextHandle_t handle_;
  /// GEOS's error handler writes to this member, so the context cannot be moved.
  mutable std::string last_error_;
};

}  // namespace indicarta
