#pragma once

// One model's plans for several AArch64 targets, which pass for the one that suits this processor.

#include <cstddef>
#include <string_view>

#include "ingot/detail/catalogue/targets.hpp"
#include "ingot/detail/exported/model.hpp"
#include "ingot/detail/kernels/processor.hpp"
#include "ingot/span.hpp"

namespace ingot::INGOT_DETAIL {

struct FleetPlan {
  std::string_view target;
  internal::LiteralBytes bytes;
};

/// The plan whose instruction set is nearest to the kernels' own; and of those, the one that is
/// scheduled for that pipeline, or else a blend, or else for an in-order core, which any core runs
/// well. If the kernels lack what every plan was packed for, only the pipeline counts.
inline const FleetPlan& choose_plan(Span<const FleetPlan> plans, std::string_view instruction_set,
                                    schema::Pipeline pipeline) {
  const auto merit = [&](const FleetPlan& plan) {
    const catalogue::Target& target = *catalogue::find(catalogue::targets, plan.target);
    int richness = 0;
    bool is_there = false;
    for (std::string_view set = instruction_set; !set.empty(); set = catalogue::base_of(set)) {
      is_there = is_there || set == target.instruction_set;
      richness += is_there ? 1 : 0;
    }
    const int fit = target.pipeline == pipeline                    ? 3
                    : target.pipeline == schema::Pipeline::Unknown ? 2
                    : target.pipeline == schema::Pipeline::InOrder ? 1
                                                                   : 0;
    return 4 * richness + fit;
  };
  const FleetPlan* best = plans.begin();
  for (const FleetPlan& plan : plans) {
    best = merit(plan) > merit(*best) ? &plan : best;
  }
  return *best;
}

template <class KernelList>
class Fleet {
 public:
  constexpr explicit Fleet(Span<const FleetPlan> plans) : plans_(plans) {}

  /// Each of these chooses anew, which takes a few system calls.
  operator Span<const std::byte>() const { return chosen(); }
  const std::byte* data() const { return chosen().data(); }
  std::size_t size() const { return chosen().size(); }

 private:
  const internal::LiteralBytes& chosen() const {
    return choose_plan(plans_, KernelList::instruction_set(), pipeline_here()).bytes;
  }

  Span<const FleetPlan> plans_;
};

}  // namespace ingot::INGOT_DETAIL
