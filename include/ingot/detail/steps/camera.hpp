#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/format/camera.hpp"
#include "ingot/detail/kernels/fit_frame.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

/// Whether there is a table of from 1 to `most` entries, which stay within so many samples.
inline bool is_sound(const schema::Footprints* stored, std::uint32_t most, std::uint32_t samples) {
  if (stored == nullptr || stored->taps() > max_taps || entry_count(*stored) - 1 >= most) {
    return false;
  }
  const Footprints table = footprints_of(stored);
  bool rises = false;
  bool falls = false;
  std::uint32_t before = Footprints::first_of(table.entries);
  for (std::uint32_t index = 0, count = entry_count(*stored); index < count; ++index) {
    const std::uint8_t* entry = table.entry(index);
    const std::uint32_t first = Footprints::first_of(entry);
    int total = 0;
    for (std::uint32_t tap = 0; tap < table.taps; ++tap) {
      total += entry[Footprints::header_bytes + tap];
    }
    if (total != blend_one || first + table.taps > samples) {
      return false;
    }
    rises = rises || first > before;
    falls = falls || first < before;
    before = first;
  }
  return !(rises && falls);
}

/// Whether the footprints lead from the plan's input to the step's first output.
inline bool is_sound(const schema::Camera& camera, const Operands& operands) {
  const TensorInfo input = info_of(*operands.plan.inputs(), camera.input());
  const schema::Operand& output = operands.output();
  if (!input.camera || input.type != Type::UInt8 || output.type() != Type::UInt8 ||
      output.pixel_stride() != output.channels() ||
      (output.channels() != 1 && output.channels() != 3)) {
    return false;
  }
  const Fitting job = fitting_of(operands.plan, camera, output.channels());
  const FrameFormat& format = job.format;
  const auto has_pair = [](const schema::Footprints* luma, const schema::Footprints* chroma,
                           bool is_subsampled, std::uint32_t most, std::uint32_t samples) {
    return is_sound(luma, most, samples) &&
           (is_subsampled ? samples % 2 == 0 && is_sound(chroma, most, samples / 2) &&
                                entry_count(*chroma) == entry_count(*luma)
                          : chroma == nullptr);
  };
  if (!is_sound(format) || input.bytes != frame_bytes(format) ||
      !has_pair(camera.rows(), camera.chroma_rows(), is_planar(format.pixels),
                job.is_transposed ? output.width() : output.height(), format.height) ||
      !has_pair(camera.columns(), camera.chroma_columns(), is_yuv(format.pixels),
                job.is_transposed ? output.height() : output.width(), format.width)) {
    return false;
  }
  for (std::uint32_t index = 0; index < entry_count(*camera.columns()); ++index) {
    if (job.bytes_under(0, {index, index + 1}).size() > least_window_bytes) {
      return false;
    }
  }
  return true;
}

/// The part of a step's output that shows the frame.
struct Covered {
  std::uint32_t width;
  std::uint32_t height;

  explicit Covered(const schema::Camera& camera)
      : width(entry_count(camera.placement()->transposes() ? *camera.rows() : *camera.columns())),
        height(entry_count(camera.placement()->transposes() ? *camera.columns() : *camera.rows())) {
  }

  /// Blackens the rest of those rows, and returns those that have something left to paint.
  Range fill_border(const Image& output, Range rows) const {
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (const std::uint32_t x = y < height ? width : 0; x != output.width) {
        std::memset(output.pixel<std::uint8_t>(y, x), 0,
                    std::size_t{output.width - x} * output.channels);
      }
    }
    return {rows.begin, std::min(rows.end, height)};
  }
};

inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Camera> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& camera = operands.parameters<schema::Camera>();
    if (!operands.has(1, 1) || !is_sound(camera, operands)) {
      return false;
    }
    const FrameFormat format = format_of(operands.plan, camera);
    const schema::Operand& frame = operands.input(0);
    const std::uint32_t row_bytes = plane_row_bytes(format, 0);
    const bool is_external =
        port_at(*operands.plan.inputs(), camera.input()).source() == Source::External;
    return frame.type() == Type::UInt8 && frame.pixel_stride() == frame.channels() &&
           frame.rows_held() == frame.height() && frame.width() * frame.channels() == row_bytes &&
           frame.height() == frame_bytes(format) / row_bytes &&
           (frame.space() == schema::Space::External) == is_external &&
           (!is_external || frame.offset() == camera.input());
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& camera = context.parameters<schema::Camera>();
    const Canvas canvas{context.output()};
    const Fitting job = fitting_of(context.plan, camera, canvas.image.channels);
    const Image frame = context.input(0);
    const Memory::External* const apart =
        first_input(context.step).space() == schema::Space::External
            ? context.memory.external + port_at(*context.plan.inputs(), camera.input()).offset()
            : nullptr;
    PlaneRows planes[max_planes] = {{frame.base, frame.row_stride}};
    const std::byte* next = frame.base;
    for (std::uint32_t plane = 1; plane < plane_count(job.format.pixels); ++plane) {
      if (apart != nullptr && apart[1].data != nullptr) {
        planes[plane] = {apart[plane].data, apart[plane].row_stride};
      } else {
        next += planes[plane - 1].row_stride * plane_height(job.format, plane - 1);
        planes[plane] = {next, chroma_stride(job.format, frame.row_stride)};
      }
    }
    const Covered covered(camera);
    fit_frame(job, planes, canvas, covered.fill_border(canvas.image, rows), covered.width);
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
