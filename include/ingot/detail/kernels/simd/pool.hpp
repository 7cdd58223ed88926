#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/window.hpp"
#include "ingot/detail/kernels/simd/halves.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Pools one output row. The window's rows are taken two at a time, into the output.
template <class T, bool is_maximum>
class PoolRow {
 public:
  PoolRow(const Image& input, const Image& output, const schema::Window& window,
          bool counts_padding)
      : input_(input), output_(output), window_(window), counts_padding_(counts_padding) {}

  void run(std::uint32_t y) const {
    const Range taps = taps_inside(window_.y(), y, input_.height);
    const auto row = [&](std::uint32_t tap) {
      return tap < taps.end ? input_.row<T>(position(window_.y(), y, tap)) : nullptr;
    };
    auto* output = output_.row<T>(y);
    const bool fills_vectors = !is_flat() || input_.channels % lanes_of<T> == 0;
    if (is_maximum && !taps.empty() && fills_vectors && (fits(2) || fits(3))) {
      fits(2) ? small_maximum<2>(y, taps, output) : small_maximum<3>(y, taps, output);
      return;
    }
    std::uint32_t tap = taps.begin;
    do {
      const bool is_last = tap + 2 >= taps.end;
      add_rows(row(tap), row(tap + 1), output, tap == taps.begin, is_last ? taps.size() : 0);
      tap += 2;
    } while (tap < taps.end);
  }

 private:
  using Vector = VectorOf<T>;

  static Vector merge(Vector a, Vector b) { return is_maximum ? maximum(a, b) : a + b; }

  /// Whether neighbouring pixels can be taken as the channels of one.
  bool is_flat() const {
    return window_.x().stride() == 1 && input_.pixel_stride == input_.channels &&
           output_.pixel_stride == output_.channels;
  }

  /// Whether the window is so wide and no taller, and always reaches a column of the image.
  bool fits(std::uint32_t size) const {
    const Axis& axis = window_.x();
    return axis.size() == size && window_.y().size() <= size && axis.dilation() == 1 &&
           axis.pad() < size && !taps_inside(axis, output_.width - 1, input_.width).empty();
  }

  /// A tap in the padding repeats its neighbour, which changes no maximum.
  template <std::uint32_t size>
  void small_maximum(std::uint32_t y, Range taps_y, T* output) const {
    const T* rows[size];
    for (std::uint32_t tap = 0; tap < size; ++tap) {
      const std::uint32_t inside = std::min(taps_y.begin + tap, taps_y.end - 1);
      rows[tap] = input_.row<T>(position(window_.y(), y, inside));
    }
    if constexpr (lanes > 1) {
      const Range inside = interior(window_.x(), input_.width, output_.width);
      if (!inside.empty() && output_.channels >= lanes_of<T>) {
        clamped_maximum(rows, {0, inside.begin}, output);
        inner_maximum(rows, inside, output);
        clamped_maximum(rows, {inside.end, output_.width}, output);
        return;
      }
    }
    clamped_maximum(rows, {0, output_.width}, output);
  }

  /// For windows that lie in the image. The last vectors step back to end with the channels.
  template <std::size_t size>
  void inner_maximum(const T* const (&rows)[size], Range pixels, T* output) const {
    constexpr std::size_t width = lanes_of<T>;
    const std::size_t channels = output_.channels;
    for (std::size_t done = 0; done < channels;) {
      if (channels - done > 3 * width && channels >= 4 * width) {
        done = slide<4>(rows, pixels, std::min(done, channels - 4 * width), output);
      } else if (channels - done > width && channels >= 2 * width) {
        done = slide<2>(rows, pixels, std::min(done, channels - 2 * width), output);
      } else {
        done = slide<1>(rows, pixels, std::min(done, channels - width), output);
      }
    }
  }

