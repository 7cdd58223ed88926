// An update waits for whatever reads the old values that it replaces. If all that is done before
// the new values are computed, they are computed in place. Otherwise they are copied, as soon as
// their buffer has no other use.

#include "compiler/lower/update_state.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/lower/pattern.hpp"

namespace ingot::compiler {
namespace {

bool is_scatter(const Step& step) {
  return step.kind() == schema::Op::Scatter || step.kind() == schema::Op::Overwrite ||
         step.kind() == schema::Op::Float64Scatter;
}

/// Sets `Step::may_fail`, and returns the index after the last such step.
std::size_t mark_checks(Program& program) {
  std::set<std::tuple<BufferId, std::int64_t, std::int64_t, std::int64_t>> checked;
  std::size_t end = 0;
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    Step& step = program.steps[index];
    step.may_fail = step.bound != 0 || detail::takes_counts(step.kind()) ||
                    detail::computes_in_float16(step.kind());
    if (!step.may_fail && (is_scatter(step) || step.kind() == schema::Op::Gather)) {
      // The caches of several layers share their positions, which only the first can find wrong.
      const Access& indices = step.inputs[1];
      step.may_fail =
          program.buffers[indices.buffer].space != schema::Space::Constants &&
          checked.emplace(indices.buffer, indices.origin, indices.bytes(), step.inputs[0].width)
              .second;
    }
    end = step.may_fail ? index + 1 : end;
  }
  return end;
}

class StateUpdater {
 public:
  StateUpdater(Lowering& lowering, std::vector<Update> updates)
      : lowering_(lowering), program_(lowering.program), updates_(std::move(updates)) {}

  void run() {
    const std::vector<std::size_t> order = ordered();
    checks_end_ = mark_checks(program_);
    find_uses();
    // Each update goes before the step of that index.
    std::vector<std::size_t> places(updates_.size());
    std::vector<bool> is_copied(updates_.size());
    for (const std::size_t index : order) {
      const Update& update = updates_[index];
      is_copied[index] = !try_in_place(update, places[index]);
      places[index] =
          is_copied[index]
              ? std::max({places[index], checks_end_, old_values_end(update, std::nullopt),
                          uses_[update.from.buffer].writers_end})
              : *uses_[update.from.buffer].first_writer;
      for (const std::size_t later : followers_[index]) {
        places[later] = std::max(places[later], places[index]);
      }
    }
    // An early copy would free nothing, and might cut a chain.
    for (auto index = order.rbegin(); index != order.rend(); ++index) {
      std::size_t latest = uses_[updates_[*index].from.buffer].end;
      for (const std::size_t later : followers_[*index]) {
        latest = std::min(latest, places[later]);
      }
      places[*index] = is_copied[*index] ? std::max(places[*index], latest) : places[*index];
    }
    std::multimap<std::size_t, std::size_t> copies;
    for (const std::size_t index : order) {
      if (is_copied[index]) {
        copies.emplace(places[index], index);
      }
    }
    insert(copies);
    move_buffers();
  }

 private:
  /// Of one buffer, by the indices of steps.
  struct Uses {
    std::optional<std::size_t> first_writer;
    std::size_t writers_end = 0;
    std::size_t end = 0;
    bool is_port = false;
    /// Steps, and which of their inputs.
    std::vector<std::pair<std::size_t, std::size_t>> readers;
  };

  void add_copy(const Update& update) {
    copy(lowering_, update.shape, update.from, update.to);
    program_.steps.back().name = program_.inputs[update.state].name;
  }

  /// Takes the update's values out of the state before any of it changes.
  void stage(Update& update) {
    const Access own = lowering_.temporary(update.from.type, {1, 1, element_count(update.shape)});
    const Walk staged{own.buffer, own.type, 0, strides_of(update.shape)};
    add_copy({update.state, update.shape, update.from, staged});
    update.from = staged;
  }

  /// A Copy moves each of its runs as memmove does, but promises no order among them.
  static bool overwrites_itself(const Update& update) {
    const Pattern read(update.shape, update.from);
    const Pattern written(update.shape, update.to);
    return update.from.buffer == update.to.buffer && read.may_meet(written) &&
           !(are_parallel(update.shape, update.from, update.to) &&
             read.has_room_for(read.first() - written.first()));
  }

  /// Sets `followers_`, and returns for each update how many it follows.
  std::vector<std::size_t> find_followers() {
    std::map<BufferId, std::vector<std::size_t>> writers;
    for (std::size_t index = 0; index < updates_.size(); ++index) {
      writers[updates_[index].to.buffer].push_back(index);
    }
    followers_.resize(updates_.size());
    std::vector<std::size_t> awaited(updates_.size());
    for (std::size_t index = 0; index < updates_.size(); ++index) {
      Update& update = updates_[index];
      if (overwrites_itself(update)) {
        stage(update);
      }
      const Pattern read(update.shape, update.from);
      for (const std::size_t other : writers[update.from.buffer]) {
        if (other != index && read.may_meet({updates_[other].shape, updates_[other].to})) {
          followers_[index].push_back(other);
          ++awaited[other];
        }
      }
    }
    return awaited;
  }

  /// An order in which each update reads old values. Circles, as of a swap, are broken by staging.
  std::vector<std::size_t> ordered() {
    std::vector<std::size_t> awaited = find_followers();
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < awaited.size(); ++index) {
      if (awaited[index] == 0) {
        order.push_back(index);
      }
    }
    const auto release = [&](const std::vector<std::size_t>& followers) {
      for (const std::size_t later : followers) {
        if (--awaited[later] == 0) {
          order.push_back(later);
        }
      }
    };
    for (std::size_t done = 0, stuck = 0; done < updates_.size();) {
      if (done < order.size()) {
        release(followers_[order[done++]]);
      } else if (awaited[stuck] == 0 || followers_[stuck].empty()) {
        ++stuck;
      } else {
        stage(updates_[stuck]);
        release(std::exchange(followers_[stuck], {}));
      }
    }
    return order;
  }

