#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/steps/camera.hpp"

namespace ingot::INGOT_DETAIL {

/// A few rows of one plane. Between bands, it starts with those that the next band shares with the
/// last, so the rows that a run has asked for follow from the output's row alone.
struct HeldPlane {
  std::byte* held;
  std::uint32_t capacity;
  std::uint32_t row_bytes;
  std::uint32_t height;
  /// Where the plane starts in a packed frame.
  std::uint32_t offset;
  Footprints table;

  std::uint32_t first_under(std::uint32_t y) const { return Footprints::first_of(table.entry(y)); }
  std::uint32_t read_before(std::uint32_t y) const {
    return y == 0 ? 0 : first_under(y - 1) + table.taps;
  }

  /// Asks for those rows. Those before `first_kept` are dropped, and the others are held after it.
  void read(const StepContext& context, std::uint32_t input, Range rows,
            std::uint32_t first_kept) const {
    const std::uint32_t unit = port_at(*context.plan.inputs(), input).row_bytes();
    while (!rows.empty()) {
      const bool is_kept = rows.begin >= first_kept;
      const std::size_t count = is_kept ? rows.size() : std::min(first_kept - rows.begin, capacity);
      context.options.read_rows(
          {input,
           (offset + rows.begin * row_bytes) / unit,
           count * row_bytes / unit,
           {held + std::size_t{is_kept ? rows.begin - first_kept : 0} * row_bytes,
            count * row_bytes}});
      rows.begin += static_cast<std::uint32_t>(count);
    }
  }

  void keep_shared_rows(Range band) const {
    if (const Range shared{first_under(band.end), read_before(band.end)}; !shared.empty()) {
      std::memmove(held, held + std::size_t{shared.begin - first_under(band.begin)} * row_bytes,
                   std::size_t{shared.size()} * row_bytes);
    }
  }
};

inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::CameraRows> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& parameters = operands.parameters<schema::CameraRows>();
    const schema::Camera& camera = *parameters.camera();
    if (!operands.has(0, 0, 2) || !is_sound(camera, operands) || camera.placement()->transposes()) {
      return false;
    }
    const Fitting job = fitting_of(operands.plan, camera, 1);
    const std::uint32_t planes = plane_count(job.format.pixels);
    std::uint32_t bytes = 0;
    for (std::uint32_t plane = 0; plane < planes; ++plane) {
      const Footprints& table = job.rows[plane == 0 ? 0 : 1];
      const std::uint32_t capacity = capacity_of(parameters, plane);
      if (capacity < table.taps || capacity > plane_height(job.format, plane) ||
          Footprints::first_of(table.entries) >
              Footprints::first_of(table.entry(entry_count(*camera.rows()) - 1))) {
        return false;
      }
      bytes += capacity * plane_row_bytes(job.format, plane);
    }
    const schema::Port& port = port_at(*operands.plan.inputs(), camera.input());
    return port.source() == Source::Rows &&
           port.row_bytes() == plane_row_bytes(job.format, planes - 1) &&
           is_array(operands.output(1), Type::UInt8, bytes);
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& parameters = context.parameters<schema::CameraRows>();
    const schema::Camera& camera = *parameters.camera();
    const Canvas canvas{context.output()};
    const Fitting job = fitting_of(context.plan, camera, canvas.image.channels);
    HeldPlane storage[max_planes];
    const Span<HeldPlane> held{storage, plane_count(job.format.pixels)};
    std::byte* next = context.output(1).base;
    for (std::uint32_t index = 0, offset = 0; index < held.size(); ++index) {
      const HeldPlane& plane = held[index] = {next,
                                              capacity_of(parameters, index),
                                              plane_row_bytes(job.format, index),
                                              plane_height(job.format, index),
                                              offset,
                                              job.rows[index == 0 ? 0 : 1]};
      next += std::size_t{plane.capacity} * plane.row_bytes;
      offset += plane.height * plane.row_bytes;
    }

    const Covered covered(camera);
    for (rows = covered.fill_border(canvas.image, rows); !rows.empty();) {
      Range band = rows;
      for (const HeldPlane& plane : held) {
        band.end = std::min(band.end, band.begin + FrameLanes::count);
        while (plane.table.under(band).size() > plane.capacity) {
          --band.end;
        }
      }
      PlaneRows planes[max_planes];
      for (std::size_t index = 0; index < held.size(); ++index) {
        const HeldPlane& plane = held[index];
        const Range needed = plane.table.under(band);
        plane.read(context, camera.input(), {plane.read_before(band.begin), needed.end},
                   needed.begin);
        planes[index] = {plane.held, plane.row_bytes, needed.begin};
      }
      fit_frame(job, planes, canvas, band, covered.width);
      for (const HeldPlane& plane : held) {
        if (band.end == covered.height) {
          // A sensor delivers these whether or not they are cropped.
          plane.read(context, camera.input(), {plane.read_before(band.end), plane.height},
                     plane.height);
        } else {
          plane.keep_shared_rows(band);
        }
      }
      rows.begin = band.end;
    }
    return true;
  }

 private:
  static std::uint32_t capacity_of(const schema::CameraRows& parameters, std::uint32_t plane) {
    return plane == 0 ? parameters.rows_held() : parameters.chroma_rows_held();
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
