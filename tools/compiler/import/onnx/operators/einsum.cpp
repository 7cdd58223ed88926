#include "compiler/import/onnx/operators/einsum.hpp"

#include <algorithm>
#include <cctype>

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

/// A tensor with one label per axis. The axes of an ellipsis get control characters, numbered
/// from its end, so that they broadcast as NumPy's do.
struct Term {
  Value value;
  std::string labels;

  int axis_of(char label) const { return static_cast<int>(labels.find(label)); }
};

bool contains(const std::string& labels, char label) {
  return labels.find(label) != std::string::npos;
}

std::string spell_out(std::string text, std::int64_t ellipsis_axes) {
  const std::size_t dots = text.find("...");
  if (dots != std::string::npos) {
    text.erase(dots, 3);
  }
  if (!std::all_of(text.begin(), text.end(),
                   [](unsigned char letter) { return std::isalpha(letter) != 0; })) {
    refuse("its equation has a term with something other than letters and one ellipsis");
  }
  for (char label = 1; dots != std::string::npos && label <= ellipsis_axes; ++label) {
    text.insert(dots, 1, label);
  }
  return text;
}

Term arranged(const Term& term, const std::string& labels) {
  Axes perm;
  for (const char label : labels) {
    perm.push_back(term.axis_of(label));
  }
  return {transpose(term.value, perm), labels};
}

/// A label that comes twice takes the diagonal.
Term without_repeats(Term term) {
  for (int second = term.value.rank() - 1; second > 0; --second) {
    const int first = term.axis_of(term.labels[second]);
    if (first != second) {
      const std::int64_t size = term.value.size(first);
      if (term.value.size(second) != size) {
        refuse("a repeated label names axes of sizes {} and {}", size, term.value.size(second));
      }
      term.value = slice(merge_axes(move_axis(term.value, second, first + 1), first, first + 2),
                         first, 0, size, size + 1);
      term.labels.erase(second, 1);
    }
  }
  return term;
}

/// Sums over every label that is not needed.
Term keeping(Term term, const std::string& needed) {
  for (int axis = term.value.rank() - 1; axis >= 0; --axis) {
    if (!contains(needed, term.labels[axis])) {
      term.value = element(sum(term.value, {axis}), axis, 0);
      term.labels.erase(axis, 1);
    }
  }
  return term;
}

Term contract(Term a, Term b, const std::string& needed) {
  a = keeping(a, needed + b.labels);
  b = keeping(b, needed + a.labels);
  std::string batch;
  std::string rows;
  std::string depth;
  std::string columns;
  for (const char label : a.labels) {
    (!contains(b.labels, label) ? rows : contains(needed, label) ? batch : depth) += label;
  }
  std::copy_if(b.labels.begin(), b.labels.end(), std::back_inserter(columns),
               [&](char label) { return !contains(a.labels, label); });

  Value left = arranged(a, batch + rows + depth).value;
  Value right = arranged(b, batch + depth + columns).value;
  const auto first = static_cast<int>(batch.size());
  const int left_depth = first + static_cast<int>(rows.size());
  const int right_columns = first + static_cast<int>(depth.size());
  const Shape row_sizes = sizes(left.shape(), first, left_depth);
  const Shape column_sizes = sizes(right.shape(), right_columns);
  const Shape depth_sizes =
      broadcast_shapes(sizes(left.shape(), left_depth), sizes(right.shape(), first, right_columns));
  left = expand(left, joined(sizes(left.shape(), 0, left_depth), depth_sizes));
  right = expand(right, joined(joined(sizes(right.shape(), 0, first), depth_sizes), column_sizes));
  left = regroup(left, first, left.rank(), {element_count(row_sizes), element_count(depth_sizes)});
  right = regroup(right, first, right.rank(),
                  {element_count(depth_sizes), element_count(column_sizes)});
  const Value product = depth.empty() ? left * right : matmul(left, right);
  return {regroup(product, first, first + 2, joined(row_sizes, column_sizes)),
          batch + rows + columns};
}

/// Without an arrow, the result has the ellipsis and then the letters that come once, in order.
std::string implicit_result(const std::string& left_side) {
  std::string result = "...";
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (std::count(left_side.begin(), left_side.end(), letter) == 1) {
      result += letter;
    }
  }
  return result;
}

}  // namespace

Value einsum(const Call& call, std::string equation, const Values& operands) {
  if (equation.size() > limits::equation_letters) {
    refuse("its equation is longer than the limit of {} characters", limits::equation_letters);
  }
  call.reserve_steps(length(operands));
  equation.erase(std::remove(equation.begin(), equation.end(), ' '), equation.end());
  const std::size_t arrow = equation.find("->");
  const std::string left_side = equation.substr(0, arrow);
  if (std::count(left_side.begin(), left_side.end(), ',') + 1 != length(operands)) {
    refuse("its equation {} does not have one term for each of its {} inputs", quote(equation),
           operands.size());
  }

  std::vector<Term> terms;
  std::string all_labels;
  std::int64_t ellipsis_axes = 0;
  std::size_t start = 0;
  for (const Value operand : operands) {
    const std::string text = left_side.substr(start, left_side.find(',', start) - start);
    start += text.size() + 1;
    const std::int64_t unnamed = operand.rank() - length(spell_out(text, 0));
    const std::string labels = spell_out(text, unnamed);
    if (length(labels) != operand.rank()) {
      refuse("the term {} does not suit the shape {}", quote(text), to_string(operand.shape()));
    }
    ellipsis_axes = std::max(ellipsis_axes, unnamed);
    terms.push_back(without_repeats({operand, labels}));
    all_labels += terms.back().labels;
  }
  const std::string result = spell_out(
      arrow == std::string::npos ? implicit_result(left_side) : equation.substr(arrow + 2),
      ellipsis_axes);
  for (const char label : result) {
    if (!contains(all_labels, label) || std::count(result.begin(), result.end(), label) > 1) {
      refuse("the result in its equation {} has a new or a repeated label", quote(equation));
    }
  }

  Term product = terms.front();
  all_labels.erase(0, product.labels.size());
  for (std::size_t index = 1; index < terms.size(); ++index) {
    all_labels.erase(0, terms[index].labels.size());
    product = contract(product, terms[index], result + all_labels);
  }
  return arranged(keeping(product, result), result).value;
}

}  // namespace ingot::compiler::importer
