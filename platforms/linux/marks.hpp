#pragma once

// How a measured program tells the counting plugin where it is: by a system call whose first
// argument is `mark_key` and whose second is the mark. A mark from 0 up ends a piece of that step.

#include <cstdint>

namespace ingot::measure {

inline constexpr std::int32_t mark_key = 0x494E4754;

inline constexpr std::int32_t run_starts = -1;
inline constexpr std::int32_t run_ends = -2;

}  // namespace ingot::measure
