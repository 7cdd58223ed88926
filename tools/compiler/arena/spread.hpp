#pragma once

// What placing needs to spread buffers over several regions.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Where one region ends and the next begins, if each is as large as it may be. The last has no
/// end.
class Boundaries {
 public:
  explicit Boundaries(const std::vector<Region>& regions);

  /// The index of the region that holds this offset.
  std::size_t region_at(std::int64_t offset) const;
  std::int64_t start_of(std::size_t region) const { return starts_[region]; }
  /// The lowest offset from this one on where so many bytes lie within one region.
  std::int64_t fit(std::int64_t offset, std::int64_t bytes) const;

 private:
  std::vector<std::int64_t> starts_{0};
};

/// By buffer, an estimate of the bytes that one run reads and writes there.
std::vector<double> traffic_of(const Program& program);

/// Shrinks each region to the buffers that were placed in it, and adds that of the state.
void close_up_regions(Program& program, const std::vector<BufferId>& placed);

}  // namespace ingot::compiler
