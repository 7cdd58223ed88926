#pragma once

// Estimates of time, in cycles. They only rank schedules, so they need be no more than roughly
// right.

#include <cstddef>
#include <cstdint>

#include "compiler/schedule/footprint.hpp"

namespace ingot::compiler {

/// In what multiples threads should take the rows of one call; 0 if the call is too short to share.
std::int64_t grain_of(const Program& program, const Step& step, std::int64_t rows);

/// The rows to take at once, if a byte of ring is worth so many cycles.
std::int64_t best_band(const Program& program, const Step& step, double cycles_per_byte);

/// The time that a member computes for.
double computing_cycles(const Program& program, const Chain::Member& member);
/// The time that a chain waits for what its target's cache cannot keep.
double waiting_cycles(const Chain& chain, const Footprint& footprint);
/// Both, for a step that runs whole.
double whole_step_cycles(const Program& program, const Step& step);

}  // namespace ingot::compiler
