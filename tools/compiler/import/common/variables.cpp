#include "compiler/import/common/variables.hpp"

#include "compiler/graph/expressions.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

void require_alike(const std::string& name, Value a, Value b) {
  if (a.type() != b.type() || a.shape() != b.shape()) {
    refuse("the variable {} is {} {} at one time and {} {} at another; a state has one shape",
           quote(name), name_of(a.type()), to_string(a.shape()), name_of(b.type()),
           to_string(b.shape()));
  }
}

}  // namespace

std::size_t Variables::declare(const std::string& key, const std::string& name) {
  const auto [entry, is_new] = numbers_.emplace(key, variables_.size());
  if (is_new) {
    variables_.push_back({name});
  }
  return entry->second;
}

Variables::Variable& Variables::at(std::size_t number) {
  if (number >= variables_.size()) {
    refuse("its handle names no variable");
  }
  return variables_[number];
}

Value Variables::read(std::size_t number, Value blank) {
  Variable& variable = at(number);
  const Value first = variable.initial ? variable.initial : blank;
  if (is_initialising_ || (!variable.current && first.count() == 0)) {
    return first;
  }
  if (!variable.current) {
    Builder& builder = first.builder();
    const Bytes& bytes = *first.stored().tensor().data;
    variable.state = builder.state(variable.name, {first.type(), first.shape(), bytes});
    variable.current = variable.state;
  }
  return variable.current;
}

void Variables::assign(std::size_t number, Value value, Value blank) {
  Variable& variable = at(number);
  if (is_initialising_) {
    if (variable.current || !value.is_constant() || value.builder().is_guarded()) {
      refuse("the variable {} must be initialised with constants, and before it is used",
             quote(variable.name));
    }
    variable.initial = value.stored();
    return;
  }
  if (const Value guard = value.builder().guard()) {
    const Value old = read(number, blank);
    require_alike(variable.name, old, value);
    value = select(guard, value, old);
  }
  variable.current = value;
  assigned_.push_back(value.id());
}

void Variables::keep_for_next_run() const {
  for (const Variable& variable : variables_) {
    if (variable.state) {
      require_alike(variable.name, variable.state, variable.current);
      variable.state.builder().update(variable.state, variable.current);
    }
  }
}

}  // namespace ingot::compiler::importer
