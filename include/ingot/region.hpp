// A block of RAM, for a plan that was compiled with --region or --state-apart.
//
//     alignas(64) static std::byte dtcm[16 * 1024];
//     alignas(64) static std::byte sram[96 * 1024];
//     constexpr ingot::Region regions[] = {{"dtcm", dtcm}, {"sram", sram}};
//
// `Interpreter::open` takes such a list in place of an arena. A plan picks its regions by name, and
// leaves the others alone. Each is aligned as an arena is, and must outlive the interpreter.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <string_view>

#include "ingot/span.hpp"

namespace ingot {

struct Region {
  std::string_view name;
  Span<std::byte> memory;
};

/// What a plan needs of one. The name points into the plan.
struct RegionInfo {
  std::string_view name;
  std::size_t bytes = 0;
};

}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
