#include "export/fleet.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <tuple>

#include "compiler/refusal.hpp"
#include "compiler/target.hpp"

namespace ingot::exporter {
namespace {

using compiler::quote;
using compiler::refuse;

bool is_for_aarch64(const Plan& plan) {
  namespace catalogue = detail::catalogue;
  const catalogue::Target* target = catalogue::find(catalogue::targets, plan.target());
  std::string_view instruction_set = target == nullptr ? "" : target->instruction_set;
  while (!instruction_set.empty() && instruction_set != "aarch64") {
    instruction_set = catalogue::base_of(instruction_set);
  }
  return !instruction_set.empty();
}

/// How two tensors differ; empty if a caller may take one for the other.
std::string_view difference(const TensorInfo& a, const TensorInfo& b) {
  if (a.name != b.name) {
    return "name";
  }
  if (a.type != b.type) {
    return "type";
  }
  if (!std::equal(a.shape.begin(), a.shape.end(), b.shape.begin(), b.shape.end())) {
    return "shape";
  }
  if (a.scale != b.scale || a.zero_point != b.zero_point) {
    return "scale or zero point";
  }
  return a.source != b.source                           ? "source"
         : a.frame != b.frame || a.swap_rb != b.swap_rb ? "format as a frame"
                                                        : "";
}

bool same_camera(const Result<Camera>& a, const Result<Camera>& b) {
  const auto facts = [](const Camera& camera) {
    const vision::Placement& at = camera.placement;
    return std::tuple(camera.input.width, camera.input.height, at.scale, at.stretch, at.offset.x,
                      at.offset.y, at.orientation.transposes, at.orientation.mirrors_x,
                      at.orientation.mirrors_y);
  };
  return a && b ? detail::same_format(a->format, b->format) && facts(*a) == facts(*b) : !a && !b;
}

void require_same_ports(const Plan& first, const Plan& other) {
  const std::string both =
      fmt::format("the plans for {} and {}", quote(first.target()), quote(other.target()));
  if (first.input_count() != other.input_count() || first.output_count() != other.output_count()) {
    refuse("{} differ in their numbers of inputs or outputs", both);
  }
  const auto require_same = [&](const char* role, const TensorInfo& a, const TensorInfo& b) {
    if (const std::string_view what = difference(a, b); !what.empty()) {
      refuse("{} differ in the {} of {} {}; one header must serve both", both, what, role,
             quote(a.name));
    }
  };
  for (std::size_t index = 0; index < first.input_count(); ++index) {
    require_same("input", first.input(index), other.input(index));
    if (!same_camera(first.camera(index), other.camera(index))) {
      refuse("{} differ in the camera of input {}", both, quote(first.input(index).name));
    }
  }
  for (std::size_t index = 0; index < first.output_count(); ++index) {
    require_same("output", first.output(index), other.output(index));
  }
}

}  // namespace

void require_fleet(const std::vector<Plan>& plans) {
  std::set<std::string_view> targets;
  for (const Plan& plan : plans) {
    if (!is_for_aarch64(plan)) {
      refuse("a plan is for {}, but only plans for AArch64 can be exported together",
             quote(plan.target()));
    }
    if (!targets.insert(plan.target()).second) {
      refuse("two of the plans are for {}", quote(plan.target()));
    }
    require_same_ports(plans.front(), plan);
  }
}

}  // namespace ingot::exporter
