#pragma once

// Which variants a verified plan takes, in a build for its own target.

#include "ingot/detail/catalogue/lookup.hpp"
#include "ingot/detail/catalogue/variants.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

inline Variants features_of(const schema::Plan& plan) {
  Variants features = only_if(plan.threads() > 1, feature::threads);
  for (const schema::Port* input : *plan.inputs()) {
    features |= only_if(!in_arena(input->source()), feature::supplied_inputs) |
                only_if(input->source() == Source::State, feature::state);
  }
  for (const schema::Step* step : *plan.steps()) {
    features |= only_if(step->chain() != nullptr || step->schedule() != nullptr, feature::chains) |
                only_if(takes_counts(step->op_type()) || step->bound() != 0, feature::counts) |
                only_if(computes_in_float16(step->op_type()), feature::float16);
  }
  return features;
}

inline Variants variants_of(const schema::Step& step, const Target& target) {
  return is_tuned(step, target.instruction_set, target) ? ~variant::portable : every_variant;
}

}  // namespace ingot::INGOT_DETAIL::catalogue
