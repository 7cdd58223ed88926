#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/import/model.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

class Evaluator;

/// The whole message for a failed import: where it failed and on what, every other unsupported
/// node, and the flags that would get round it.
std::string diagnose(const Model& model, const Evaluator& evaluator, const Refusal& refusal);

/// Joins the first few parts, and counts the rest.
std::string listing(const std::vector<std::string>& parts, std::string_view separator);

/// Text that is safe to paste into a shell as one word.
std::string shell_word(std::string_view text);

}  // namespace ingot::compiler::importer
