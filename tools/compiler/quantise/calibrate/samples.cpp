#include "compiler/quantise/calibrate/samples.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/evaluate.hpp"
#include "compiler/graph/state.hpp"
#include "compiler/quantise/calibrate/cost.hpp"
#include "compiler/quantise/calibrate/in_order.hpp"
#include "compiler/quantise/calibrate/observation.hpp"
#include "compiler/quantise/patterns.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// A quarter, but no more than can be kept in memory and run many times over.
std::size_t count_held_out(const Graph& graph, std::size_t samples) {
  constexpr std::int64_t always_affordable = 8;
  constexpr std::int64_t most = 1024;
  constexpr std::int64_t most_work = 4'000'000'000;
  constexpr std::int64_t most_bytes = 8 << 20;
  constexpr std::size_t fewest_to_split = 8;
  std::int64_t bytes = 1;
  for (const Port& input : graph.inputs) {
    const Tensor& tensor = graph[input.tensor];
    bytes += input.source == Source::State ? -tensor.bytes() : tensor.bytes();
  }
  for (const Port& output : graph.outputs) {
    bytes += graph[output.tensor].bytes();
  }
  const std::int64_t affordable = std::clamp(
      std::min(most_work / work_of(graph), most_bytes / std::max<std::int64_t>(bytes, 1)),
      always_affordable, most);
  return samples < fewest_to_split ? 0 : std::min<std::size_t>(samples / 4, affordable);
}

template <class Integer>
Array rounded_array(const Array& reals, Quantisation to) {
  std::vector<Integer> integers;
  for (const float real : view_as<float>(reals.bytes)) {
    integers.push_back(static_cast<Integer>(quantised_value(real, to)));
  }
  return Array::of(reals.shape, integers);
}

Array dequantised_array(const Array& integers, Quantisation from) {
  std::vector<float> reals = floats_of(integers);
  for (float& real : reals) {
    real = (real - static_cast<float>(from.zero_point)) * from.scale;
  }
  return Array::of(integers.shape, reals);
}

/// Runs a graph on one sample after another.
class Sequence {
 public:
  using Arrays = std::vector<Array>;

  Sequence(Graph graph, const std::vector<TensorId>& watched)
      : input_ports_(graph.inputs),
        output_ports_(graph.outputs),
        is_parallel_(!has_state(graph) && work_of(graph) > least_parallel_work),
        evaluator_(watching(graph, watched)) {
    for (const Port& port : input_ports_) {
      first_inputs_.push_back(initial_values(graph, port));
    }
  }

  void run(std::size_t count, const std::function<Arrays(std::size_t)>& load,
           const SampleSource::Take& take) const {
    if (is_parallel_) {
      run_in_order(
          count,
          [&](std::size_t index) {
            return [this, sample = load(index)] {
              Arrays inputs = first_inputs_;
              return run_once(sample, inputs);
            };
          },
          [&](std::size_t /*index*/, Arrays outputs) { take(std::move(outputs)); });
      return;
    }
    Arrays inputs = first_inputs_;
    for (std::size_t index = 0; index < count; ++index) {
      take(run_once(load(index), inputs));
    }
  }

 private:
  static constexpr std::int64_t least_parallel_work = 10'000'000;

  static const Graph& watching(Graph& graph, const std::vector<TensorId>& watched) {
    for (Port& port : graph.inputs) {
      port.source = Source::Arena;
      port.camera.reset();
      port.initial.reset();
    }
    for (Port& port : graph.outputs) {
      port.is_own_state = false;
    }
    for (const TensorId id : watched) {
      graph.outputs.push_back({"", id});
    }
    return graph;
  }

  /// `inputs` holds the state, before and after.
  Arrays run_once(const Arrays& sample, Arrays& inputs) const {
    for (std::size_t index = 0, next = 0; index < inputs.size(); ++index) {
      if (const Port& port = input_ports_[index]; port.source != Source::State) {
        const Array& given = sample[next++];
        inputs[index] =
            given.type == inputs[index].type ? given : quantised_array(given, port.quantisation);
      }
    }
    Arrays outputs = evaluator_.run(inputs);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (input_ports_[index].source == Source::State) {
        inputs[index] = outputs[input_ports_[index].fed_by];
      }
    }
    for (std::size_t index = 0; index < output_ports_.size(); ++index) {
      if (const Quantisation meaning = output_ports_[index].quantisation; meaning.scale != 0) {
        outputs[index] = dequantised_array(outputs[index], meaning);
      }
    }
    return outputs;
  }

  std::vector<Port> input_ports_;
  std::vector<Port> output_ports_;
  bool is_parallel_;
  Evaluator evaluator_;
  Arrays first_inputs_;
};

}  // namespace

