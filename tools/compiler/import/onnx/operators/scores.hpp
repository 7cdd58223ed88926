#pragma once

// What the classifiers and regressors of ai.onnx.ml share.

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// Input 0 as Float32 [samples, features].
Value samples_of(const Call& call);

/// The attribute `name`, which may also be stored as the tensor `name`_as_tensor.
std::vector<double> stored_numbers(const Call& call, const std::string& name);

/// Adds the attribute `name`, if there is one, to each row.
Value plus_attribute(const Call& call, Value rows, const std::string& name);

/// Applies the attribute "post_transform" to [samples, scores].
Value post_transform(const Call& call, Value scores);

std::int64_t class_count(const Call& call);

/// Sets output 0 to the label of each row's best column, unless the labels are text.
void set_labels(Call& call, Value merits);

}  // namespace ingot::compiler::importer
