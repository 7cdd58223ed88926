#pragma once

#include <cstdint>

#include "compiler/aligned_bytes.hpp"

namespace ingot::fuzz {

/// In a roomier arena, more changes to an operand stay in bounds.
void widen_arena(compiler::AlignedBytes& plan);

/// Changes a few fields in place, in ways that verification has a fair chance of accepting.
void damage(compiler::AlignedBytes& plan, std::uint32_t seed);

/// Makes the checksum right again, so that the other checks are what is tested.
void reseal(compiler::AlignedBytes& plan);

}  // namespace ingot::fuzz
