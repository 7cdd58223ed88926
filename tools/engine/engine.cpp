#include "engine/engine.hpp"

#include <stdexcept>

namespace ingot::engine {

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Build& build : builds()) {
    if (build.runs_here) {
      names.emplace_back(build.name);
    }
  }
  return names;
}

std::unique_ptr<Engine> make_engine(std::string_view instruction_set) {
  const std::vector<Build> all = builds();
  for (auto build = all.rbegin(); build != all.rend(); ++build) {
    if (build->runs_here && (instruction_set.empty() || build->name == instruction_set)) {
      return std::unique_ptr<Engine>(build->create());
    }
  }
  std::string message = "this CPU cannot run '" + std::string(instruction_set) + "'; it can run:";
  for (const std::string& name : instruction_sets()) {
    message += " " + name;
  }
  throw std::runtime_error(message);
}

}  // namespace ingot::engine