  void find_uses() {
    uses_.resize(program_.buffers.size());
    for (std::size_t index = 0; index < program_.steps.size(); ++index) {
      const Step& step = program_.steps[index];
      for (std::size_t input = 0; input < step.inputs.size(); ++input) {
        uses_[step.inputs[input].buffer].readers.emplace_back(index, input);
        uses_[step.inputs[input].buffer].end = index + 1;
      }
      for (const Access& output : step.outputs) {
        Uses& uses = uses_[output.buffer];
        uses.first_writer = uses.first_writer.value_or(index);
        uses.end = uses.writers_end = index + 1;
      }
    }
    for (const auto* ports : {&program_.inputs, &program_.outputs}) {
      for (const ProgramPort& port : *ports) {
        uses_[port.access.buffer].is_port = true;
        uses_[port.access.buffer].end = program_.steps.size();
      }
    }
  }

  /// Whether a step that fills the update's source may do so over that input.
  bool may_replace(const Step& step, std::size_t input, const Update& update) const {
    const Pattern read(step, input);
    const Pattern written(update.shape, update.to);
    return (is_scatter(step) ? input == 0 : step.works_in_place && program_.threads == 1) &&
           step.bound == 0 && step.outputs[0].bytes() == written.run() && read.is_one_run() &&
           read.first() == written.first() && read.run() == written.run();
  }

  /// The index after the last step that reads what the update replaces. The step `writer` does not
  /// count where it can work in place.
  std::size_t old_values_end(const Update& update, std::optional<std::size_t> writer) const {
    const Pattern written(update.shape, update.to);
    const auto& readers = uses_[update.to.buffer].readers;
    const auto last = std::find_if(readers.rbegin(), readers.rend(), [&](const auto& reader) {
      const Step& step = program_.steps[reader.first];
      return written.may_meet({step, reader.second}) &&
             !(reader.first == writer && may_replace(step, reader.second, update));
    });
    return last == readers.rend() ? 0 : last->first + 1;
  }

  /// Moves the whole buffer that the update reads into the state, if its writers come late enough.
  bool try_in_place(const Update& update, std::size_t earliest) {
    const BufferId source = update.from.buffer;
    const Uses& uses = uses_[source];
    const Pattern written(update.shape, update.to);
    if (!lowering_.options.optimises || !uses.first_writer || uses.is_port ||
        moved_.count(source) != 0 || !written.is_one_run() ||
        written.run() != program_.buffers[source].bytes ||
        !are_parallel(update.shape, update.from, update.to)) {
      return false;
    }
    // A scatter in place checks all its indices before it writes.
    const std::size_t first = *uses.first_writer;
    Step& writer = program_.steps[first];
    const bool scatters_in_place = is_scatter(writer) &&
                                   writer.inputs[0].buffer == update.to.buffer &&
                                   may_replace(writer, 0, update);
    if (first < std::max(earliest, old_values_end(update, first)) ||
        first + (scatters_in_place ? 1 : 0) < checks_end_) {
      return false;
    }
    if (scatters_in_place && writer.may_fail) {
      writer.least_version = 6;
    }
    moved_[source] = {update.to.buffer, written.first()};
    return true;
  }

  /// Adds the copies of some updates, each before the step of its key.
  void insert(const std::multimap<std::size_t, std::size_t>& copies) {
    std::vector<Step> steps = std::exchange(program_.steps, {});
    auto next = copies.begin();
    for (std::size_t index = 0; index <= steps.size(); ++index) {
      for (; next != copies.end() && next->first == index; ++next) {
        add_copy(updates_[next->second]);
        program_.steps.back().changes_state = true;
      }
      if (index < steps.size()) {
        program_.steps.push_back(std::move(steps[index]));
      }
    }
  }

  void move_buffers() {
    for (Step& step : program_.steps) {
      for (auto* accesses : {&step.inputs, &step.outputs}) {
        for (Access& access : *accesses) {
          if (const auto found = moved_.find(access.buffer); found != moved_.end()) {
            access.buffer = found->second.first;
            access.origin += found->second.second;
            step.changes_state = step.changes_state || accesses == &step.outputs;
          }
        }
      }
    }
    for (const auto& entry : moved_) {
      program_.buffers[entry.first].bytes = 0;
    }
  }

  Lowering& lowering_;
  Program& program_;
  std::vector<Update> updates_;
  /// For each update, those that replace what it reads.
  std::vector<std::vector<std::size_t>> followers_;
  std::size_t checks_end_ = 0;
  std::vector<Uses> uses_;
  /// The buffers that lie in a state's, and where.
  std::map<BufferId, std::pair<BufferId, std::int64_t>> moved_;
};

}  // namespace

void update_states(Lowering& lowering, std::vector<Update> updates) {
  const auto changes_nothing = [](const Update& update) {
    return update.from.buffer == update.to.buffer && update.from.first == update.to.first &&
           are_parallel(update.shape, update.from, update.to);
  };
  updates.erase(std::remove_if(updates.begin(), updates.end(), changes_nothing), updates.end());
  if (!updates.empty()) {
    StateUpdater(lowering, std::move(updates)).run();
  }
}

}  // namespace ingot::compiler
