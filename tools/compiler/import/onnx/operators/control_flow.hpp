#pragma once

#include "compiler/import/onnx/call.hpp"

namespace ingot::compiler::importer {

/// A Bool of rank 0.
Value as_condition(const Item& item);
bool is_known_as(Value condition, bool truth);

/// One of two lists of results, as a run decides.
Items choose(Value condition, const Items& then, const Items& otherwise);

/// A subgraph whose results count only where the condition holds, so that it must not fail
/// elsewhere.
Items run_if(const Call& call, Value condition, const GraphDef& graph, const Items& inputs);

/// The call's "then_branch" or "else_branch", as its first input decides.
Items run_either(const Call& call, const Items& inputs);

}  // namespace ingot::compiler::importer
