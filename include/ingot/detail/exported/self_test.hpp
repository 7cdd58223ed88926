#pragma once

// What `ingot export --self-test` adds: runs on stored inputs, held against the desk's outputs.

#include <cstddef>
#include <cstring>

#include "ingot/detail/exported/stored_output.hpp"
#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"

namespace ingot::INGOT_DETAIL {

struct StoredRun {
  /// One for each input. That of a state is null unless the run sets it.
  Span<const StoredBytes> inputs;
  /// One for each output; or none, for a run that only leads up to a later one.
  Span<const StoredOutput> outputs;
};

INGOT_NOINLINE inline Status other_plan_than_tested() {
  return self_test_failure() << "the open plan's tensors are not those that were exported";
}

template <class Net>
Status run_stored(Net& net, Span<const StoredBytes> inputs, RunOptions options) {
  const Plan& plan = net.plan();
  if (inputs.size() != plan.input_count()) {
    return other_plan_than_tested();
  }
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const TensorInfo info = plan.input(index);
    const StoredBytes& stored = inputs[index];
    if (stored.data == nullptr && info.source == Source::State) {
      continue;
    }
    if (stored.size != info.bytes) {
      return other_plan_than_tested();
    }
    if (info.source != Source::Rows) {
      const TensorView values{info.type, info.shape, stored.data, stored.size};
      if (Status status = net.set_input(info.name, values); !status) {
        return status;
      }
    }
  }
  const auto read_rows = [&](const RowRequest& request) {
    const std::size_t start = request.first_row * plan.input(request.input).row_bytes;
    std::memcpy(request.destination.data(), inputs[request.input].data + start,
                request.destination.size());
  };
  options.read_rows = read_rows;
  return net.run(options);
}

template <class Net>
Status check_outputs(const Net& net, Span<const StoredOutput> outputs) {
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (outputs.size() != net.plan().output_count()) {
      return other_plan_than_tested();
    }
    Status status = check_output(net.output_info(index), net.output_bytes(index), outputs[index]);
    if (!status) {
      return status;
    }
  }
  return {};
}

/// `Net` is an `Interpreter`. A copy of it does the runs, so that external inputs stay bound to the
/// caller's memory.
template <class Net>
Status self_test(Net& net, Span<const StoredRun> runs, const RunOptions& options) {
  Net copy = net;
  copy.reset_state();
  Status status;
  for (std::size_t index = 0; status && index < runs.size(); ++index) {
    status = run_stored(copy, runs[index].inputs, options);
    if (status) {
      status = check_outputs(copy, runs[index].outputs);
    }
    if (!status && runs.size() > 1) {
      Error error = status.error();
      status = error << ", in run " << index;
    }
  }
  net.reset_state();
  return status;
}

}  // namespace ingot::INGOT_DETAIL
