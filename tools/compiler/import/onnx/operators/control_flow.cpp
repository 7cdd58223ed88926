// A plan has no jumps: branches are chosen or both computed, and loops are unrolled.

#include "compiler/import/onnx/operators/control_flow.hpp"

#include <algorithm>
#include <optional>

#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

void set_outputs(Call& call, const Items& items) {
  if (items.size() < call.output_count()) {
    refuse("it has {} outputs, but its subgraph gives {}", call.output_count(), items.size());
  }
  for (std::size_t index = 0; index < items.size(); ++index) {
    call.set_output(index, items[index]);
  }
}

void branch(Call& call) {
  set_outputs(call, run_either(call, {}));
}

/// The values that a body gives in each turn, to be stacked at the end.
class Collector {
 public:
  void add(const Items& items) {
    turns_.resize(items.size());
    for (std::size_t index = 0; index < items.size(); ++index) {
      turns_[index].push_back(items[index].tensor());
    }
    last_ = items;
  }

  Items stacked() const {
    Items items = last_;
    for (std::size_t index = 0; index < items.size(); ++index) {
      items[index].value = stack(turns_[index], 0);
    }
    return items;
  }

 private:
  std::vector<Values> turns_;
  Items last_;
};

Items part_of(const Items& items, std::size_t first, std::size_t last) {
  if (first > last || last > items.size()) {
    refuse("its subgraph gives {} outputs, which is too few", items.size());
  }
  return {items.begin() + static_cast<std::ptrdiff_t>(first),
          items.begin() + static_cast<std::ptrdiff_t>(last)};
}

Items followed_by(Items front, const Items& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Items inputs_from(const Call& call, std::size_t first) {
  Items items;
  for (std::size_t index = first; index < call.input_count(); ++index) {
    items.push_back(call.item(index));
  }
  return items;
}

/// The turn's number and the condition are scalars, unless the body declares vectors of one.
Items run_turn(const Call& call, std::int64_t turn, Value running, const Items& carried) {
  const GraphDef& body = call.graph("body");
  Items inputs{Item::of(call.builder().scalar(Type::Int64, static_cast<double>(turn))),
               Item::of(call.builder().scalar(Type::Bool, 1))};
  for (std::size_t index = 0; index < std::min(inputs.size(), body.inputs.size()); ++index) {
    if (const auto& declared = body.inputs[index].shape; declared && declared->size() == 1) {
      inputs[index].value = reshape(inputs[index].value, {1});
    }
  }
  return run_if(call, running, body, followed_by(inputs, carried));
}

void loop(Call& call) {
  const std::int64_t most =
      call.has_input(0) ? call.known_integer(0) : std::numeric_limits<std::int64_t>::max();
  Value running =
      call.has_input(1) ? as_condition(call.item(1)) : call.builder().scalar(Type::Bool, 1);
  if (!call.has_input(1)) {
    call.reserve_steps(std::max<std::int64_t>(most, 0));
  }
  Items carried = inputs_from(call, 2);
  const std::size_t first_scanned = 1 + carried.size();
  const bool scans = call.graph("body").outputs.size() > first_scanned;
  Collector scanned;
  std::int64_t turn = 0;
  for (; turn < most && !is_known_as(running, false); ++turn) {
    if (!running.is_constant() && (scans || most > limits::iterations)) {
      call.refuse_data_dependent(running, "how often it turns depends on the data");
    }
    if (turn == limits::iterations) {
      refuse("it has not ended after {} turns, which is the limit", turn);
    }
    const Items results = run_turn(call, turn, running, carried);
    const Items next = part_of(results, 1, first_scanned);
    // Once the data has ended the loop, its remaining turns change nothing.
    carried = running.is_constant() ? next : choose(running, next, carried);
    scanned.add(part_of(results, first_scanned, results.size()));
    if (call.has_input(1)) {
      running = running.is_constant() ? as_condition(results[0])
                                      : both(running, as_condition(results[0]));
    }
  }
  if (turn == 0 && scans) {  // Only the body knows the shapes of the empty results.
    const Items results = run_turn(call, 0, call.builder().scalar(Type::Bool, 0), carried);
    scanned.add(part_of(results, first_scanned, results.size()));
  }
  Items stacks = scanned.stacked();
  for (Item& item : stacks) {
    item.value = slice(item.value, 0, 0, turn);
  }
  set_outputs(call, followed_by(carried, stacks));
}

/// One number per scanned input or output; zeros by default.
Shape per_scan(const Call& call, std::string_view name, std::size_t count) {
  const Shape values = call.has(name) ? call.integers(name) : Shape(count, 0);
  expect_count(values.size(), static_cast<std::int64_t>(count), name);
  return values;
}

Items elements_at(Items items, std::int64_t position) {
  for (Item& item : items) {
    item.value = element(item.tensor(), 0, position);
  }
  return items;
}

/// How long the first axis of all these is.
std::int64_t common_length(const Items& items) {
  const std::int64_t count = bounded(items.front().tensor().size(0), 1, "the length to scan");
  for (const Item& item : items) {
    expect_count(item.tensor().size(0), count, "one scanned axis");
  }
  return count;
}

Items scan_sequence(const Call& call, const Items& inputs) {
  const std::int64_t count = bounded(call.integer("num_scan_inputs"), 1, "num_scan_inputs");
  const auto states =
      static_cast<std::size_t>(bounded(length(inputs) - count, 0, "the number of states"));
  Items carried = part_of(inputs, 0, states);
  Items sources = part_of(inputs, states, inputs.size());
  const Shape axes = per_scan(call, "scan_input_axes", sources.size());
  const Shape backwards =
      per_scan(call, call.opset() < 9 ? "directions" : "scan_input_directions", sources.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Value x = sources[index].tensor();
    const Value leading = move_axis(x, normalise_axis(axes[index], x.rank()), 0);
    sources[index].value = backwards[index] != 0 ? reversed(leading, 0) : leading;
  }
  Collector scanned;
  const std::int64_t turns = call.reserve_steps(common_length(sources));
  for (std::int64_t turn = 0; turn < turns; ++turn) {
    const Items results =
        call.run(call.graph("body"), followed_by(carried, elements_at(sources, turn)));
    carried = part_of(results, 0, states);
    scanned.add(part_of(results, states, results.size()));
  }
  Items stacks = scanned.stacked();
  const Shape places = per_scan(call, "scan_output_axes", stacks.size());
  const Shape prepends = per_scan(call, "scan_output_directions", stacks.size());
  for (std::size_t index = 0; index < stacks.size(); ++index) {
    Value& y = stacks[index].value;
    y = move_axis(prepends[index] != 0 ? reversed(y, 0) : y, 0,
                  normalise_axis(places[index], y.rank()));
  }
  return followed_by(carried, stacks);
}

/// In opset 8 every tensor has a batch axis in front, and the first input is the lengths.
Items scan_batch(const Call& call) {
  const Items inputs = inputs_from(call, 1);
  const std::int64_t steps = call.input(std::max<std::size_t>(inputs.size(), 1)).size(1);
  const std::int64_t batch = call.reserve_steps(common_length(inputs));
  if (call.has_input(0) && call.known_integers(0) != Shape(batch, steps)) {
    refuse("sequences of unequal lengths are not supported");
  }
  Collector members;
  for (std::int64_t member = 0; member < batch; ++member) {
    members.add(scan_sequence(call, elements_at(inputs, member)));
  }
  return members.stacked();
}

void scan(Call& call) {
  set_outputs(call,
              call.opset() < 9 ? scan_batch(call) : scan_sequence(call, inputs_from(call, 0)));
}

void sequence_map(Call& call) {
  std::vector<Items> results(call.graph("body").outputs.size());
  const std::int64_t count = call.reserve_steps(length(call.item(0).members()));
  for (std::int64_t turn = 0; turn < count; ++turn) {
    Items inputs = inputs_from(call, 0);
    for (Item& input : inputs) {
      if (input.sequence) {
        expect_count(input.members().size(), count, "one sequence");
        input = input.member(turn);
      }
    }
    const Items outputs = call.run(call.graph("body"), inputs);
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      results[index].push_back(outputs[index]);
    }
  }
  Items sequences;
  for (const Items& members : results) {
    Values values;
    for (const Item& member : members) {
      values.push_back(member.tensor());
    }
    sequences.push_back(Item::of(values, members.empty() ? Type::Float32 : members[0].type));
  }
  set_outputs(call, sequences);
}

}  // namespace

