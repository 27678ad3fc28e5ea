#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/report/legend.h"

namespace indicarta::report {

/// Encodes an indexed-color image as a PNG file in a base64 data URL.
///
/// `pixels` holds rows of `width` indices into `palette`, from the top left. `palette` has at most 256 colors, and the
/// first is transparent.
[[nodiscard]] std::string encode_png_data_url(std::span<const std::uint8_t> pixels, Index width,
                                              std::span<const Color> palette);

}  // namespace indicarta::report