Array quantised_array(const Array& reals, Quantisation to) {
  return to.type == Type::Int8 ? rounded_array<std::int8_t>(reals, to)
                               : rounded_array<std::int16_t>(reals, to);
}

bool has_state(const Graph& graph) {
  return std::any_of(graph.inputs.begin(), graph.inputs.end(),
                     [](const Port& input) { return input.source == Source::State; });
}

SampleSource::SampleSource(const Graph& graph, const Calibration& calibration) {
  for (const Port& port : graph.inputs) {
    if (port.source != Source::State) {
      const Tensor& tensor = graph[port.tensor];
      inputs_.push_back({port.name, tensor.type,
                         port.camera ? frame_shape(port.camera->format) : tensor.shape,
                         port.camera});
      tensor_shapes_.push_back(tensor.shape);
    }
  }
  samples_ = calibration.open(inputs_);
  const std::size_t count = samples_.count;
  if (count == 0) {
    refuse("--int8: there are no samples to calibrate on");
  }
  // With state, samples follow one another in time, so the end is held out in one piece.
  const std::size_t held = count_held_out(graph, count);
  for (std::size_t index = 0; index < held; ++index) {
    held_out_.push_back(has_state(graph) ? count - held + index : (index + 1) * count / held - 1);
  }
  peaks_.resize(inputs_.size());
  for (std::size_t sample = 0; sample < count; ++sample) {
    std::vector<Array> arrays;
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      auto [origin, array] = load(sample, input);
      Peaks& peaks = peaks_[input];
      peaks.each.push_back(largest_magnitude(floats_of(array)));
      if (!std::isfinite(peaks.each.back())) {
        refuse("--int8: {}: it holds a NaN or an infinity", origin);
      }
      if (peaks.each.back() > peaks.highest) {
        peaks.highest = peaks.each.back();
        peaks.origin_of_highest = origin;
      }
      arrays.push_back(std::move(array));
    }
    if (held == 0 || std::binary_search(held_out_.begin(), held_out_.end(), sample)) {
      trials_.push_back(std::move(arrays));
    }
  }
}

Calibration::Sample SampleSource::load(std::size_t sample, std::size_t input) const {
  const Calibration::Input& port = inputs_[input];
  auto [origin, array] = samples_.load(sample, input);
  if (array.type == Type::Float64 && port.type == Type::Float32) {
    array = Array::of(array.shape, floats_of(array));
  }
  const bool lacks_batch = !port.shape.empty() && port.shape[0] == 1 &&
                           array.shape == Shape(port.shape.begin() + 1, port.shape.end());
  if (array.type != port.type || (array.shape != port.shape && !lacks_batch)) {
    refuse("--int8: {}: input {} is {} {}, but got {} {}", origin, quote(port.name),
           name_of(port.type), to_string(port.shape), name_of(array.type), to_string(array.shape));
  }
  if (port.camera) {
    array = fit_frame(*port.camera, array.bytes, tensor_shapes_[input]);
  }
  return {std::move(origin), std::move(array)};
}

std::vector<Array> SampleSource::load(std::size_t sample) const {
  std::vector<Array> arrays;
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    arrays.push_back(load(sample, input).values);
  }
  return arrays;
}

void SampleSource::run_calibration(Graph graph, const std::vector<TensorId>& watched,
                                   const Take& take) const {
  std::size_t next = 0;
  const auto load_next = [&](std::size_t /*index*/) {
    while (std::binary_search(held_out_.begin(), held_out_.end(), next)) {
      ++next;
    }
    return load(next++);
  };
  Sequence(std::move(graph), watched).run(calibration_count(), load_next, take);
}

void SampleSource::run_trials(Graph graph, const std::vector<TensorId>& watched, std::size_t count,
                              const Take& take) const {
  Sequence(std::move(graph), watched)
      .run(
          count, [&](std::size_t index) { return trials_[index]; }, take);
}

}  // namespace ingot::compiler
