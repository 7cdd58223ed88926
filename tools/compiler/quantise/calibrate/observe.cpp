#include <algorithm>

#include "compiler/quantise/calibrate/samples.hpp"
#include "compiler/quantise/calibrate/stages.hpp"

namespace ingot::compiler {

void Observation::add(const Observation& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  count += other.count;
  sum += other.sum;
  sum_of_squares += other.sum_of_squares;
}

void Observation::multiply(double gain) {
  *this = {low * gain, high * gain, count, sum * gain, sum_of_squares * gain * gain};
}

void observe(const Array& values, std::vector<Observation>& channels) {
  channels.resize(values.shape.empty() ? 1 : values.shape.back());
  const std::vector<float> floats = floats_of(values);
  for (std::size_t pixel = 0; pixel < floats.size(); pixel += channels.size()) {
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
      if (const double value = floats[pixel + channel]; std::isfinite(value)) {
        channels[channel].add({value, value, 1, value, value * value});
      }
    }
  }
}

Observation pooled(const std::vector<Observation>& channels) {
  Observation all;
  for (const Observation& channel : channels) {
    all.add(channel);
  }
  return all;
}

Quantisation quantisation_of(const Observation& range) {
  const auto scale = static_cast<float>((range.high - range.low) / 255);
  if (!(scale > 0x1p-60F)) {
    return {0x1p-8F, 0};
  }
  return {scale, std::clamp(static_cast<std::int32_t>(std::lround(-range.low / scale)), 0, 255) +
                     INT8_MIN};
}

}  // namespace ingot::compiler
