#include "compiler/graph/lengths/symbols.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/expressions.hpp"

namespace ingot::compiler {
namespace {

/// No constant or multiple in a form is larger, so that their sums are exact.
constexpr double largest_term = 0x1p40;
constexpr std::size_t most_terms = 256;

/// a + b x factor.
std::optional<Form> plus_multiple(Form a, const Form& b, std::int64_t factor) {
  bool fits = true;
  const auto add = [&](std::int64_t& to, std::int64_t from) {
    fits = fits && std::abs(static_cast<double>(to) +
                            static_cast<double>(from) * static_cast<double>(factor)) < largest_term;
    to += fits ? from * factor : 0;
  };
  add(a.constant, b.constant);
  for (const auto& [unknown, multiple] : b.terms) {
    add(a.terms[unknown], multiple);
    if (a.terms[unknown] == 0) {
      a.terms.erase(unknown);
    }
  }
  return fits && a.terms.size() <= most_terms ? std::optional(a) : std::nullopt;
}

std::optional<Form> exact_quotient(Form a, std::int64_t divisor) {
  bool is_exact = a.constant % divisor == 0;
  a.constant /= divisor;
  for (auto& term : a.terms) {
    is_exact = is_exact && term.second % divisor == 0;
    term.second /= divisor;
  }
  return is_exact ? std::optional(a) : std::nullopt;
}

/// The whole numbers that a type holds without gaps.
Extremes range_of(Type type) {
  switch (type) {
    case Type::Bool:
      return {0, 1};
    case Type::Float16:
      return {-2048, 2048};
    case Type::Float32:
      return {-0x1p24, 0x1p24};
    case Type::Float64:
      return {-0x1p53, 0x1p53};
    case Type::Int64:
      return {};
    case Type::UInt64:
      return {0, Extremes().most};
    default:
      const double values = std::ldexp(1, 8 * static_cast<int>(size_of(type)));
      const bool is_signed = type == Type::Int8 || type == Type::Int16 || type == Type::Int32;
      return is_signed ? Extremes{-values / 2, values / 2 - 1} : Extremes{0, values - 1};
  }
}

Shape coordinates_of(std::int64_t element, const Shape& shape) {
  Shape coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- != 0; element /= shape[axis]) {
    coordinates[axis] = element % shape[axis];
  }
  return coordinates;
}

/// Broadcasts as NumPy does.
std::int64_t element_at(const Shape& coordinates, const Shape& shape) {
  std::int64_t element = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t at = coordinates[coordinates.size() - shape.size() + axis];
    element = element * shape[axis] + (shape[axis] == 1 ? 0 : at);
  }
  return element;
}

}  // namespace

Form Symbols::unknown(Extremes extremes) {
  unknowns_.push_back(extremes);
  return {0, {{unknowns_.size() - 1, 1}}};
}

Extremes Symbols::extremes_of(const Form& form) const {
  Extremes sum{static_cast<double>(form.constant), static_cast<double>(form.constant)};
  for (const auto& [index, multiple] : form.terms) {
    const double a = unknowns_[index].least * static_cast<double>(multiple);
    const double b = unknowns_[index].most * static_cast<double>(multiple);
    sum = {sum.least + std::min(a, b), sum.most + std::max(a, b)};
  }
  return sum;
}

void Symbols::forget_nodes(std::size_t first) {
  indexed_ = std::min(indexed_, first);
}

const Node* Symbols::producer_of(Value x) {
  const std::deque<Node>& nodes = builder_.graph().nodes;
  for (; indexed_ < nodes.size(); ++indexed_) {
    producers_[nodes[indexed_].outputs[0]] = indexed_;
  }
  const auto found = producers_.find(x.id());
  const bool is_there = found != producers_.end() && found->second < nodes.size() &&
                        nodes[found->second].outputs[0] == x.id();
  return is_there ? &nodes[found->second] : nullptr;
}

std::optional<Form> Symbols::constant_form(Value x, std::int64_t element) {
  const double value = x.doubles()[element];
  if (std::trunc(value) != value) {
    return std::nullopt;
  }
  if (std::abs(value) < largest_term) {
    return Form{static_cast<std::int64_t>(value)};
  }
  return unknown(value < 0 ? Extremes{Extremes().least, -largest_term} : Extremes{largest_term});
}

