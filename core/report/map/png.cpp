#include "core/report/map/png.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <stdexcept>
#include <vector>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <png.h>

namespace indicarta::report {
namespace {

/// Returns the red, green, blue and alpha bytes of each color. Only the first color is transparent.
std::vector<std::uint8_t> make_rgba_colormap(std::span<const Color> palette) {
  std::vector<std::uint8_t> colormap;
  for (std::size_t i = 0; i < palette.size(); ++i) {
    for (const int shift : {16, 8, 0}) colormap.push_back(static_cast<std::uint8_t>(palette[i] >> shift));
    colormap.push_back(i == 0 ? 0 : 255);
  }
  return colormap;
}

std::vector<std::uint8_t> encode_png(std::span<const std::uint8_t> pixels, Index width,
                                     std::span<const Color> palette) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(std::ssize(pixels) / width),
                  .format = PNG_FORMAT_RGBA_COLORMAP,
                  .flags = PNG_IMAGE_FLAG_FAST,
                  .colormap_entries = static_cast<png_uint_32>(palette.size())};
  const std::vector<std::uint8_t> colormap = make_rgba_colormap(palette);
  png_alloc_size_t byte_count = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::uint8_t> file(byte_count);
  // A row stride of 0 means that the rows are contiguous.
  if (png_image_write_to_memory(&image, file.data(), &byte_count, /*convert_to_8_bit=*/0, pixels.data(),
                                /*row_stride=*/0, colormap.data()) == 0) {
    throw std::runtime_error(std::format("libpng cannot encode an image of {} × {} pixels: {}", image.width,
                                         image.height, std::string(image.message)));
  }
  file.resize(byte_count);
  return file;
}

std::string encode_base64(std::span<const std::uint8_t> bytes) {
  namespace iterators = boost::archive::iterators;
  using Base64Iterator = iterators::base64_from_binary<iterators::transform_width<const std::uint8_t*, 6, 8>>;
  std::string text;
  std::copy(Base64Iterator(bytes.data()), Base64Iterator(bytes.data() + bytes.size()), std::back_inserter(text));
  // Boost's iterator does not pad the last group of four characters.
  text.append((4 - text.size() % 4) % 4, '=');
  return text;
}

}  // namespace

std::string encode_png_data_url(std::span<const std::uint8_t> pixels, Index width, std::span<const Color> palette) {
  return "data:image/png;base64," + encode_base64(encode_png(pixels, width, palette));
}

}  // namespace indicarta::report
