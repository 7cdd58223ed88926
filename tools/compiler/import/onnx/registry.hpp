#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/graph/builder.hpp"
#include "compiler/import/onnx/model.hpp"

namespace ingot::compiler::importer {

class Call;

inline constexpr int newest_opset = 27;
inline constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

using OneResult = Value (*)(Call&);
using SetsOutputs = void (*)(Call&);

/// The versions of its domain that define an operator. A node from outside them is a repair.
struct OpsetRange {
  int first = 1;
  int last = newest_opset;
};

/// One row of a family's table. Dispatch, the check of a node and docs/operators.md all read it.
struct Operator {
  /// "Conv"; outside the standard domain, "com.microsoft:FusedConv".
  std::string_view name;
  OpsetRange opsets;
  std::size_t most_inputs = 1;
  /// Every attribute that any opset gives it, separated by spaces. Any other is refused.
  std::string_view attributes;
  std::variant<OneResult, SetsOutputs> handler;
  /// What a user should know, for the documentation.
  std::string_view remark;
};

struct Family {
  std::string_view title;
  std::vector<Operator> operators;
};

const std::vector<Family>& families();

void run_handler(Call& call, const Operator& entry);

const Operator* find_operator(const NodeDef& node);
/// The version of the node's domain; 0 if the standard domain is not imported.
int opset_for(const NodeDef& node, const Opsets& opsets);
/// What rules the node out whatever its inputs hold; empty if nothing does.
std::string why_unsupported(const NodeDef& node, const Opsets& opsets);

/// The text of docs/operators.md.
std::string operators_page();

}  // namespace ingot::compiler::importer
