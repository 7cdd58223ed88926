// EXIF as each kind of picture file holds it.
//
//     bool lies_on_its_side(ingot::Span<const std::byte> file) {
//       return ingot::vision::picture_orientation(file).transposes;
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
#include "ingot/vision/orientation.hpp"

namespace ingot::vision {

/// What a PNG file's eXIf chunk says. Any other file is taken to be upright.
INGOT_PER_BUILD inline Orientation png_orientation(Span<const std::byte> file) {
  constexpr std::uint32_t signature = 0x89504E47;
  constexpr std::size_t signature_bytes = 8;
  // A chunk is a length, a name, its data and a checksum.
  constexpr std::size_t framing_bytes = 12;
  constexpr std::size_t prefix_bytes = 6;
  const detail::Fields fields{file};
  if (fields.number(0, 4) != signature) {
    return {};
  }
  for (std::size_t at = signature_bytes; at + framing_bytes <= file.size();) {
    const std::size_t length = fields.number(at, 4);
    if (length > file.size() - at - framing_bytes) {
      break;
    }
    if (length > prefix_bytes && std::memcmp(&file[at + 4], "eXIf", 4) == 0) {
      // Some programs keep the "Exif" and two zeros that come first in a JPEG.
      const std::size_t skipped = std::memcmp(&file[at + 8], "Exif", 4) == 0 ? prefix_bytes : 0;
      return detail::orientation_in_tiff({&file[at + 8 + skipped], length - skipped});
    }
    at += framing_bytes + length;
  }
  return {};
}

/// What a JPEG or PNG file's EXIF says.
INGOT_PER_BUILD inline Orientation picture_orientation(Span<const std::byte> file) {
  const bool may_be_png = !file.empty() && file[0] == std::byte{0x89};
  return may_be_png ? png_orientation(file) : jpeg_orientation(file);
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
