#pragma once

// int16 convolutions that read every packing and need no scratch. Their inner loops have fixed
// lengths, so that compilers use vectors even at -O2.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/int16_family.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/int16_filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Reads the inputs under one window, in the order of a filter's weights.
class PatchReader {
 public:
  PatchReader(const Int16Convolution& job, std::uint32_t y, std::uint32_t x, Range channels)
      : job_(job), y_(y), x_(x), channels_(channels), channel_(channels.begin) {}

  void read(std::uint32_t count, std::int16_t* to) {
    while (count != 0) {
      const std::uint32_t part = std::min(count, channels_.end - channel_);
      job_.read(position(job_.window.y(), y_, tap_y_), position(job_.window.x(), x_, tap_x_),
                {channel_, channel_ + part}, to);
      to += part;
      count -= part;
      channel_ += part;
      if (channel_ == channels_.end) {
        channel_ = channels_.begin;
        tap_x_ = tap_x_ + 1 == job_.window.x().size() ? 0 : tap_x_ + 1;
        tap_y_ += tap_x_ == 0 ? 1 : 0;
      }
    }
  }

 private:
  const Int16Convolution& job_;
  std::uint32_t y_;
  std::uint32_t x_;
  Range channels_;
  std::uint32_t channel_;
  std::uint32_t tap_y_ = 0;
  std::uint32_t tap_x_ = 0;
};

/// Adds to each sum the products of `length` inputs and its own weights, which are `step` apart. It
/// does so while that many are left, and returns how many are done.
template <std::size_t length>
INGOT_INLINE std::size_t add_bursts(Span<const std::int16_t> inputs, std::size_t done,
                                    const std::int8_t* weights, std::size_t step, Span<Sum> sums) {
  for (; done + length <= inputs.size(); done += length) {
    for (std::size_t column = 0; column < sums.size(); ++column) {
      const std::int8_t* own = weights + column * step + done;
      // So few products cannot overflow.
      std::int32_t sum = 0;
      for (std::size_t index = 0; index < length; ++index) {
        sum += inputs[done + index] * static_cast<std::int16_t>(own[index]);
      }
      sums[column] += static_cast<Sum>(sum);
    }
  }
  return done;
}

INGOT_INLINE void add_products(Span<const std::int16_t> inputs, const std::int8_t* weights,
                               std::size_t step, Span<Sum> sums) {
  std::size_t done = 0;
#if defined(__SSE2__) || defined(__ARM_NEON)
  constexpr std::size_t burst = catalogue::PortableInt16::burst;
  done = add_bursts<4 * burst>(inputs, done, weights, step, sums);
  done = add_bursts<2 * burst>(inputs, done, weights, step, sums);
#endif
  done = add_bursts<catalogue::PortableInt16::burst>(inputs, done, weights, step, sums);
  add_bursts<1>(inputs, done, weights, step, sums);
}

/// Adds the products of one window, whose segments have that length, to the sums of a panel.
inline void add_patch(PatchReader patch, const schema::Packing& packing, std::uint32_t length,
                      const std::int8_t* weights, Span<Sum> sums) {
  constexpr std::uint32_t run = catalogue::PortableInt16::run;
  const std::uint32_t group = packing.depth_group();
  const std::uint32_t depth = packing.segment_depth();
  // Whole depth groups, unless one is longer than a run.
  const std::uint32_t most = group < run ? run - run % group : run;
  std::int16_t inputs[run];
  for (std::uint32_t segment = 0; segment < packing.segments(); ++segment) {
    std::uint32_t in_group = 0;
    for (std::uint32_t done = 0; done < depth; done += most) {
      const std::uint32_t count = std::min(most, depth - done);
      const std::uint32_t real = std::min(count, length - std::min(length, done));
      patch.read(real, inputs);
      std::fill(inputs + real, inputs + count, std::int16_t{0});
      for (std::uint32_t index = 0; index < count;) {
        const std::uint32_t part = std::min(group - in_group, count - index);
        add_products({inputs + index, part}, weights + in_group, group, sums);
        index += part;
        in_group += part;
        if (in_group == group) {
          in_group = 0;
          weights += std::size_t{packing.tile()} * group;
        }
      }
    }
  }
}

