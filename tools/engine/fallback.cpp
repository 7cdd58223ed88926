#include "engine/fallback.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ingot/detail/catalogue/lookup.hpp"
#include "ingot/detail/format/macs.hpp"

namespace ingot::engine {
namespace {

namespace schema = detail::schema;
namespace catalogue = detail::catalogue;

const schema::Step& step_of(const Plan& plan, std::size_t index) {
  return *detail::root_of(plan).steps()->Get(static_cast<std::uint32_t>(index));
}

std::string target_of(std::string_view build) {
  return std::string(catalogue::target_for(build).name);
}

/// Whether that is the build for the plan's own target, of which there may be several to a build.
bool is_packed_for(const Plan& plan, std::string_view build) {
  const catalogue::Target* target = catalogue::find(catalogue::targets, plan.target());
  return target_of(build) == plan.target() ||
         (target != nullptr && target->instruction_set == build);
}

/// "3 of 40 steps, with 75% of the MACs,", or nothing if it is true of none.
template <class Condition>
std::string share_of_steps(const Plan& plan, Condition condition) {
  std::size_t steps = 0;
  double macs = 0;
  double all_macs = 0;
  for (std::size_t index = 0; index < plan.step_count(); ++index) {
    const auto own = static_cast<double>(detail::macs_of(step_of(plan, index)));
    all_macs += own;
    if (condition(index)) {
      ++steps;
      macs += own;
    }
  }
  if (steps == 0) {
    return {};
  }
  return std::to_string(steps) + " of " + std::to_string(plan.step_count()) + " steps, with " +
         std::to_string(std::lround(100 * macs / std::max(all_macs, 1.0))) + "% of the MACs,";
}

std::string cure_for_other_target(const Session& session) {
  std::string cure = "compiling with --target " + target_of(session.instruction_set());
  for (const std::string& build : instruction_sets()) {
    if (build != "portable" && is_packed_for(session.plan(), build)) {
      return cure.append(", or running with --isa ").append(build);
    }
  }
  return cure + " to run it here";
}

}  // namespace

bool falls_back_on_target(const Plan& plan, std::size_t step) {
  const catalogue::Target* target = catalogue::find(catalogue::targets, plan.target());
  return target != nullptr &&
         !catalogue::is_tuned(step_of(plan, step), target->instruction_set, *target);
}

std::string slowdown_of(const Session& session) {
  const Plan& plan = session.plan();
  const std::string build = session.instruction_set();
  if (build == "portable") {
    return std::string(
               "every step will run on portable kernels, which are many times slower\n  try: ") +
           (instruction_sets().size() > 1 ? "leaving out --isa"
                                          : "a build of Ingot with SIMD, for x86 or ARM with NEON");
  }
  const std::string slowly = " will run on portable kernels, which are many times slower: ";
  const std::string emulated = share_of_steps(plan, [&](std::size_t step) {
    return detail::computes_in_float16(step_of(plan, step).op_type()) && session.falls_back(step);
  });
  if (!emulated.empty()) {
    return emulated + slowly + build + " has no half-precision arithmetic, and emulates it\n" +
           "  try: compiling without --float16, unless this is to check the plan's accuracy";
  }
  const std::string unsuited =
      share_of_steps(plan, [&](std::size_t step) { return session.falls_back(step); });
  if (!unsuited.empty() && !is_packed_for(plan, build)) {
    return unsuited + slowly + "the plan is packed for " + std::string(plan.target()) +
           ", and runs here on " + build + "\n  try: " + cure_for_other_target(session);
  }
  if (!unsuited.empty()) {
    return unsuited + slowly + "no tuned kernel takes their shapes\n" +
           "  try: changing the layers that ingot inspect marks with (fallback)";
  }
  const std::string wide = share_of_steps(plan, [&](std::size_t index) {
    const schema::Step& step = step_of(plan, index);
    return step.macs() != 0 && step.outputs()->Get(0)->type() == Type::Float64;
  });
  return wide.empty() ? wide
                      : wide + slowly + "they compute in float64\n" +
                            "  try: compiling with --float32, if that is precise enough";
}

}  // namespace ingot::engine
