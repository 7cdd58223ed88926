#include "compiler/target.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include "compiler/compile.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

constexpr std::int64_t kib = 1024;

constexpr Target scalar(std::string_view name) {
  return {name, 1, {2, 2, 2, 4}, 4, 0.4, 0, 8};
}

constexpr std::array targets{
    Target{"sse2", 4, {8, 6, 4, 2}, 2, 4, 256 * kib, 64},
    Target{"avx2", 8, {8, 6, 4, 2}, 2, 16, 512 * kib, 64},
    Target{"avx512", 16, {8, 8, 8, 6}, 4, 24, 1024 * kib, 64},
    Target{"armv7", 4, {4, 4, 2, 2}, 2, 2, 256 * kib, 16, true},
    Target{"aarch64", 4, {8, 8, 6, 5}, 4, 4, 512 * kib, 16, true},
    Target{"aarch64-dotprod", 4, {8, 8, 6, 5}, 4, 8, 512 * kib, 16, true},
    scalar("cortex-m0"),
    scalar("cortex-m4"),
    scalar("cortex-m7"),
    scalar("cortex-m33"),
    scalar("cortex-m55"),
    scalar("portable"),
};

std::string_view host_target() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    return "avx512";
  }
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? "avx2" : "sse2";
#elif defined(__aarch64__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0 ? "aarch64-dotprod" : "aarch64";
#elif defined(__arm__)
  return "armv7";
#else
  return "portable";
#endif
}

}  // namespace

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Target& target : targets) {
    names.emplace_back(target.name);
  }
  return names;
}

const Target& find_target(std::string_view name) {
  for (const Target& target : targets) {
    if (target.name == (name.empty() ? host_target() : name)) {
      return target;
    }
  }
  refuse("there is no target {}; choose from {}", quote(name), fmt::join(target_names(), ", "));
}

}  // namespace ingot::compiler