  /// Takes several vectors at once, so that none waits for its last comparison. Returns the channel
  /// after them.
  template <std::size_t vectors, std::size_t size>
  std::size_t slide(const T* const (&rows)[size], Range pixels, std::size_t channel,
                    T* output) const {
    const std::size_t tap_step = input_.pixel_stride;
    const std::size_t input_step = window_.x().stride() * tap_step;
    const std::size_t output_step = output_.pixel_stride;
    std::size_t from = position(window_.x(), pixels.begin) * tap_step + channel;
    std::size_t to = pixels.begin * output_step + channel;
    const T* starts[size];
    std::copy_n(rows, size, starts);
    for (std::uint32_t count = pixels.size(); count != 0;
         --count, from += input_step, to += output_step) {
      Vector results[vectors];
      INGOT_UNROLL
      for (std::size_t tap = 0; tap < size * size; ++tap) {
        const T* pixel = starts[tap % size] + from + tap / size * tap_step;
        INGOT_UNROLL
        for (std::size_t vector = 0; vector < vectors; ++vector) {
          const Vector value = load(pixel + vector * lanes_of<T>);
          results[vector] = tap == 0 ? value : maximum(results[vector], value);
        }
      }
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        store(output + to + vector * lanes_of<T>, results[vector]);
      }
    }
    return channel + vectors * lanes_of<T>;
  }

  template <std::size_t size>
  void clamped_maximum(const T* const (&rows)[size], Range pixels, T* output) const {
    const std::ptrdiff_t stride = window_.x().stride();
    const std::ptrdiff_t last = input_.width - 1;
    const std::size_t input_step = input_.pixel_stride;
    const std::size_t output_step = output_.pixel_stride;
    const std::size_t channels = output_.channels;
    std::ptrdiff_t first = static_cast<std::int32_t>(position(window_.x(), pixels.begin));
    output += pixels.begin * output_step;
    for (std::uint32_t count = pixels.size(); count != 0; --count) {
      std::size_t columns[size];
      INGOT_UNROLL
      for (std::ptrdiff_t tap = 0; tap < static_cast<std::ptrdiff_t>(size); ++tap) {
        columns[tap] = std::clamp<std::ptrdiff_t>(first + tap, 0, last) * input_step;
      }
      for_each_vector<lanes_of<T>>(channels, [&](std::size_t channel, auto used) INGOT_LAMBDA {
        Vector result = load(rows[0] + columns[0] + channel, used);
        INGOT_UNROLL
        for (std::size_t tap = 1; tap < size * size; ++tap) {
          result = maximum(result, load(rows[tap % size] + columns[tap / size] + channel, used));
        }
        store(output + channel, result, used);
      });
      first += count == 1 ? 0 : stride;
      output += output_step;
    }
  }

  /// Either row may be null. `total_rows` is 0 unless these are the window's last.
  void add_rows(const T* upper, const T* lower, T* output, bool is_first,
                std::uint32_t total_rows) const {
    const Axis& axis = window_.x();
    const Vector nothing(is_maximum ? -plus_infinity() : 0.0F);
    const std::size_t tap_step = std::size_t{axis.dilation()} * input_.pixel_stride;
    const Range joined = is_flat() ? interior(axis, input_.width, output_.width) : Range{};
    for (std::uint32_t x = 0, pixels = 0; x < output_.width; x += pixels) {
      pixels = x == joined.begin && !joined.empty() ? joined.size() : 1;
      const Range taps = upper == nullptr ? Range{} : taps_inside(axis, x, input_.width);
      const std::size_t first = std::size_t{position(axis, x, taps.begin)} * input_.pixel_stride;
      const float count =
          counts_padding_ ? static_cast<float>(window_.y().size()) * static_cast<float>(axis.size())
                          : static_cast<float>(total_rows) * static_cast<float>(taps.size());
      const Vector scale(is_maximum || total_rows == 0 ? 1 : 1 / std::max(count, 1.0F));
      T* to = output + std::size_t{x} * output_.pixel_stride;
      for_each_vector<lanes_of<T>>(
          std::size_t{pixels} * output_.channels, [&](std::size_t channel, auto used) INGOT_LAMBDA {
            Vector result = is_first ? nothing : load(to + channel, used);
            for (std::size_t tap = 0, at = first + channel; tap < taps.size();
                 ++tap, at += tap_step) {
              const Vector value = load(upper + at, used);
              result =
                  merge(result, lower == nullptr ? value : merge(value, load(lower + at, used)));
            }
            store(to + channel, is_maximum ? result : result * scale, used);
          });
    }
  }

  Image input_;
  Image output_;
  schema::Window window_;
  bool counts_padding_;
};

template <class T, Variants variants = every_variant>
INGOT_INLINE void pool(const Image& input, const Image& output, const schema::Window& window,
                       schema::Pooling pooling, Range rows) {
  for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
    if (is_one_of<variants, schema::Pooling::Maximum>(pooling)) {
      PoolRow<T, true>(input, output, window, false).run(y);
    } else {
      PoolRow<T, false>(input, output, window, pooling == schema::Pooling::PaddedAverage).run(y);
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
