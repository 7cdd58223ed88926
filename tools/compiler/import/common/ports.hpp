#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/graph/builder.hpp"
#include "compiler/import/common/notes.hpp"
#include "compiler/import/common/port_def.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler::importer {

/// Null if none has that name.
const PortDef* find_port(const std::vector<PortDef>& ports, const std::string& name);
/// For a message.
std::string list_names(const std::vector<PortDef>& ports);

void drop_repeated_inputs(std::vector<PortDef>& inputs, Notes& notes);

/// Whether the file has a weight of that name, which an option may have mistaken for an input.
using IsWeight = std::function<bool(const std::string&)>;

/// Applies `shapes` and `constants`. Each input becomes a port with fixed sizes, or the constant
/// that replaces it, and is returned in the builder's working type.
Values add_inputs(const std::vector<PortDef>& inputs, const IsWeight& is_weight,
                  const Options& options, Builder& builder, Notes& notes);

/// `type` is the value's as the model has it, which may differ from its working type.
void add_output(const PortDef& output, Value value, Type type, const Options& options,
                Notes& notes);

}  // namespace ingot::compiler::importer