std::optional<Form> Symbols::form_of(Value x, std::int64_t element) {
  constexpr int deepest = 200;
  if (const auto found = forms_.find({x.id(), element}); found != forms_.end()) {
    return found->second;
  }
  std::optional<Form> form;
  const Node* node = producer_of(x);
  if (x.count() <= most_elements && x.is_constant()) {
    form = constant_form(x, element);
  } else if (x.count() <= most_elements && node != nullptr && depth_ < deepest) {
    ++depth_;
    form = derive(*node, element);
    --depth_;
  }
  const Extremes range = range_of(x.type());
  if (form) {
    const Extremes found = extremes_of(*form);
    // A sum of Int32 is taken not to wrap. Each length is checked in the run all the same.
    const bool is_sum = x.type() == Type::Int32 && node != nullptr &&
                        node->as<op::Convert>() == nullptr && !form->terms.empty();
    if (!is_sum && (found.least < range.least || found.most > range.most)) {
      form.reset();
    }
  }
  if (!form && !detail::is_float(x.type())) {
    form = unknown(range);
  }
  return forms_[{x.id(), element}] = form;
}

Value Symbols::proved(Value x) {
  if (x.count() > most_elements || x.is_constant()) {
    return x;
  }
  Shape values;
  for (std::int64_t element = 0; element < x.count(); ++element) {
    const std::optional<Form> form = form_of(x, element);
    if (!form || !form->terms.empty()) {
      return x;
    }
    values.push_back(form->constant);
  }
  return convert(builder_.constant(x.shape(), values), x.type());
}

std::optional<Form> Symbols::derive(const Node& node, std::int64_t element) {
  const Tensor& output = builder_.graph()[node.outputs[0]];
  const auto operand = [&](std::size_t index) {
    const Value x = builder_.value(node.inputs[index]);
    return form_of(x, element_at(coordinates_of(element, output.shape), x.shape()));
  };
  if (const auto* conversion = node.as<op::Convert>()) {
    return conversion->keeps_bits ? std::nullopt : operand(0);
  }
  if (const auto* each = node.as<op::Unary>()) {
    const std::optional<Form> x = operand(0);
    if (x && each->function == UnaryFunction::Not && output.type == Type::Bool) {
      return plus_multiple({1}, *x, -1);
    }
    if (x && each->function == UnaryFunction::Clamp) {
      std::optional<Form> y = x;
      for (const float edge : {each->alpha, each->beta}) {
        const bool is_low = edge == each->alpha;
        if (y && std::abs(edge) < largest_term) {
          y = std::trunc(edge) != edge || each->alpha == each->beta
                  ? std::nullopt
                  : combined(is_low ? BinaryFunction::Maximum : BinaryFunction::Minimum, *y,
                             {static_cast<std::int64_t>(edge)});
        }
      }
      return each->alpha < largest_term && each->beta > -largest_term ? y : std::nullopt;
    }
    return x && each->function == UnaryFunction::Negate ? plus_multiple({}, *x, -1) : std::nullopt;
  }
  if (const auto* pair = node.as<op::Binary>()) {
    const std::optional<Form> a = operand(0);
    const std::optional<Form> b = operand(1);
    const bool is_real = pair->function == BinaryFunction::Divide && detail::is_float(output.type);
    return a && b && !is_real ? combined(pair->function, *a, *b) : std::nullopt;
  }
  if (node.as<op::Select>() != nullptr) {
    const Extremes condition = extremes_of(operand(0).value());
    const std::optional<Form> a = operand(1);
    const std::optional<Form> b = operand(2);
    if (condition.least == condition.most || a == b) {
      return condition.least != 0 ? a : b;
    }
    return a && b ? std::optional(unknown({std::min(extremes_of(*a).least, extremes_of(*b).least),
                                           std::max(extremes_of(*a).most, extremes_of(*b).most)}))
                  : std::nullopt;
  }
  return node.as<op::Reduce>() != nullptr ? reduced(node) : moved(node, element);
}

std::optional<Form> Symbols::moved(const Node& node, std::int64_t element) {
  Value x = builder_.value(node.inputs[0]);
  Shape at = coordinates_of(element, builder_.graph()[node.outputs[0]].shape);
  if (node.as<op::Reshape>() != nullptr) {
    return form_of(x, element);
  }
  if (const auto* gather = node.as<op::Gather>()) {
    const Value indices = builder_.value(node.inputs[1]);
    if (x.rank() != 1 || gather->axis != 0 || !indices.is_constant()) {
      return std::nullopt;
    }
    const std::int64_t index = indices.integers()[element];
    return index >= -x.count() && index < x.count()
               ? form_of(x, index < 0 ? index + x.count() : index)
               : std::nullopt;
  }
  if (const auto* part = node.as<op::Slice>()) {
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      at[axis] = part->starts[axis] + at[axis] * part->steps[axis];
    }
  } else if (const auto* turn = node.as<op::Transpose>()) {
    at = permuted(at, inverse(turn->perm));
  } else if (const auto* join = node.as<op::Concat>()) {
    for (std::size_t next = 1; at[join->axis] >= x.size(join->axis); ++next) {
      at[join->axis] -= x.size(join->axis);
      x = builder_.value(node.inputs[next]);
    }
  } else if (node.as<op::Expand>() == nullptr) {
    return std::nullopt;
  }
  return form_of(x, element_at(at, x.shape()));
}

