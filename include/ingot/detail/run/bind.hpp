#pragma once

#include <cstddef>
#include <cstdint>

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
  if (bytes.data() == nullptr || bytes.size() < info.row_bytes ||
      (bytes.size() - info.row_bytes) / stride < rows - 1) {
    return mismatch("input", info) << "got " << bytes.size() << " bytes for " << rows
                                   << " rows that are " << stride << " bytes apart";
  }
  memory.external[port_at(inputs, index).offset()] = {bytes.data(), stride};
  return {};
}

}  // namespace ingot::INGOT_DETAIL
