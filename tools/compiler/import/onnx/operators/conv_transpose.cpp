// Along an axis, output j x stride + p belongs to phase p. Each phase is an ordinary convolution
// with the taps that reach it, and its results are interleaved with the others'. No phase is padded
// with zero weights, which would carry a NaN to outputs that never read it.

#include "compiler/import/onnx/operators/conv_transpose.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/convolution.hpp"

namespace ingot::compiler::importer {
namespace {

/// Neighbouring phases that read the same inputs, and so are filters of one convolution.
struct PhaseRun {
  std::int64_t phases = 0;
  /// How far behind j lies the first input that they read.
  std::int64_t lag = 0;
  /// Of size 0 where no tap reaches them.
  WindowAxis window{0};
  /// [phase, tap]: positions in the kernel.
  Shape taps;
};

struct PhasedAxis {
  std::vector<PhaseRun> runs;
  /// How many outputs each phase has.
  std::int64_t positions = 0;
  /// Which of the interleaved outputs are wanted.
  std::int64_t start = 0;
  std::int64_t count = 0;
};

std::vector<PhaseRun> phase_runs(const Call& call, const WindowAxis& given) {
  call.reserve_table({given.size});
  std::map<std::int64_t, Shape> taps_of_phase;
  for (std::int64_t tap = given.size; tap-- > 0;) {
    taps_of_phase[tap * given.dilation % given.stride].push_back(tap);
  }
  std::vector<PhaseRun> runs;
  std::int64_t next = 0;
  for (const auto& [phase, taps] : taps_of_phase) {
    if (phase != next) {
      runs.push_back({phase - next});
    }
    const std::int64_t lag = taps.front() * given.dilation / given.stride;
    if (runs.empty() || runs.back().window.size != length(taps) || runs.back().lag != lag) {
      const std::int64_t dilation = given.dilation / std::gcd(given.dilation, given.stride);
      runs.push_back({0, lag, {length(taps), 1, taps.size() == 1 ? 1 : dilation}});
    }
    ++runs.back().phases;
    runs.back().taps = joined(std::move(runs.back().taps), taps);
    next = phase + 1;
  }
  if (next != given.stride) {
    runs.push_back({given.stride - next});
  }
  return runs;
}

PhasedAxis split_phases(const Call& call, const WindowAxis& given, std::int64_t inputs) {
  PhasedAxis axis{phase_runs(call, given)};
  axis.count = bounded((inputs - 1) * given.stride + given.extent() - given.before - given.after, 1,
                       "an output size");
  // The range of j is widened until no window would need negative padding.
  std::int64_t first = floor_divide(given.before, given.stride);
  std::int64_t last = floor_divide(given.before + axis.count - 1, given.stride);
  for (const PhaseRun& run : axis.runs) {
    if (run.window.size != 0) {
      first = std::min(first, run.lag);
      last = std::max(last, inputs + run.lag - run.window.extent());
    }
  }
  for (PhaseRun& run : axis.runs) {
    run.window.before = run.lag - first;
    run.window.after = last - run.lag + run.window.extent() - inputs;
  }
  axis.positions = last - first + 1;
  axis.start = given.before - first * given.stride;
  return axis;
}

class PhasedConvolution {
 public:
  /// `filters` is [group, filter, channel, taps of each axis...].
  PhasedConvolution(const Call& call, Value x, Value filters, Value bias,
                    const std::vector<PhasedAxis>& axes)
      : call_(call), x_(x), filters_(filters), bias_(bias), axes_(axes) {}

  /// Channels last, with channels as [group, phases of each axis..., filter]. The first axes have
  /// only the phases of the runs that are chosen for them.
  Value phases(std::vector<const PhaseRun*> chosen = {}) const {
    if (chosen.size() == axes_.size()) {
      return convolved(chosen);
    }
    std::int64_t outer = filters_.size(0);
    for (const PhaseRun* run : chosen) {
      outer *= run->phases;
    }
    const std::vector<PhaseRun>& runs = axes_[chosen.size()].runs;
    chosen.emplace_back();
    Values parts;
    for (const PhaseRun& run : runs) {
      chosen.back() = &run;
      parts.push_back(phases(chosen));
    }
    if (outer == 1 || parts.size() == 1) {
      return concat(parts, -1);
    }
    const int last = x_.rank() - 1;
    for (Value& part : parts) {
      part = regroup(part, last, last + 1, {outer, part.size(last) / outer});
    }
    return merge_axes(concat(parts, -1), last, last + 2);
  }

 private:
  Value convolved(const std::vector<const PhaseRun*>& runs) const {
    call_.reserve_steps(1);
    const auto rank = static_cast<int>(runs.size());
    Shape channels{filters_.size(0)};
    Shape image{x_.size(0)};
    Windows windows;
    for (int axis = 0; axis < rank; ++axis) {
      channels.push_back(runs[axis]->phases);
      image.push_back(axes_[axis].positions);
      windows.push_back(runs[axis]->window);
    }
    channels.push_back(filters_.size(1));
    Value bias = bias_;
    if (bias) {
      bias = reshape(bias, joined(joined({channels.front()}, Shape(rank, 1)), {channels.back()}));
      bias = merge_axes(expand(bias, channels), 0, rank + 2);
    }
    if (std::any_of(windows.begin(), windows.end(),
                    [](const WindowAxis& window) { return window.size == 0; })) {
      return expand(bias ? bias : scalar_like(x_, 0), joined(image, {element_count(channels)}));
    }
    Value filters = filters_;
    for (int axis = 0; axis < rank; ++axis) {
      const PhaseRun& run = *runs[axis];
      const int place = 3 + 2 * axis;
      const Value taps = call_.builder().constant({run.phases, run.window.size}, run.taps);
      filters = move_axis(gather(filters, taps, place), place, 1 + axis);
    }
    return channels_last(
        convolve(call_, x_, merge_axes(filters, 0, rank + 2), bias, windows, channels.front()));
  }

  const Call& call_;
  Value x_;
  Value filters_;
  Value bias_;
  const std::vector<PhasedAxis>& axes_;
};

}  // namespace

Value convolve_transposed(const Call& call, Value x, Value weights, Value bias,
                          const Windows& windows, std::int64_t groups) {
  if (weights.count() == 0) {
    refuse("its weights {} are empty", to_string(weights.shape()));
  }
  const int rank = x.rank() - 2;
  std::vector<PhasedAxis> axes;
  Shape channels{groups};
  Shape shape{x.size(0)};
  Axes interleaved{0};
  for (int axis = 0; axis < rank; ++axis) {
    axes.push_back(split_phases(call, windows[axis], x.size(2 + axis)));
    channels.push_back(windows[axis].stride);
    shape.push_back(axes.back().positions * windows[axis].stride);
    interleaved.insert(interleaved.end(), {1 + axis, rank + 2 + axis});
  }
  channels.push_back(weights.size(1));
  shape.push_back(groups * weights.size(1));
  interleaved.insert(interleaved.end(), {rank + 1, 2 * rank + 2});
  Builder::check_size(x.type(), shape);

  const Value filters = move_axis(regroup(weights, 0, 1, {groups, weights.size(0) / groups}), 1, 2);
  Value y = PhasedConvolution(call, x, filters, bias, axes).phases();
  y = reshape(transpose(regroup(y, rank + 1, rank + 2, channels), interleaved), shape);
  for (int axis = 0; axis < rank; ++axis) {
    y = slice(y, 1 + axis, axes[axis].start, axes[axis].count);
  }
  return channels_first(y);
}

}  // namespace ingot::compiler::importer
