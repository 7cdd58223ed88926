#include "compiler/import/onnx/registry.hpp"

#include <algorithm>
#include <unordered_map>

#include "compiler/import/onnx/call.hpp"
#include "compiler/import/onnx/operators/families.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

constexpr int newest_ml_opset = 5;

bool has_word(std::string_view words, std::string_view word) {
  return word.find(' ') == std::string_view::npos && !word.empty() &&
         fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

/// Opset 1 gave many operators a hint about reusing memory; ONNX reserves "__" for tools' notes.
bool is_meaningless(std::string_view attribute) {
  return attribute == "consumed_inputs" || attribute.substr(0, 2) == "__";
}

std::string why_unknown(const NodeDef& node) {
  if (node.domain == "com.microsoft.nchwc" || node.domain == "com.ms.internal.nhwc") {
    return "ONNX Runtime wrote it for one processor; use the model from before it was optimised";
  }
  if (node.domain != standard_domain && node.domain != ml_domain &&
      node.domain != microsoft_domain) {
    return "it is a custom operator, which the file does not define";
  }
  if (has_word(
          "RandomNormal RandomNormalLike RandomUniform RandomUniformLike Bernoulli Multinomial",
          node.type)) {
    return "a plan draws no random numbers; make the noise an input of the model";
  }
  return "this operator is not supported";
}

}  // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      arithmetic_operators(),       activation_operators(),
      constant_operators(),         shape_operators(),
      movement_operators(),         indexing_operators(),
      convolution_operators(),      pooling_operators(),
      resize_operators(),           matrix_operators(),
      normalisation_operators(),    reduction_operators(),
      quantised_operators(),        block_quantised_operators(),
      recurrent_operators(),        control_flow_operators(),
      sequence_operators(),         attention_operators(),
      signal_operators(),           sampling_operators(),
      selection_operators(),        loss_operators(),
      vendor_operators(),           features_operators(),
      machine_learning_operators(), tree_operators(),
  };
  return all;
}

void run_handler(Call& call, const Operator& entry) {
  if (const auto* handler = std::get_if<OneResult>(&entry.handler)) {
    call.set_output(0, (*handler)(call));
  } else {
    std::get<SetsOutputs>(entry.handler)(call);
  }
}

const Operator* find_operator(const NodeDef& node) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Operator*> index;
    for (const Family& family : families()) {
      for (const Operator& entry : family.operators) {
        index.emplace(entry.name, &entry);
      }
    }
    return index;
  }();
  const auto found = by_name.find(node.qualified_type());
  return found == by_name.end() ? nullptr : found->second;
}

int opset_for(const NodeDef& node, const Opsets& opsets) {
  const auto found = opsets.find(node.domain);
  if (found != opsets.end()) {
    return found->second;
  }
  return node.domain == standard_domain ? 0 : 1;
}

std::string why_unsupported(const NodeDef& node, const Opsets& opsets) {
  if (node.foreign) {
    return node.foreign->obstacle;
  }
  const Operator* entry = find_operator(node);
  if (entry == nullptr) {
    return why_unknown(node);
  }
  const int opset = opset_for(node, opsets);
  if (opset < 1) {
    return "the file names no opset for its operators; it may be truncated";
  }
  const int newest = node.domain == standard_domain ? newest_opset
                     : node.domain == ml_domain     ? newest_ml_opset
                                                    : 1;
  if (opset > newest) {
    return fmt::format(
        "opset {} is newer than {}, the last that is supported; export for an older one", opset,
        newest);
  }
  for (std::size_t index = node.inputs.size(); index > entry->most_inputs; --index) {
    if (!node.inputs[index - 1].empty()) {
      return fmt::format("it has {} inputs, but takes at most {}", index, entry->most_inputs);
    }
  }
  for (const Attribute& attribute : node.attributes) {
    if (!has_word(entry->attributes, attribute.name) && !is_meaningless(attribute.name)) {
      return fmt::format("its attribute {} is unknown", quote(attribute.name));
    }
  }
  return "";
}

}  // namespace ingot::compiler::importer