std::optional<Form> Symbols::reduced(const Node& node) {
  const Reduction reduction = node.as<op::Reduce>()->reduction;
  const Value x = builder_.value(node.inputs[0]);
  const std::int64_t results = builder_.graph()[node.outputs[0]].count();
  const std::int64_t terms = x.count() / results;
  if (reduction >= Reduction::ArgMin) {
    return unknown({0, static_cast<double>(terms - 1)});
  }
  if (const Node* source = producer_of(x); reduction == Reduction::Sum && source != nullptr &&
                                           source->as<op::Convert>() != nullptr &&
                                           builder_.graph()[source->inputs[0]].type == Type::Bool) {
    return unknown({0, static_cast<double>(terms)});
  }
  if (results != 1 || terms > most_elements || reduction == Reduction::Mean) {
    return std::nullopt;
  }
  constexpr BinaryFunction functions[] = {BinaryFunction::Add, BinaryFunction::Multiply,
                                          BinaryFunction::Minimum, BinaryFunction::Maximum};
  std::optional<Form> total = form_of(x, 0);
  for (std::int64_t element = 1; total && element < terms; ++element) {
    const std::optional<Form> term = form_of(x, element);
    total = term ? combined(functions[static_cast<int>(reduction)], *total, *term) : std::nullopt;
  }
  return total;
}

Form Symbols::result_of(BinaryFunction function, const Form& a, const Form& b, Extremes extremes) {
  const auto [entry, is_new] = results_.try_emplace({function, a, b});
  return is_new ? entry->second = unknown(extremes) : entry->second;
}

std::optional<Form> Symbols::compared(BinaryFunction function, Extremes difference) {
  const auto verdict = [](bool always, bool never) {
    return always || never ? std::optional(Form{always ? 1 : 0}) : std::nullopt;
  };
  switch (function) {
    case BinaryFunction::Equal:
      return verdict(difference.least == 0 && difference.most == 0,
                     difference.least > 0 || difference.most < 0);
    case BinaryFunction::Less:
      return verdict(difference.most < 0, difference.least >= 0);
    default:
      return verdict(difference.most <= 0, difference.least > 0);
  }
}

Form Symbols::extreme(BinaryFunction function, const Form& a, const Form& b, Extremes difference) {
  const bool is_minimum = function == BinaryFunction::Minimum;
  if (difference.most <= 0 || difference.least >= 0) {
    return (difference.most <= 0) == is_minimum ? a : b;
  }
  const Extremes x = extremes_of(a);
  const Extremes y = extremes_of(b);
  return result_of(function, std::min(a, b), std::max(a, b),
                   is_minimum ? Extremes{std::min(x.least, y.least), std::min(x.most, y.most)}
                              : Extremes{std::max(x.least, y.least), std::max(x.most, y.most)});
}

std::optional<Form> Symbols::combined(BinaryFunction function, const Form& a, const Form& b) {
  const std::optional<Form> difference = plus_multiple(a, b, -1);
  const Extremes gap = difference ? extremes_of(*difference) : Extremes();
  const Extremes x = extremes_of(a);
  const Extremes y = extremes_of(b);
  switch (function) {
    case BinaryFunction::Add:
      return plus_multiple(a, b, 1);
    case BinaryFunction::Subtract:
      return difference;
    case BinaryFunction::Multiply:
      if (a.terms.empty() || b.terms.empty()) {
        return a.terms.empty() ? plus_multiple({}, b, a.constant)
                               : plus_multiple({}, a, b.constant);
      }
      return std::min(x.least, y.least) >= 0 && std::max(x.most, y.most) < 0x1p26
                 ? std::optional(result_of(function, a, b, {x.least * y.least, x.most * y.most}))
                 : std::nullopt;
    case BinaryFunction::Divide:
      if (!b.terms.empty() || b.constant <= 0) {
        return std::nullopt;
      }
      if (const std::optional<Form> exact = exact_quotient(a, b.constant)) {
        return exact;
      }
      return a.terms.empty()
                 ? Form{a.constant / b.constant}
                 : result_of(function, a, b,
                             {std::trunc(x.least / y.least), std::trunc(x.most / y.least)});
    case BinaryFunction::Minimum:
    case BinaryFunction::Maximum:
      return extreme(function, a, b, gap);
    case BinaryFunction::Equal:
    case BinaryFunction::Less:
    case BinaryFunction::LessOrEqual:
      return compared(function, gap);
    default:
      return std::nullopt;
  }
}

}  // namespace ingot::compiler
