#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "compiler/graph/builder.hpp"

namespace ingot::compiler::importer {

/// Tensors that nodes read and assign, and that keep their values between runs. One becomes a state
/// of the plan if a run can read what the last one left.
class Variables {
 public:
  /// The number of the variable that has this key, which is new if none has. The name is for users.
  std::size_t declare(const std::string& key, const std::string& name);

  /// `blank` is the constant that it starts as, unless it has been initialised.
  Value read(std::size_t number, Value blank);
  /// Under a guard, only the runs in which that holds assign it.
  void assign(std::size_t number, Value value, Value blank);

  /// Assignments within `work` give the constants that variables start as.
  template <class Work>
  void initialise(const Work& work) {
    const bool outer = std::exchange(is_initialising_, true);
    work();
    is_initialising_ = outer;
  }

  /// The tensors that have been assigned since the last call.
  std::vector<TensorId> take_assigned() { return std::exchange(assigned_, {}); }
  /// Call it after the last node.
  void keep_for_next_run() const;

 private:
  struct Variable {
    std::string name;
    Value initial;
    Value state;
    Value current;
  };

  Variable& at(std::size_t number);

  std::map<std::string, std::size_t> numbers_;
  std::vector<Variable> variables_;
  std::vector<TensorId> assigned_;
  bool is_initialising_ = false;
};

}  // namespace ingot::compiler::importer
