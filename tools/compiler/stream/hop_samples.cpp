// Calibration sees the window model. Samples that are hops, as the plan takes them, are joined into
// windows for it.

#include <algorithm>
#include <utility>

#include "compiler/refusal.hpp"
#include "compiler/stream/stream.hpp"

namespace ingot::compiler {
namespace {

using Inputs = std::vector<Calibration::Input>;

/// How one input's windows are made of hops. An input that does not stream has one of each.
struct Joining {
  Shape window;
  Shape hop;
  std::size_t axis = 0;

  std::size_t hops() const { return window == hop ? 1 : (window[axis] - 1) / hop[axis] + 1; }
};

Joining joining_of(const Calibration::Input& input, const std::vector<Stream>& streams) {
  Joining joining{input.shape, input.shape};
  for (const Stream& stream : streams) {
    if (stream.input == input.name) {
      joining.axis = stream.axis < 0 ? stream.axis + input.shape.size() : stream.axis;
      joining.hop[joining.axis] = stream.hop;
    }
  }
  return joining;
}

/// A batch of 1 may be left out.
bool has_shape(const Array& sample, const Shape& shape) {
  return sample.shape == shape ||
         (!shape.empty() && shape[0] == 1 && sample.shape == Shape(shape.begin() + 1, shape.end()));
}

/// The window that ends with hop `last`.
Calibration::Sample window_of(const Calibration::Samples& hops, std::size_t last, std::size_t input,
                              const Joining& joining) {
  Calibration::Sample window = hops.load(last, input);
  if (joining.hops() == 1) {
    return window;
  }
  const Type type = window.values.type;
  const auto runs = static_cast<std::size_t>(element_count(joining.window, 0, joining.axis));
  const std::size_t run_bytes = element_count(joining.window) * size_of(type) / runs;
  window.values = {type, joining.window, Bytes(runs * run_bytes)};
  for (std::size_t end = run_bytes, index = last; end != 0; --index) {
    const auto [origin, hop] = hops.load(index, input);
    if (hop.type != type || !has_shape(hop, joining.hop)) {
      refuse("--int8: {}: the other samples are hops of {} {}, but this is {} {}", origin,
             name_of(type), to_string(joining.hop), name_of(hop.type), to_string(hop.shape));
    }
    const std::size_t hop_bytes = hop.bytes.size() / runs;
    const std::size_t taken = std::min(hop_bytes, end);
    end -= taken;
    for (std::size_t run = 0; run < runs; ++run) {
      std::copy_n(&hop.bytes[(run + 1) * hop_bytes - taken], taken,
                  &window.values.bytes[run * run_bytes + end]);
    }
  }
  return window;
}

Calibration::Samples open_windows(const Calibration& calibration, const Inputs& inputs,
                                  const std::vector<Stream>& streams) {
  std::vector<Joining> joinings;
  Inputs hop_inputs = inputs;
  for (Calibration::Input& input : hop_inputs) {
    input.shape = joinings.emplace_back(joining_of(input, streams)).hop;
  }
  const auto longest =
      std::max_element(joinings.begin(), joinings.end(),
                       [](const Joining& a, const Joining& b) { return a.hops() < b.hops(); });
  const auto lead = static_cast<std::size_t>(longest - joinings.begin());
  const auto are_shaped = [&](const Calibration::Samples& samples, const Shape& shape) {
    return samples.count != 0 && has_shape(samples.load(0, lead).values, shape);
  };
  Calibration::Samples windows = calibration.open(inputs);
  if (are_shaped(windows, longest->window)) {
    return windows;
  }
  const Calibration::Samples hops = calibration.open(hop_inputs);
  if (!are_shaped(hops, longest->hop)) {
    return windows;
  }
  const std::size_t first = longest->hops() - 1;
  if (hops.count <= first) {
    refuse("--int8: a window of input {} takes {} hops, but the samples are only {}",
           quote(inputs[lead].name), longest->hops(), hops.count);
  }
  return {hops.count - first, [=](std::size_t sample, std::size_t input) {
            return window_of(hops, first + sample, input, joinings[input]);
          }};
}

}  // namespace

Calibration taking_hops(Calibration calibration, const std::vector<Stream>& streams) {
  if (!streams.empty()) {
    calibration.open = [given = calibration, streams](const Inputs& inputs) {
      return open_windows(given, inputs, streams);
    };
  }
  return calibration;
}

}  // namespace ingot::compiler
