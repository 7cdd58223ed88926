// Sequences and optionals exist only while compiling; a plan sees the tensors in them.

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/movement.hpp"

namespace ingot::compiler::importer {
namespace {

/// A copy of the first input's members.
Values members_of(const Call& call) {
  call.reserve_table({length(call.item(0).members())});
  return call.item(0).members();
}

/// Input `index` as a position from 0 to `last`, which is also its default.
std::int64_t position_in(const Call& call, std::size_t index, std::int64_t last) {
  const std::int64_t count = length(call.item(0).members());
  const std::int64_t given = call.has_input(index) ? call.known_integer(index) : last;
  if (given < -count || given > last || last < 0) {
    refuse("position {} lies outside a sequence of {}", given, count);
  }
  return given < 0 ? given + count : given;
}

void sequence_empty(Call& call) {
  call.set_output(0, Item::of({}, supported_type(call.integer("dtype", 1))));
}

void sequence_construct(Call& call) {
  call.set_output(0, Item::of(call.inputs(), call.item(0).type));
}

void sequence_insert(Call& call) {
  Values members = members_of(call);
  members.insert(members.begin() + position_in(call, 2, length(members)), call.input(1));
  call.set_output(0, Item::of(members, call.item(1).type));
}

void sequence_erase(Call& call) {
  Values members = members_of(call);
  members.erase(members.begin() + position_in(call, 1, length(members) - 1));
  call.set_output(0, Item::of(members, call.item(0).type));
}

void sequence_at(Call& call) {
  const Item sequence = call.item(0);
  if (const Value position = call.input(1); !position.is_constant()) {
    call.set_output(0, gather(stack(members_of(call), 0), reshape(position, {}), 0));
  } else {
    call.set_output(0, sequence.member(position_in(call, 1, length(sequence.members()) - 1)));
  }
}

Value sequence_length(Call& call) {
  return call.builder().constant({}, Shape{length(call.item(0).members())});
}

Value concat_from_sequence(Call& call) {
  const Values members = members_of(call);
  bounded(length(members), 1, "the length of its sequence");
  const int rank = members.front().rank();
  return call.flag("new_axis") ? stack(members, call.axis(rank + 1))
                               : concat(members, call.axis(rank));
}

void split_to_sequence(Call& call) {
  const Value x = call.input(0);
  const int axis = call.axis(x.rank(), 0);
  Shape lengths = call.has_input(1) ? call.known_integers(1) : Shape{1};
  if (!call.has_input(1) || call.input(1).rank() == 0) {
    const std::int64_t each = bounded(lengths.front(), 1, "split");
    lengths = even_lengths(x.size(axis), each, call.reserve_steps(ceil_divide(x.size(axis), each)));
  }
  call.reserve_steps(length(lengths));
  Values parts = split(x, axis, lengths);
  if (!call.has_input(1) && !call.flag("keepdims", true)) {
    for (Value& part : parts) {
      part = element(part, axis, 0);
    }
  }
  call.set_output(0, Item::of(parts, call.item(0).type));
}

void optional(Call& call) {
  call.set_output(0, call.item(0));
}

void optional_get_element(Call& call) {
  if (!call.has_input(0)) {
    refuse("its input is empty");
  }
  call.set_output(0, call.item(0));
}

Value optional_has_element(Call& call) {
  return call.builder().scalar(Type::Bool, call.has_input(0) ? 1 : 0);
}

}  // namespace

Family sequence_operators() {
  return {"Sequences and optionals, inside a graph",
          {
              {"ConcatFromSequence", {11}, 1, "axis new_axis", concat_from_sequence},
              {"Optional", {15}, 1, "type", optional},
              {"OptionalGetElement", {15}, 1, "", optional_get_element},
              {"OptionalHasElement", {15}, 1, "", optional_has_element},
              {"SequenceAt", {11}, 2, "", sequence_at, "Known position, or members of one shape"},
              {"SequenceConstruct", {11}, many, "", sequence_construct},
              {"SequenceEmpty", {11}, 0, "dtype", sequence_empty},
              {"SequenceErase", {11}, 2, "", sequence_erase, "Known position"},
              {"SequenceInsert", {11}, 3, "", sequence_insert, "Known position"},
              {"SequenceLength", {11}, 1, "", sequence_length},
              {"SplitToSequence", {11}, 2, "axis keepdims", split_to_sequence, "Known lengths"},
          }};
}

}  // namespace ingot::compiler::importer
