#include <doctest/doctest.h>

#include <complex>
#include <vector>

#include "ingot/detail/format/fft.hpp"
#include "steps/rig.hpp"

namespace ingot::testing {
namespace {

std::complex<double> root_of_unity(std::uint32_t steps, std::uint32_t size) {
  return std::polar(1.0, -6.283185307179586 * (steps % size) / size);
}

std::vector<float> twiddles_for(const detail::FftShape& shape) {
  std::vector<float> twiddles;
  for (std::uint32_t points = shape.points(); points > 1; points /= detail::next_radix(points)) {
    const std::uint32_t length = points / detail::next_radix(points);
    for (std::uint32_t at = 0; at < 2 * (points - length); ++at) {
      const auto root = root_of_unity((at / (2 * length) + 1) * (at % length), points);
      twiddles.push_back(static_cast<float>(at / length % 2 == 0 ? root.real() : root.imag()));
    }
  }
  for (std::uint32_t bin = 1; twiddles.size() < shape.twiddles(); ++bin) {
    const std::complex<float> half(root_of_unity(bin, shape.size) / 2.0);
    twiddles.insert(twiddles.end(), {half.real(), half.imag()});
  }
  return twiddles;
}

TEST_CASE("FFT") {
  constexpr std::uint32_t hop = 3;
  Dice dice;
  for (const std::uint32_t size : {1, 2, 3, 4, 6, 15, 20, 64, 120, 200}) {
    for (std::uint32_t variant = 0; variant < 8; ++variant) {
      INFO(size, " points, variant ", variant);
      const bool is_real = variant % 2 == 0;
      const bool is_inverse = variant / 2 == 1;
      const bool is_power = variant / 2 == 2;
      const std::uint32_t parts = is_real ? 1 : 2;
      const detail::FftShape shape{size, variant / 2 == 3 ? size : size / 2 + 1, is_real};
      const Grid<float> signal = dice.grid(2, 1, (size + hop) * parts);
      const Grid<float> window = dice.grid(1, 1, size, is_inverse ? 1 : 0, 1);
      const auto expected = [&](std::uint32_t y, std::uint32_t frame, std::uint32_t at) {
        std::complex<double> sum;
        for (std::uint32_t tap = 0; tap < size; ++tap) {
          const float* sample = &signal.values[y * signal.channels + (frame * hop + tap) * parts];
          const auto root = root_of_unity(tap * (is_power ? at : at / 2), size);
          sum += std::complex<double>(sample[0], is_real ? 0 : sample[1]) *
                 double{window.values[tap]} * (is_inverse ? std::conj(root) : root);
        }
        return is_power ? std::norm(sum) : (at % 2 == 0 ? sum.real() : sum.imag());
      };
      Rig rig;
      rig.input(signal);
      if (!is_inverse) {
        rig.input(window);
      }
      rig.expect(Grid<float>{2, 2, shape.bins * (is_power ? 1 : 2)}.fill(expected), variant % 3);
      rig.scratch_bytes = static_cast<std::uint32_t>(shape.scratch_bytes());
      const std::vector<float> twiddles = twiddles_for(shape);
      rig.check([&](Writer& writer) {
        return schema::CreateFftDirect(writer, size, shape.bins, hop, is_real, is_inverse, is_power,
                                       &twiddles);
      });
    }
  }
}

TEST_CASE("bands of every length, up to the last channel") {
  constexpr std::uint32_t channels = 35;
  Dice dice;
  const Grid<float> input = dice.grid(4, 2, channels);
  std::vector<schema::Band> bands;
  std::vector<std::uint32_t> starts{0};
  for (std::uint32_t count = 0; count <= channels; ++count) {
    bands.emplace_back(count % 2 == 0 ? channels - count : 0, count);
    starts.push_back(starts.back() + 1 + count);
  }
  const Grid<float> weights = dice.grid(1, 1, starts.back());
  const auto expected = [&](std::uint32_t y, std::uint32_t x, std::uint32_t band) {
    double sum = weights.values[starts[band]];
    for (std::uint32_t tap = 0; tap < band; ++tap) {
      sum += double{weights.values[starts[band] + 1 + tap]} *
             input.at(y, x, bands[band].first() + tap);
    }
    return sum;
  };
  Rig rig;
  rig.input(input, 1);
  rig.input(weights);
  rig.expect(Grid<float>{4, 2, channels + 1}.fill(expected), 2);
  const schema::Activation none;
  rig.check([&](Writer& writer) { return schema::CreateBandedDirect(writer, &bands, &none); });
}

}  // namespace
}  // namespace ingot::testing
