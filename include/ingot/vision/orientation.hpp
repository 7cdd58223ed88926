// A camera stores its pixels as its sensor lay, and notes in EXIF how to turn them upright.
//
//     using namespace ingot::vision;
//     void turn(ingot::Span<const std::byte> jpeg, const Picture& decoded, std::uint8_t* upright) {
//       turn_upright(decoded, jpeg_orientation(jpeg), upright);
//     }
//
// Any bytes may be given as the file; nothing past their end is read.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/span.hpp"
#include "ingot/vision/resample.hpp"

namespace ingot::vision {

namespace detail {

/// Reads as zero past its end.
struct Fields {
  Span<const std::byte> bytes;
  bool is_big_endian = true;

  [[nodiscard]] INGOT_PER_BUILD std::uint32_t number(std::uint64_t at, std::size_t length) const {
    std::uint32_t value = 0;
    for (std::size_t index = 0; index < length && at + length <= bytes.size(); ++index) {
      const std::size_t place = is_big_endian ? index : length - 1 - index;
      value = value << 8U | static_cast<std::uint32_t>(bytes[static_cast<std::size_t>(at) + place]);
    }
    return value;
  }
};

INGOT_PER_BUILD inline Orientation orientation_in_tiff(Span<const std::byte> tiff) {
  constexpr std::uint32_t orientation_tag = 0x0112;
  constexpr std::uint64_t entry_bytes = 12;
  const Fields fields{tiff, static_cast<char>(tiff[0]) == 'M'};
  const std::uint64_t directory = fields.number(4, 4);
  for (std::uint32_t index = 0; index < fields.number(directory, 2); ++index) {
    if (const std::uint64_t entry = directory + 2 + index * entry_bytes;
        fields.number(entry, 2) == orientation_tag) {
      const std::uint32_t code = fields.number(entry + 8, 2);
      return {code >= 5 && code <= 8, code == 2 || code == 3 || code == 6 || code == 7,
              code == 3 || code == 4 || code == 7 || code == 8};
    }
  }
  return {};
}

}  // namespace detail

/// What a JPEG file's EXIF says. Any other file is taken to be upright.
INGOT_PER_BUILD inline Orientation jpeg_orientation(Span<const std::byte> file) {
  constexpr std::uint32_t start_of_image = 0xFFD8;
  constexpr std::uint32_t start_of_scan = 0xFFDA;
  constexpr std::uint32_t exif_segment = 0xFFE1;
  // A marker, a length, and "Exif" with two zeros.
  constexpr std::size_t header_bytes = 10;
  const detail::Fields fields{file};
  if (fields.number(0, 2) != start_of_image) {
    return {};
  }
  for (std::size_t at = 2; at + header_bytes < file.size() && fields.number(at, 2) != start_of_scan;
       at += 2 + fields.number(at + 2, 2)) {
    if (fields.number(at, 2) == exif_segment && std::memcmp(&file[at + 4], "Exif", 5) == 0) {
      return detail::orientation_in_tiff(
          {&file[at + header_bytes], file.size() - at - header_bytes});
    }
  }
  return {};
}

/// Writes the picture upright, with its rows packed, to memory of its own.
INGOT_PER_BUILD inline void turn_upright(const Picture& stored, Orientation orientation,
                                         std::uint8_t* upright) {
  const Size size = orientation.upright(stored.size);
  const auto channels = static_cast<std::size_t>(stored.channels);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x, upright += channels) {
      const auto across = static_cast<std::size_t>(orientation.mirrors_x ? size.width - 1 - x : x);
      const auto down = static_cast<std::size_t>(orientation.mirrors_y ? size.height - 1 - y : y);
      const std::size_t row = orientation.transposes ? across : down;
      const std::size_t column = orientation.transposes ? down : across;
      std::memcpy(upright, stored.pixels + row * stored.row_stride + column * channels, channels);
    }
  }
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
