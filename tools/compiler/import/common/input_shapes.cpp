#include "compiler/import/common/input_shapes.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <map>
#include <optional>

#include "compiler/import/common/wording.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

using Dimensions = std::vector<Dimension>;
using Symbols = std::map<std::string, std::int64_t>;

bool is_fixed(const Dimension& dimension) {
  return dimension.size.value_or(0) > 0;
}

bool mentions(const Dimension& dimension, std::initializer_list<std::string_view> words) {
  std::string name = dimension.symbol;
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

/// Exporters also write "?" or one word for every open size, which ties nothing together.
bool has_own_symbol(const Dimensions& shape, std::size_t axis) {
  const std::string& symbol = shape[axis].symbol;
  return !symbol.empty() && symbol != "?" && symbol != "None" && symbol != "-1" &&
         std::count_if(shape.begin(), shape.end(),
                       [&](const Dimension& each) { return each.symbol == symbol; }) == 1;
}

/// The axis named as the batch; failing that the first, unless its name says otherwise.
bool is_batch(const Dimensions& shape, std::size_t axis) {
  const auto named_batch = [](const Dimension& each) { return mentions(each, {"batch"}); };
  const auto named = std::find_if(shape.begin(), shape.end(), named_batch);
  if (named != shape.end()) {
    return named == shape.begin() + static_cast<std::ptrdiff_t>(axis);
  }
  return axis == 0 && !mentions(shape[0], {"seq", "time", "len", "frame", "height", "width"}) &&
         !(shape.size() == 1 && mentions(shape[0], {"sample"}));
}

std::optional<Shape> stated_shape(const PortDef& input, const Options& options) {
  if (const auto stated = options.shapes.find(input.name); stated != options.shapes.end()) {
    return stated->second;
  }
  const auto constant = options.constants.find(input.name);
  if (constant != options.constants.end() && (!constant->second.shape.empty() || !input.shape)) {
    return constant->second.shape;
  }
  return std::nullopt;
}

void compare_with_declared(const PortDef& input, const Shape& stated, Symbols& symbols,
                           Notes& notes) {
  // Some exporters write no axes where they mean that the shape is unknown.
  if (!input.shape || input.shape->empty()) {
    return;
  }
  const Dimensions& declared = *input.shape;
  if (declared.size() != stated.size()) {
    refuse("input {} has shape {}, with {} axes, but {} was given, with {}", quote(input.name),
           input.shape_text(), declared.size(), to_string(stated), stated.size());
  }
  for (std::size_t axis = 0; axis < stated.size(); ++axis) {
    if (has_own_symbol(declared, axis)) {
      symbols.emplace(declared[axis].symbol, stated[axis]);
    } else if (is_fixed(declared[axis]) && declared[axis].size != stated[axis]) {
      notes.add(fmt::format("input {}: took the given shape {} in place of the file's {}",
                            quote(input.name), to_string(stated), input.shape_text()));
    }
  }
}

constexpr std::int64_t still_open = -1;

Shape fill_in(const Dimensions& declared, const Symbols& symbols) {
  Shape shape;
  for (std::size_t axis = 0; axis < declared.size(); ++axis) {
    const auto known = symbols.find(declared[axis].symbol);
    if (is_fixed(declared[axis])) {
      shape.push_back(declared[axis].size.value_or(0));
    } else if (known != symbols.end() && has_own_symbol(declared, axis)) {
      shape.push_back(known->second);
    } else {
      shape.push_back(is_batch(declared, axis) ? 1 : still_open);
    }
  }
  return shape;
}

std::string ask_for_shape(const PortDef& input, const Shape& partial) {
  if (!input.shape) {
    return fmt::format(
        "input {} has no shape in the file; a plan needs fixed sizes\n  try: --shape {}",
        quote(input.name), shell_word(input.name + "=SIZExSIZE"));
  }
  std::string sizes;
  for (std::size_t axis = 0; axis < partial.size(); ++axis) {
    const char* example = partial.size() != 4                     ? "100"
                          : axis == 1 && partial[3] == still_open ? "3"
                                                                  : "640";
    sizes += (axis == 0 ? "" : "x") +
             (partial[axis] == still_open ? example : std::to_string(partial[axis]));
  }
  return fmt::format("input {} has shape {}; a plan needs fixed sizes\n  try: --shape {}",
                     quote(input.name), input.shape_text(), shell_word(input.name + "=" + sizes));
}

void note_filled(const PortDef& input, const Dimensions& declared, const Shape& shape,
                 Notes& notes) {
  const std::string text = fmt::format("input {}: read shape {} as {}", quote(input.name),
                                       input.shape_text(), to_string(shape));
  if (std::any_of(declared.begin(), declared.end(),
                  [](const Dimension& each) { return each.size && !is_fixed(each); })) {
    notes.repair(text);
  } else if (!std::all_of(declared.begin(), declared.end(), is_fixed)) {
    notes.add(text);
  } else if (input.has_default_size()) {
    notes.add(fmt::format("input {}: the file's shape {} is only a default, which --shape changes",
                          quote(input.name), to_string(shape)));
  }
}

}  // namespace

std::vector<Shape> fix_input_shapes(const std::vector<PortDef>& inputs, const Options& options,
                                    Notes& notes) {
  Symbols symbols;
  for (const PortDef& input : inputs) {
    if (input.shape && input.shape->size() > limits::rank) {
      refuse("input {} has {} axes, above the limit of {}", quote(input.name), input.shape->size(),
             limits::rank);
    }
    if (const auto stated = stated_shape(input, options)) {
      compare_with_declared(input, *stated, symbols, notes);
    }
  }
  // A recurrent state often has the batch, by the same name, as its second axis.
  for (const PortDef& input : inputs) {
    if (input.shape && !input.shape->empty() && has_own_symbol(*input.shape, 0) &&
        is_batch(*input.shape, 0)) {
      symbols.emplace(input.shape->front().symbol, 1);
    }
  }

  std::vector<Shape> shapes;
  std::vector<std::string> questions;
  for (const PortDef& input : inputs) {
    if (const auto stated = stated_shape(input, options)) {
      shapes.push_back(*stated);
      continue;
    }
    const Shape& shape =
        shapes.emplace_back(input.shape ? fill_in(*input.shape, symbols) : Shape());
    if (!input.shape || std::count(shape.begin(), shape.end(), still_open) != 0) {
      questions.push_back(ask_for_shape(input, shape));
    } else {
      note_filled(input, *input.shape, shape, notes);
    }
  }
  if (!questions.empty()) {
    refuse("{}", listing(questions, "\n"));
  }
  return shapes;
}

}  // namespace ingot::compiler::importer
