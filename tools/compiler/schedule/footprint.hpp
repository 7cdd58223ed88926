#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "compiler/program/lifetimes.hpp"
#include "compiler/schedule/chain.hpp"

namespace ingot::compiler {

/// The memory that a chain, or a step that runs whole, takes.
struct Footprint {
  /// The buffers that need only be rings.
  std::map<BufferId, Chain::Demand> rings;
  std::optional<Overlap> overlap;
  /// Rings and scratch, at their most.
  std::int64_t working_bytes = 0;
  /// With every whole buffer that is live meanwhile.
  std::int64_t peak_bytes = 0;
};

/// Measures footprints in a program that is not yet scheduled.
class Footprints {
 public:
  explicit Footprints(const Program& program);

  Footprint of_whole_step(std::size_t index) const;
  Footprint of(const Chain& chain) const;

 private:
  struct Usage {
    Lifetime lifetime;
    /// Of every access, if they all see the whole buffer as the same rows; otherwise 0.
    std::int64_t row_bytes = 0;
  };

  /// The largest buffer that the steps read for the last time, and the largest that they create.
  std::optional<Overlap> overlap_candidates(std::size_t first, std::size_t end,
                                            const Footprint& footprint) const;
  std::int64_t working_bytes(const Chain& chain, const Footprint& footprint) const;
  void add_whole_buffers(std::size_t first, std::size_t end, Footprint& footprint) const;
  std::int64_t aligned(std::int64_t bytes) const;

  const Program& program_;
  std::vector<Usage> usages_;
  /// For each step, the bytes that are live from before it, and the bytes created before it.
  std::vector<std::int64_t> inherited_;
  std::vector<std::int64_t> created_;
};

}  // namespace ingot::compiler