Value as_condition(const Item& item) {
  expect_count(item.tensor().count(), 1, "a condition");
  return reshape(convert(item.value, Type::Bool), {});
}

bool is_known_as(Value condition, bool truth) {
  return condition.is_constant() && (condition.integers().front() != 0) == truth;
}

Items choose(Value condition, const Items& then, const Items& otherwise) {
  expect_count(otherwise.size(), length(then), "one list of results");
  Items chosen = then;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    const Bounded a = then[index].bounded();
    const Bounded b = otherwise[index].bounded();
    if (!a.is_counted() && !b.is_counted() && a.rows.id() == b.rows.id()) {
      continue;
    }
    if (!a.is_counted() && !b.is_counted() && a.rows.count() != 0 && b.rows.count() != 0) {
      expect_shape(b.rows, a.rows.shape(), "one result");
    }
    chosen[index] = then[index].with(lengths::chosen(condition, a, b));
  }
  return chosen;
}

Items run_if(const Call& call, Value condition, const GraphDef& graph, const Items& inputs) {
  const Builder::Guard guard(condition);
  return call.run(graph, inputs);
}

Items run_either(const Call& call, const Items& inputs) {
  const Value condition = as_condition(call.item(0));
  const GraphDef& then = call.graph("then_branch");
  const GraphDef& otherwise = call.graph("else_branch");
  if (condition.is_constant()) {
    return call.run(is_known_as(condition, true) ? then : otherwise, inputs);
  }
  try {
    const Items first = run_if(call, condition, then, inputs);
    Items chosen = choose(condition, first, run_if(call, negation(condition), otherwise, inputs));
    call.note("its condition depends on the data, so every run computes both branches");
    return chosen;
  } catch (const Refusal& refusal) {
    call.refuse_data_dependent(
        condition, fmt::format("its condition depends on the data, and its branches cannot both be "
                               "computed: {}",
                               refusal.what()));
  }
}

Family control_flow_operators() {
  return {"Control flow",
          {
              {"If",
               {1},
               1,
               "else_branch then_branch",
               branch,
               "If the condition is not known, both branches run. Their shapes agree, unless one "
               "is empty or [counted](lengths.md)"},
              {"Loop",
               {1},
               many,
               "body",
               loop,
               "Unrolled. The data may end it early if it has a known maximum and no scan outputs"},
              {"Scan",
               {8},
               many,
               "body directions num_scan_inputs scan_input_axes scan_input_directions "
               "scan_output_axes scan_output_directions",
               scan,
               "Unrolled"},
              {"SequenceMap", {17}, many, "body", sequence_map, "Unrolled"},
          }};
}

}  // namespace ingot::compiler::importer
