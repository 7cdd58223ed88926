#pragma once

// What passes between an interpreter and its kernels, which may be compiled with other flags.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/steps/context.hpp"
#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"

namespace ingot::internal {

/// Folds bytes into a digest.
using Digest = std::size_t (*)(std::size_t digest, const std::byte* bytes, std::size_t size);

struct Piece {
  std::uint32_t step;
  std::uint32_t first_row;
  std::uint32_t end_row;
};

/// All that a sound plan takes time for, as compiled for some kernels and one instruction set.
struct Runner {
  const char* instruction_set;
  Status (*run)(const Plan& plan, const Memory& memory, const RunOptions& options);
  bool (*falls_back)(const Plan& plan, std::size_t step);
  /// Some rows of one step, for a run in slices.
  Status (*run_piece)(const Plan& plan, const Memory& memory, const RunOptions& options,
                      const Piece& piece);
  /// Null where no plan has state.
  Digest digest;
};

/// The same, with what proves that a plan is sound.
struct Routines {
  /// As `Plan::open`, but only for a plan that goes on to `verify`.
  Result<Plan> (*open)(Span<const std::byte> bytes, Checksum checksum);
  bool (*verify)(const Plan& plan, Error& error);
  const Runner* runner;
};

}  // namespace ingot::internal
