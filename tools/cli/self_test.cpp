#include "cli/self_test.hpp"

#include <algorithm>
#include <cmath>

#include "cli/inputs.hpp"
#include "cli/text.hpp"
#include "ingot/detail/exported/stored_output.hpp"

namespace ingot::cli {
namespace {

using exporter::SelfTest;

/// How far two builds of a plan may part, from least to most.
enum class Drift : std::uint8_t {
  /// Integer steps, and conversions that round once.
  none,
  /// Sums of floats, which builds order and fuse differently.
  rounding,
  /// Such floats are then rounded to halves or to quantised levels, and may go to either side.
  levels
};

Drift drift_of(const engine::Session& session) {
  using detail::schema::Op;
  const std::vector<StepSummary> summaries = summarise_steps(session, Kernels::of_target);
  const auto& steps = *detail::root_of(session.plan()).steps();
  bool drifts = false;
  bool quantises = false;
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    const Op op = steps.Get(index)->op_type();
    if (op == Op::Quantise || op == Op::Int16Quantise) {
      // State brings the floats of later steps to earlier ones.
      quantises = quantises || drifts || has_state(session.plan());
    } else if (detail::computes_in_float16(op)) {
      return Drift::levels;
    } else if (op != Op::Dequantise && op != Op::Int16Dequantise && op != Op::Copy) {
      drifts = drifts || summaries[index].uses_float();
    }
  }
  return !drifts ? Drift::none : quantises ? Drift::levels : Drift::rounding;
}

/// Wide integers and truth values are indices, labels and decisions, so have none.
std::optional<double> tolerance_for(const TensorInfo& info, Span<const std::byte> bytes,
                                    Drift drift, std::optional<double> given_share) {
  const bool is_float = detail::is_float(info.type);
  const std::size_t size = size_of(info.type);
  if (!is_float && (drift == Drift::none || size > 2 || info.type == Type::Bool)) {
    return std::nullopt;
  }
  double largest = 0;
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    const double value = detail::read_real(bytes.data() + at, info.type);
    largest = std::isfinite(value) ? std::max(largest, std::abs(value - info.zero_point)) : largest;
  }
  const double usual_share = drift == Drift::levels       ? 0.02
                             : info.type == Type::Float16 ? 0.002
                                                          : 0.001;
  const double tolerance = given_share.value_or(usual_share) * largest;
  constexpr double beside_zeros = 1e-6;
  return !is_float ? 1 + std::floor(tolerance) : largest == 0 ? beside_zeros : tolerance;
}

void run_recorded(engine::Session& session, const SelfTest::Run& run) {
  for (std::size_t index = 0; index < run.inputs.size(); ++index) {
    const TensorInfo info = session.plan().input(index);
    if (const std::optional<compiler::Bytes>& bytes = run.inputs[index]) {
      session.set_input(info.name, TensorView{info.type, info.shape, bytes->data(), info.bytes});
    }
  }
  session.run();
}

/// With state, the last run's outputs stand for all, and there are two runs unless more are given.
SelfTest record(engine::Session& desk, const engine::Feeds& feeds, Drift drift,
                std::optional<double> share) {
  const Plan& plan = desk.plan();
  const bool carries = has_state(plan);
  SelfTest test;
  test.runs.resize(feeds.length().value_or(carries ? 2 : 1));
  for (std::size_t number = 0; number < test.runs.size(); ++number) {
    SelfTest::Run& run = test.runs[number];
    for (std::size_t index = 0; index < plan.input_count(); ++index) {
      std::optional<compiler::Bytes>& input = run.inputs.emplace_back();
      if (const std::optional<Span<const std::byte>> values = feeds.values(index, number)) {
        input.emplace(values->begin(), values->end());
      }
    }
    run_recorded(desk, run);
    if (carries && number + 1 != test.runs.size()) {
      continue;
    }
    for (std::size_t index = 0; index < plan.output_count(); ++index) {
      const Span<const std::byte> bytes = desk.output_bytes(index);
      run.outputs.push_back(
          {{bytes.begin(), bytes.end()}, tolerance_for(plan.output(index), bytes, drift, share)});
    }
  }
  return test;
}

void warn_if_it_fails(engine::Session& session, const SelfTest& test) {
  for (const SelfTest::Run& run : test.runs) {
    run_recorded(session, run);
    for (std::size_t index = 0; index < run.outputs.size(); ++index) {
      const auto& [bytes, tolerance] = run.outputs[index];
      const detail::StoredOutput stored{{reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                                        tolerance ? detail::is_near : nullptr,
                                        tolerance.value_or(0)};
      const Status status =
          detail::check_output(session.output_info(index), session.output_bytes(index), stored);
      if (!status) {
        print_message("warning",
                      fmt::format("a sound board may fail, as this machine's {} kernels do: {}\n"
                                  "try: another --input, or a larger --tolerance",
                                  session.instruction_set(), status.error().message()));
        return;
      }
    }
  }
}

void note_empty_outputs(const Plan& plan, const SelfTest& test) {
  for (std::size_t index = 0; index < plan.output_count(); ++index) {
    const auto is_empty = [index](const SelfTest::Run& run) {
      return run.outputs.empty() || run.outputs[index].bytes.empty();
    };
    if (plan.counted_axis(index) >= 0 &&
        std::all_of(test.runs.begin(), test.runs.end(), is_empty)) {
      print_message("note", fmt::format("the self-test's input leaves output {} empty, so only its "
                                        "length is tested\ntry: --input with a real sample",
                                        compiler::quote(plan.output(index).name)));
    }
  }
}

}  // namespace

SelfTest record_self_test(std::vector<engine::Session>& sessions,
                          const std::vector<std::string>& inputs, std::optional<double> share) {
  // The plainest kernels, so that any host records the same floats.
  const Span<const std::byte> plan = sessions.front().plan_bytes();
  engine::Session desk({plan.begin(), plan.end()}, engine::instruction_sets().front());
  engine::Feeds feeds = read_inputs(desk.plan(), inputs);
  add_seeded_inputs(desk.plan(), feeds);
  Drift drift = Drift::none;
  for (const engine::Session& session : sessions) {
    drift = std::max(drift, drift_of(session));
  }
  try {
    SelfTest test = record(desk, feeds, drift, share);
    for (engine::Session& session : sessions) {
      warn_if_it_fails(session, test);
    }
    note_empty_outputs(desk.plan(), test);
    return test;
  } catch (const engine::Failure& failure) {
    compiler::refuse("the self-test's input cannot be run: {}\n  try: --input with a real sample",
                     failure.what());
  }
}

}  // namespace ingot::cli