/// Calls `add_window(sums, weights, y, x, group, filters)` for each panel and pixel.
template <class AddWindow>
void for_each_panel_and_pixel(const Int16Convolution& job, Range rows, AddWindow add_window) {
  const std::uint32_t group_filters = job.group_filters();
  std::size_t index = 0;
  Sum sums[max_tile];
  for (std::uint32_t group = 0; group < job.groups; ++group) {
    const std::uint32_t end = (group + 1) * group_filters;
    for (std::uint32_t first = end - group_filters; first < end; first += job.packing.tile()) {
      const Int8Panel panel = job.panel(index++);
      const Range filters{first, std::min(first + job.packing.tile(), end)};
      for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
        for (std::uint32_t x = 0; x < job.output.width; ++x) {
          std::copy_n(panel.bias, filters.size(), sums);
          add_window(sums, panel.weights, y, x, group, filters);
          job.write(y, x, filters, sums, panel.multipliers);
        }
      }
    }
  }
}

inline void convolve_portably(const Int16Convolution& job, Range rows) {
  const std::uint32_t channels = job.group_channels();
  const std::uint32_t length = tap_count(job.window) * channels / job.packing.segments();
  for_each_panel_and_pixel(job, rows,
                           [&](Sum* sums, const std::int8_t* weights, std::uint32_t y,
                               std::uint32_t x, std::uint32_t group, Range filters) {
                             add_patch({job, y, x, {group * channels, (group + 1) * channels}},
                                       job.packing, length, weights, {sums, filters.size()});
                           });
}

/// Adds each input times its own weight, which are `step` apart, to its sum.
INGOT_INLINE void add_tap(const std::int16_t* inputs, const std::int8_t* weights, std::size_t step,
                          Span<Sum> sums) {
  constexpr std::size_t burst = catalogue::PortableInt16::burst;
  std::size_t column = 0;
  // Through a copy of a fixed size, compilers see that nothing overlaps.
  for (; step == 1 && column + burst <= sums.size(); column += burst) {
    std::int32_t products[burst];
    for (std::size_t lane = 0; lane < burst; ++lane) {
      products[lane] = inputs[column + lane] * static_cast<std::int16_t>(weights[column + lane]);
    }
    for (std::size_t lane = 0; lane < burst; ++lane) {
      sums[column + lane] += static_cast<Sum>(products[lane]);
    }
  }
  for (; column < sums.size(); ++column) {
    sums[column] += times(inputs[column], weights[column * step]);
  }
}

inline void depthwise_portably(const Int16Convolution& job, Range rows) {
  const Axis& down = job.window.y();
  const Axis& across = job.window.x();
  const std::size_t tile = job.packing.tile();
  const std::size_t group = job.packing.depth_group();
  const std::uint32_t length = tap_count(job.window) / job.packing.segments();
  const auto add_window = [&](Sum* sums, const std::int8_t* segment, std::uint32_t y,
                              std::uint32_t x, std::uint32_t /*group*/, Range filters) {
    std::int16_t inputs[max_tile];
    const std::int8_t* weights = segment;
    std::uint32_t in_segment = 0;
    std::uint32_t in_group = 0;
    for (std::uint32_t tap_x = 0; tap_x < across.size(); ++tap_x) {
      for (std::uint32_t tap_y = 0; tap_y < down.size(); ++tap_y) {
        job.read(position(down, y, tap_y), position(across, x, tap_x), filters, inputs);
        add_tap(inputs, weights + in_group, group, {sums, filters.size()});
        if (++in_segment == length) {
          weights = segment += tile * job.packing.segment_depth();
          in_segment = in_group = 0;
        } else if (++in_group == group) {
          weights += tile * group;
          in_group = 0;
        }
      }
    }
  };
  for_each_panel_and_pixel(job, rows, add_window);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
