#pragma once

// The separate blocks of RAM that a plan is to fit. Their offsets follow one another.

#include <cstdint>
#include <vector>

#include "compiler/options.hpp"
#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Those that --region and --state-apart ask for, each with the bytes that it has room for, but
/// without that of the state. Refuses names and sizes that will not do.
std::vector<Region> regions_of(const Options& options);

/// By buffer, whether it lies in the region of the state.
std::vector<bool> buffers_kept_apart(const Program& program);

/// The size of that region; 0 without --state-apart. If given `offsets`, it sets those of the
/// region's buffers, from its start.
std::int64_t lay_out_state(const Program& program, std::vector<std::int64_t>* offsets = nullptr);

/// The most `arena_bytes` that fit the regions.
std::int64_t room_in_regions(const Program& program);

}  // namespace ingot::compiler
