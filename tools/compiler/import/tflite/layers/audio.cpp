#include "compiler/import/tflite/layers/audio.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/fourier.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/tflite/layers/custom_options.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// [bins, bands]. The triangles are evenly spaced in mels, and each bin is shared between the two
/// whose peaks lie on either side of it.
Value mel_triangles(const Layer& layer, const CustomOptions& options, std::int64_t bins) {
  const std::int64_t bands = options.count("filterbank_channel_count");
  const auto rate = static_cast<double>(bounded(layer.call().known_integer(1), 1, "its rate"));
  const double low = std::trunc(options.number("lower_frequency_limit"));
  const double high = std::trunc(options.number("upper_frequency_limit"));
  if (!(low >= 0 && low < high && high <= rate / 2)) {
    refuse("its bands, from {} to {} Hz, must rise and lie between 0 and {} Hz", low, high,
           rate / 2);
  }
  const auto mels_up = [&](double hertz) { return std::log((700 + hertz) / (700 + low)); };
  const double spacing = mels_up(high) / static_cast<double>(bands + 1);
  const double bin_width = rate / 2 / static_cast<double>(bins - 1);
  const auto last = std::min(static_cast<std::int64_t>(high / bin_width), bins - 1);
  std::vector<float> weights(layer.call().reserve_table({bins, bands}));
  for (auto bin = static_cast<std::int64_t>(low / bin_width + 1.5); bin <= last; ++bin) {
    const double place = mels_up(static_cast<double>(bin) * bin_width) / spacing;
    for (std::int64_t band = 0; band < bands; ++band) {
      const double distance = std::abs(place - static_cast<double>(band + 1));
      weights[bin * bands + band] = static_cast<float>(std::max(1 - distance, 0.0));
    }
  }
  return layer.builder().constant({bins, bands}, weights);
}

/// [bands, count], of the second type.
Value cosine_transform(const Layer& layer, std::int64_t bands, std::int64_t count) {
  if (count > bands) {
    refuse("it asks for {} coefficients of only {} bands", count, bands);
  }
  const double gain = std::sqrt(2 / static_cast<double>(bands));
  std::vector<float> weights(layer.call().reserve_table({bands, count}));
  for (std::int64_t band = 0; band < bands; ++band) {
    for (std::int64_t order = 0; order < count; ++order) {
      weights[band * count + order] =
          static_cast<float>(gain * phasor(order * (2 * band + 1), 4 * bands).real);
    }
  }
  return layer.builder().constant({bands, count}, weights);
}

}  // namespace

Results audio_spectrogram(const Layer& layer) {
  const CustomOptions options(layer);
  const std::int64_t size = bounded(options.count("window_size"), 2, "the size of its window");
  std::int64_t points = 1;
  while (points < size) {
    points *= 2;
  }
  // The zeros that fill each window up to a power of two need as many samples behind the last.
  const Value signal = pad_axis(swap_last_axes(layer.input(0, 2, 2)), 1, 0, points - size);
  const Value window = layer.onnx("HannWindow", {layer.integers({size})}).value;
  const Value spectra =
      layer
          .onnx("STFT", {unsqueeze(signal, 2), layer.integers({options.count("stride")}),
                         pad_axis(window, 0, 0, points - size)})
          .value;
  const Value powers = square(element(spectra, -1, 0)) + square(element(spectra, -1, 1));
  return options.number("magnitude_squared", 0) != 0 ? powers : square_root(powers);
}

Results mfcc(const Layer& layer) {
  constexpr float least_energy = 1e-12F;
  const CustomOptions options(layer);
  const Value powers = layer.input(0, 3, 3);
  const Value triangles =
      mel_triangles(layer, options, bounded(powers.size(2), 2, "the number of bins"));
  const Value energies = clamp(matmul(square_root(powers), triangles), least_energy, infinity);
  return matmul(unary(UnaryFunction::Log, energies),
                cosine_transform(layer, triangles.size(1), options.count("dct_coefficient_count")));
}

}  // namespace ingot::compiler::importer::tflite
