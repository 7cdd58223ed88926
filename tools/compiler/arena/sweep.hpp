#pragma once

#include <cstdint>
#include <vector>

#include "compiler/program/lifetimes.hpp"

namespace ingot::compiler {

/// Gives offsets to buffers in the order of their birth, as a best-fit allocator would. It packs
/// less tightly than a search, but its time does not depend on how many are live together.
std::vector<std::int64_t> place_in_one_sweep(const Program& program,
                                             const std::vector<Lifetime>& lifetimes,
                                             const std::vector<BufferId>& by_birth,
                                             std::int64_t alignment);

}  // namespace ingot::compiler
