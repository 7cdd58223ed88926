#include "compiler/program/regions.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "compiler/refusal.hpp"
#include "ingot/detail/format/regions.hpp"

namespace ingot::compiler {

std::vector<Region> regions_of(const Options& options) {
  if (options.regions.empty()) {
    return options.state_apart ? std::vector<Region>{{"scratch", detail::max_bytes}}
                               : std::vector<Region>();
  }
  if (options.arena_limit) {
    refuse("--arena-limit and --region exclude each other, as the regions' sizes are the limit");
  }
  if (options.regions.size() + (options.state_apart ? 1 : 0) > detail::max_regions) {
    refuse("--region: a plan has at most {} regions, with that of --state-apart",
           detail::max_regions);
  }
  const std::regex word("[A-Za-z][A-Za-z0-9_]{0,31}");
  std::set<std::string> names;
  std::vector<Region> regions = options.regions;
  for (Region& region : regions) {
    if (!std::regex_match(region.name, word)) {
      refuse("--region: {} is not a letter and then up to 31 letters, digits or underscores",
             quote(region.name));
    }
    if (!names.insert(region.name).second) {
      refuse("--region is given twice for {}", quote(region.name));
    }
    if (options.state_apart && region.name == detail::state_region) {
      refuse("--region: {} is the region that --state-apart adds", quote(region.name));
    }
    if (region.bytes < detail::region_multiple) {
      refuse("--region: {} has {} bytes; a region takes {} or more", quote(region.name),
             region.bytes, detail::region_multiple);
    }
    region.bytes = std::min<std::int64_t>(region.bytes, detail::max_bytes) /
                   detail::region_multiple * detail::region_multiple;
  }
  return regions;
}

std::vector<bool> buffers_kept_apart(const Program& program) {
  std::vector<bool> is_apart(program.buffers.size());
  for (const ProgramPort& input : program.inputs) {
    if (program.keeps_state_apart && input.source == Source::State) {
      is_apart[input.access.buffer] = true;
    }
  }
  return is_apart;
}

std::int64_t lay_out_state(const Program& program, std::vector<std::int64_t>* offsets) {
  if (!program.keeps_state_apart) {
    return 0;
  }
  const std::vector<bool> is_apart = buffers_kept_apart(program);
  // The interpreter's seal on the state comes first.
  std::int64_t end = detail::word_bytes;
  for (BufferId id = 0; id < is_apart.size(); ++id) {
    if (is_apart[id] && program.buffers[id].bytes != 0) {
      end = round_up(end, program.target->memory.alignment);
      if (offsets != nullptr) {
        (*offsets)[id] = end;
      }
      end += program.buffers[id].bytes;
    }
  }
  return round_up(end, detail::region_multiple);
}

std::int64_t room_in_regions(const Program& program) {
  std::int64_t room = lay_out_state(program);
  for (const Region& region : program.regions) {
    room += region.bytes;
  }
  return room;
}

}  // namespace ingot::compiler
