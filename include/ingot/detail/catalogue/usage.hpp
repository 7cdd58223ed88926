#pragma once

// Which variants a verified plan takes, in a build for its own target. A kind that is
// not named here takes them all.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>

#include "ingot/detail/catalogue/conv_usage.hpp"
#include "ingot/detail/catalogue/lookup.hpp"
#include "ingot/detail/catalogue/variants.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

/// Of some common kinds, it is known that they never do.
inline bool may_meet_bad_index(const schema::Step& step) {
  using schema::Op;
  constexpr Op never[] = {Op::Unary,       Op::Binary,       Op::Softmax,           Op::Copy,
                          Op::Int8Softmax, Op::Int16Softmax, Op::Int8GlobalAverage, Op::Int8Pool,
                          Op::Int8Binary,  Op::Lookup,       Op::Quantise,          Op::Dequantise};
  return step.bound() != 0 ||
         (!has_packed_weights(step) &&
          std::find(std::begin(never), std::end(never), step.op_type()) == std::end(never));
}

inline Variants features_of(const schema::Plan& plan) {
  Variants features = only_if(plan.threads() > 1, feature::threads);
  for (const schema::Port* input : *plan.inputs()) {
    features |= only_if(!in_arena(input->source()), feature::supplied_inputs) |
                only_if(input->source() == Source::State, feature::state);
  }
  for (const schema::Step* step : *plan.steps()) {
    features |= only_if(step->chain() != nullptr || step->schedule() != nullptr, feature::chains) |
                only_if(takes_counts(step->op_type()) || step->bound() != 0, feature::counts) |
                only_if(computes_in_float16(step->op_type()), feature::float16) |
                only_if(may_meet_bad_index(*step), feature::indices);
  }
  return features;
}

/// Asks the target's family for that type.
template <class Parameters>
Variants packed_variants(const schema::Step& step, Type type, const Target& target) {
  const auto& parameters = parameters_of<Parameters>(step);
  const std::size_t own = index_of_family(type, target.instruction_set, target.name);
  Variants variants = every_variant;
  std::size_t index = 0;
  const auto ask = [&](auto family) {
    using Description = decltype(family);
    if constexpr (lists<Parameters>(typename Description::Steps())) {
      if (index == own && Description::accepts(parameters, step)) {
        variants = tuned_variants(family, parameters, step);
      }
    }
    ++index;
  };
  std::apply([&](auto... family) { (ask(family), ...); }, Descriptions());
  return variants;
}

/// Of a function that has one form for floats, and another for integers.
template <class Function>
Variants function_variants(Function function, const schema::Step& step) {
  const bool is_of_floats = first_input(step).type() == Type::Float32;
  return variant::of(function) << (is_of_floats ? 0 : variant::second_choice);
}

inline Variants copy_variants(const schema::Copy& copy, const schema::Step& step) {
  const auto& loops = *copy.loops();
  const schema::Loop* last = loops.size() == 0 ? nullptr : loops[loops.size() - 1];
  const bool joins = last != nullptr && last->from_stride() == 1 && last->to_stride() == 1;
  return variant::pieces(static_cast<std::uint32_t>(size_of(first_input(step).type())) *
                         (joins ? last->count() : 1));
}

/// For a microcontroller.
inline Variants variants_of(const schema::Step& step, const Target& target) {
  using schema::Op;
  if (step.outputs()->size() == 0) {
    return every_variant;
  }
  const schema::Operand& output = first_output(step);
  switch (step.op_type()) {
    case Op::Conv:
      return packed_variants<schema::Conv>(step, Type::Float32, target);
    case Op::Depthwise:
      return packed_variants<schema::Depthwise>(step, Type::Float32, target);
    case Op::Int8Conv:
      return packed_variants<schema::Int8Conv>(step, Type::Int8, target);
    case Op::Int8Depthwise:
      return packed_variants<schema::Int8Depthwise>(step, Type::Int8, target);
    case Op::Int16Conv:
      return packed_variants<schema::Int16Conv>(step, Type::Int16, target);
    case Op::Int16Depthwise:
      return packed_variants<schema::Int16Depthwise>(step, Type::Int16, target);
    case Op::Int16Recurrent:
      return packed_variants<schema::Int16Recurrent>(step, Type::Int16, target);
    case Op::MatMul:
      return gemm_variants(output.width(), output.channels());
    case Op::Recurrent:
      // It multiplies from one to four gates at once.
      return variant::of(step.op_as_Recurrent()->cell()) | variant::residual |
             gemm_variants(output.width(), output.channels()) |
             gemm_variants(output.width(), 2 * output.channels()) |
             gemm_variants(output.width(), 3 * output.channels()) |
             gemm_variants(output.width(), 4 * output.channels());
    case Op::Unary:
      return function_variants(step.op_as_Unary()->function(), step);
    case Op::Binary:
      return function_variants(step.op_as_Binary()->function(), step);
    case Op::Reduce:
      return function_variants(step.op_as_Reduce()->reduction(), step);
    case Op::Scatter:
      return only_if(step.op_as_Scatter()->combine(),
                     function_variants(step.op_as_Scatter()->function(), step));
    case Op::Convert:
      return variant::of(first_input(step).type()) | variant::of(output.type())
                                                         << variant::second_choice;
    case Op::Int8Binary:
      return variant::of(step.op_as_Int8Binary()->function());
    case Op::Int16Binary:
      return variant::of(step.op_as_Int16Binary()->function());
    case Op::Pool:
      return variant::of(step.op_as_Pool()->pooling());
    case Op::Int8Pool:
      return variant::of(step.op_as_Int8Pool()->pooling());
    case Op::Int16Pool:
      return variant::of(step.op_as_Int16Pool()->pooling());
    case Op::Softmax:
      return step.op_as_Softmax()->log()
                 ? variant::logarithms
                 : variant::shares | only_if(output.channels() == 2, variant::two_classes);
    case Op::Int8Softmax:
      return step.op_as_Int8Softmax()->ratio() == 0 ? variant::from_table : variant::from_ratio;
    case Op::Lookup:
      return step.op_as_Lookup()->entries() == nullptr ? variant::only_copies : variant::usual;
    case Op::Int16Rescale:
      return step.op_as_Int16Rescale()->requantise() == nullptr ? variant::only_copies
                                                                : variant::usual;
    case Op::Quantise:
      return step.op_as_Quantise()->planar() ? variant::planar : variant::usual;
    case Op::Copy:
      return copy_variants(*step.op_as_Copy(), step);
    default:
      return every_variant;
  }
}

}  // namespace ingot::INGOT_DETAIL::catalogue
