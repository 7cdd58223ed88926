#pragma once

// The memory that the caller has lent, and where an offset of the arena lies in it.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/ports.hpp"
#include "ingot/detail/format/regions.hpp"

namespace ingot::internal {

struct Memory {
  struct Block {
    std::byte* base;
    /// For the last that is in use, UINT32_MAX.
    std::uint32_t bytes;
  };
  /// A frame has one for each plane. If its second is null, its planes follow one another.
  struct External {
    const std::byte* data;
    std::size_t row_stride;
  };
  /// The arena is the first, unless it is in regions.
  Block blocks[detail::max_regions];
  /// Other nets may use what lies below this offset without harm to the state.
  std::uint32_t shared_bytes;
  External external[detail::max_external_inputs];
};

}  // namespace ingot::internal

namespace ingot::INGOT_DETAIL {

using internal::Memory;

inline std::byte* address_of(const Memory& memory, std::uint32_t offset) {
  const Memory::Block* block = memory.blocks;
  for (; offset >= block->bytes; ++block) {
    offset -= block->bytes;
  }
  return block->base + offset;
}

/// The offset at which the block that holds this one ends.
inline std::uint32_t end_of_block(const schema::Plan& plan, const Memory& memory,
                                  std::uint32_t offset) {
  std::uint32_t end = 0;
  for (const Memory::Block* block = memory.blocks; block->bytes != UINT32_MAX; ++block) {
    if (end += block->bytes; offset < end) {
      return end;
    }
  }
  return plan.arena_bytes();
}

}  // namespace ingot::INGOT_DETAIL
