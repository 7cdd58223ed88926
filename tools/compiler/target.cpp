#include "compiler/target.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/refusal.hpp"
#include "ingot/detail/catalogue/lookup.hpp"

namespace ingot::compiler {

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : catalogue::targets) {
    names.emplace_back(target.name);
  }
  return names;
}

const Target& find_target(std::string_view name) {
  if (name.empty()) {
    return catalogue::target_for(host_instruction_set());
  }
  const Target* target = catalogue::find(catalogue::targets, name);
  if (target == nullptr) {
    refuse("there is no target {}; choose from {}", quote(name), fmt::join(target_names(), ", "));
  }
  return *target;
}

std::int64_t float_lanes(const Target& target) {
  return catalogue::family_for(Type::Float32, target).lanes;
}

}  // namespace ingot::compiler
