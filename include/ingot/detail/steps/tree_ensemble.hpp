#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/trees.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <class T, class Parameters>
struct TreeStep : StepDefaults {
  static bool check(const Operands& operands) {
    const schema::Forest& forest = *operands.parameters<Parameters>().forest();
    const bool has_labels = operands.step.outputs()->size() == 2;
    if (!(has_labels ? operands.has(3, 3, 2) : operands.has(2, 2))) {
      return false;
    }
    const schema::Operand& samples = operands.input(0);
    const schema::Operand& numbers = operands.input(1);
    const schema::Operand& scores = operands.output();
    const std::uint32_t targets = scores.channels();
    const ForestLinks links(forest);
    const std::uint32_t branches = links.branches.size() / 3;
    const auto is_for_each_sample = [&](const schema::Operand& output, Type type) {
      return output.type() == type && output.height() == samples.height() && output.width() == 1;
    };
    return samples.type() == type_of<T>() && samples.width() == 1 &&
           is_for_each_sample(scores, type_of<T>()) &&
           is_array(numbers, type_of<T>(), targets + branches + links.terms.size()) &&
           (!has_labels || (is_array(operands.input(2), Type::Int64, targets) &&
                            is_for_each_sample(operands.output(1), Type::Int64))) &&
           (!forest.paired() || targets == 2) &&
           links.is_sound(branches, samples.channels(), targets);
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const schema::Forest& forest = *context.parameters<Parameters>().forest();
    const Image samples = context.input(0);
    const Image output = context.output();
    const Image best = context.output(1);
    const T* bases = context.input(1).row<T>(0);
    const std::int64_t* labels = context.input(2).row<std::int64_t>(0);
    const ForestLinks links(forest);
    const std::uint32_t branches = context.input(1).channels - output.channels - links.terms.size();
    const T* thresholds = bases + output.channels;
    const Trees<T> trees{links, thresholds, branches, thresholds + branches, forest.reduction()};
    for (std::uint32_t y = 0; y < samples.height; ++y) {
      T* scores = output.row<T>(y);
      trees.score(samples.row<T>(y), bases, scores, output.channels);
      if (forest.paired()) {
        // A subtraction would link another routine where there is no FPU.
        scores[0] += opaque(-scores[1]);
      }
      if (best) {
        *best.row<std::int64_t>(y) = labels[best_score(scores, output.channels)];
      }
    }
    return true;
  }
};

template <>
struct Step<schema::Op::TreeEnsemble> : TreeStep<float, schema::TreeEnsemble> {};

template <>
struct Step<schema::Op::Float64TreeEnsemble> : TreeStep<double, schema::Float64TreeEnsemble> {};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
