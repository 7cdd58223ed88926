// usage: overlapping_plans FOLDER
//
// Opening does not prove that a step's operands and scratch lie apart, and a fuzzer seldom moves
// one onto another. This does so for every pair of them in each plan of the folder, for the
// sanitizers to watch.

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <vector>

#include "fuzz/damage.hpp"
#include "fuzz/trial.hpp"
#include "ingot/plan.hpp"

namespace {

namespace schema = ingot::detail::schema;
using ingot::compiler::AlignedBytes;

/// An operand in the arena, or scratch. Both structs start with their offset.
struct Buffer {
  const void* description;
  std::uint32_t offset;
  std::uint32_t alignment;
};

std::vector<Buffer> buffers_of(const schema::Step& step) {
  std::vector<Buffer> buffers;
  for (const auto* operands : {step.inputs(), step.outputs()}) {
    for (const schema::Operand* operand : *operands) {
      if (operand->space() == schema::Space::Arena) {
        buffers.push_back({operand, operand->offset(),
                           static_cast<std::uint32_t>(ingot::size_of(operand->type()))});
      }
    }
  }
  if (step.scratch() != nullptr) {
    buffers.push_back({step.scratch(), step.scratch()->offset(), ingot::detail::scratch_alignment});
  }
  return buffers;
}

bool runs_with(const AlignedBytes& sound, const Buffer& moved, const Buffer& onto) {
  AlignedBytes plan = sound;
  const std::uint32_t offset = (onto.offset / moved.alignment + 1) * moved.alignment;
  std::memcpy(plan.data() + (static_cast<const std::byte*>(moved.description) - sound.data()),
              &offset, sizeof offset);
  ingot::fuzz::reseal(plan);
  return ingot::fuzz::try_plan(plan);
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) {
    std::fputs("usage: overlapping_plans FOLDER\n", stderr);
    return 2;
  }
  std::uint32_t ran = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(words[1])) {
    std::fprintf(stderr, "%s\n", path.c_str());
    AlignedBytes sound = ingot::fuzz::read_plan(path);
    ingot::fuzz::widen_arena(sound);
    const auto plan = ingot::Plan::open(sound, ingot::Checksum::skip);
    for (const schema::Step* step : *ingot::detail::root_of(*plan).steps()) {
      const std::vector<Buffer> buffers = buffers_of(*step);
      for (const Buffer& moved : buffers) {
        for (const Buffer& onto : buffers) {
          ran += &moved != &onto && runs_with(sound, moved, onto) ? 1 : 0;
        }
      }
    }
  }
  std::printf("%u plans ran with overlapping buffers\n", ran);
  return ran != 0 ? 0 : 1;
}
