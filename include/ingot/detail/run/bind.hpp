#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/format/camera.hpp"
#include "ingot/detail/steps/context.hpp"

namespace ingot::INGOT_DETAIL {

/// Points an external input at the caller's memory.
inline Status bind(const Ports& inputs, std::size_t index, Span<const std::byte> bytes,
                   std::size_t row_stride, Memory& memory) {
  const TensorInfo info = info_of(inputs, index);
  if (info.source != Source::External) {
    return mismatch("input", info) << "it was not compiled with --external-input";
  }
  const std::size_t stride = row_stride == 0 ? info.row_bytes : row_stride;
  const std::size_t element = size_of(info.type);
  if (stride < info.row_bytes) {
    return mismatch("input", info)
           << "got a row stride of " << stride << " for rows of " << info.row_bytes << " bytes";
  }
  if (stride % element != 0 || reinterpret_cast<std::uintptr_t>(bytes.data()) % element != 0) {
    return mismatch("input", info) << "its rows are not aligned to " << element << " bytes";
  }
  const std::size_t rows = info.bytes / info.row_bytes;
  // The rows of U and V have half the stride, and so the last of them ends later than a whole row.
  const bool has_half_rows = info.camera == PixelFormat::i420;
  const std::size_t last_row = info.row_bytes + (has_half_rows ? (stride - info.row_bytes) / 2 : 0);
  if (bytes.data() == nullptr || bytes.size() < last_row ||
      (bytes.size() - last_row) / stride < rows - 1 || (has_half_rows && stride % 2 != 0)) {
    return mismatch("input", info) << "got " << bytes.size() << " bytes for " << rows
                                   << " rows that are " << stride << " bytes apart";
  }
  Memory::External* const pointers = memory.external + port_at(inputs, index).offset();
  pointers[0] = {bytes.data(), stride};
  if (pointers_for(info.camera) > 1) {
    pointers[1].data = nullptr;
  }
  return {};
}

/// Gives a camera's input its frame: by pointing at the planes, or by copying them into the arena.
inline Status set_frame(const schema::Plan& plan, std::size_t index, const Frame& frame,
                        Memory& memory) {
  const Result<Camera> camera = camera_at(plan, index);
  if (!camera) {
    return camera.error();
  }
  const schema::Port& port = port_at(*plan.inputs(), index);
  const auto refusal = [&]() -> Error {
    return Error(ErrorCode::wrong_tensor)
           << "input '" << quotable(text_of(port.name()), 60) << "' ";
  };
  if (!is_sound(frame.format) || !same_format(camera->format, frame.format)) {
    return describe(describe(refusal() << "takes ", camera->format) << ", but got ", frame.format);
  }
  if (port.source() == Source::Rows) {
    return refusal() << "comes in rows, from read_rows";
  }
  const Result<Planes> planes = planes_of(frame);
  if (!planes) {
    return refusal() << "lacks bytes: " << planes.error().message();
  }
  std::uint32_t offset = port.offset();
  for (std::uint32_t number = 0; number < plane_count(frame.format.pixels); ++number) {
    const Image& plane = (*planes)[number];
    if (port.source() == Source::External) {
      memory.external[offset++] = {plane.base, plane.row_stride};
      continue;
    }
    for (std::uint32_t y = 0; y < plane.height; ++y, offset += plane.width) {
      std::memmove(address_of(memory, offset), plane.row<std::byte>(y), plane.width);
    }
  }
  return {};
}

}  // namespace ingot::INGOT_DETAIL
