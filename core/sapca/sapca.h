#pragma once

#include "core/base/execution.h"
#include "core/base/matrix.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"
#include "core/sapca/sapca_types.h"

namespace indicarta {

/// Fits a spatially constrained PCA: groups of units, not necessarily connected, that each share one PCA and that
/// minimize the energy U. See docs/sapca-method.md.
///
/// `z` has one row for each unit, is centered or standardized, and has no missing value. `graph` may have one-way links
/// and islands. `sites` are read only by the test of the loadings. Large inputs run several times faster if the rows
/// are in spatial order (see compute_hilbert_keys()). The result does not depend on the thread count. Throws Cancelled,
/// or InputError with a SapcaErrorCode.
[[nodiscard]] SapcaResult fit_sapca(const RowMatrix& z, const Graph& graph, const Sites& sites,
                                    const SapcaOptions& options = {}, const Execution& execution = {});

}  // namespace indicarta
