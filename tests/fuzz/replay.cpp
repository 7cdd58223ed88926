// usage: replay_plans ROUNDS FOLDER
//
// For builds that have no libFuzzer. Runs each plan of the folder on real threads, and then so many
// damaged copies of it. Plans, arenas and inputs lie between pages that cannot be touched.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <new>
#include <set>
#include <string>

#include "fuzz/damage.hpp"
#include "fuzz/trial.hpp"

namespace {

constexpr std::size_t guard_bytes = 1U << 20U;

struct Mapping {
  void* start;
  std::size_t bytes;
};
std::map<void*, Mapping> mappings;

constexpr std::size_t rounded_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

}  // namespace

void* operator new(std::size_t size, std::align_val_t alignment) {
  const std::size_t usable = rounded_up(size, static_cast<std::size_t>(getpagesize()));
  const std::size_t bytes = usable + 2 * guard_bytes;
  auto* start =
      static_cast<char*>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mprotect(start + guard_bytes, usable, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
  void* memory =
      start + guard_bytes + usable - rounded_up(size, static_cast<std::size_t>(alignment));
  mappings[memory] = {start, bytes};
  return memory;
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  if (const auto found = mappings.extract(memory)) {
    munmap(found.mapped().start, found.mapped().bytes);
  }
}

int main(int count, char** words) {
  if (count != 3) {
    std::fputs("usage: replay_plans ROUNDS FOLDER\n", stderr);
    return 2;
  }
  const auto rounds = static_cast<std::uint32_t>(std::stoul(words[1]));
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(words[2]), {});
  std::uint32_t tried = 0;
  std::uint32_t ran = 0;
  for (const std::filesystem::path& path : paths) {
    std::fprintf(stderr, "%s\n", path.c_str());
    const ingot::compiler::AlignedBytes sound = ingot::fuzz::read_plan(path);
    if (!ingot::fuzz::run_on_threads(sound)) {
      std::fputs("error: it was refused\n", stderr);
      return 1;
    }
    ingot::compiler::AlignedBytes plan = sound;
    for (std::uint32_t round = 0; round < rounds; ++round) {
      std::memcpy(plan.data(), sound.data(), sound.size());
      ingot::fuzz::damage(plan, tried++);
      ingot::fuzz::reseal(plan);
      ran += ingot::fuzz::try_plan(plan) ? 1 : 0;
    }
  }
  std::printf("%zu sound plans ran, and %u of %u damaged ones\n", paths.size(), ran, tried);
  const bool saw_both_answers = rounds == 0 || (ran != 0 && ran != tried);
  return !paths.empty() && saw_both_answers ? 0 : 1;
}
