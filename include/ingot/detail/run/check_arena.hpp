#pragma once

// What every opening checks, even that of a plan which is linked in.

#include <cstddef>
#include <cstdint>

#include "ingot/plan.hpp"

namespace ingot::INGOT_DETAIL {

inline bool check_arena(const schema::Plan& plan, Span<std::byte> arena, Error& error) {
  if (arena.size() < plan.arena_bytes()) {
    fail(error, ErrorCode::bad_memory)
        << "the arena has " << arena.size() << " bytes, and the plan needs " << plan.arena_bytes();
    return false;
  }
  if (reinterpret_cast<std::uintptr_t>(arena.data()) % arena_alignment != 0) {
    static_assert(arena_alignment == 64);
    fail(error, ErrorCode::bad_memory) << "the arena must be aligned to 64 bytes";
    return false;
  }
  return true;
}

}  // namespace ingot::INGOT_DETAIL
