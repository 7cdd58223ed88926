#pragma once

// Reading what a plan says of a camera's frame.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/fitting.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::INGOT_DETAIL {

/// Empty if it is absent.
inline Footprints footprints_of(const schema::Footprints* table) {
  return table == nullptr ? Footprints{} : Footprints{table->entries()->data(), table->taps()};
}

/// Its taps must be sound.
inline std::uint32_t entry_count(const schema::Footprints& table) {
  return table.entries()->size() / (std::uint32_t{Footprints::header_bytes} + table.taps());
}

/// Its input must be a camera's.
inline FrameFormat format_of(const schema::Plan& plan, const schema::Camera& camera) {
  return {*camera_of(port_at(*plan.inputs(), camera.input())), camera.width(), camera.height(),
          camera.bt709() ? YuvMatrix::bt709 : YuvMatrix::bt601, camera.full_range()};
}

inline Fitting fitting_of(const schema::Plan& plan, const schema::Camera& camera,
                          std::uint32_t channels) {
  return {format_of(plan, camera),
          {footprints_of(camera.rows()), footprints_of(camera.chroma_rows())},
          {footprints_of(camera.columns()), footprints_of(camera.chroma_columns())},
          camera.placement()->transposes(),
          channels};
}

inline bool same_format(const FrameFormat& a, const FrameFormat& b) {
  return a.pixels == b.pixels && a.width == b.width && a.height == b.height &&
         (!is_yuv(a.pixels) || (a.matrix == b.matrix && a.full_range == b.full_range));
}

inline Error& describe(Error& error, const FrameFormat& format) {
  const char* name = name_of(format.pixels);
  error << (name == nullptr ? "an unknown format" : name) << " " << format.width << "x"
        << format.height;
  if (is_yuv(format.pixels)) {
    error << (format.matrix == YuvMatrix::bt709 ? " (BT.709, " : " (BT.601, ")
          << (format.full_range ? "full range)" : "limited range)");
  }
  return error;
}

inline Result<Camera> camera_at(const schema::Plan& plan, std::size_t input) {
  const TensorInfo info = info_of(*plan.inputs(), input);
  for (const schema::Step* step : *plan.steps()) {
    const schema::CameraRows* in_rows = step->op_as_CameraRows();
    const schema::Camera* camera = in_rows != nullptr ? in_rows->camera() : step->op_as_Camera();
    if (!info.camera || camera == nullptr || camera->input() != input ||
        step->outputs()->size() == 0) {
      continue;
    }
    const auto size = [](std::uint32_t width, std::uint32_t height) {
      return vision::Size{static_cast<int>(width), static_cast<int>(height)};
    };
    const schema::Placement& stored = *camera->placement();
    return Camera{format_of(plan, *camera),
                  size(first_output(*step).width(), first_output(*step).height()),
                  {stored.scale(),
                   {stored.offset_x(), stored.offset_y()},
                   stored.stretch(),
                   {stored.transposes(), stored.mirrors_x(), stored.mirrors_y()},
                   size(camera->width(), camera->height())}};
  }
  if (input >= plan.inputs()->size()) {
    return Error(ErrorCode::unknown_tensor) << "no input has that index";
  }
  return mismatch("input", info, "it was not compiled with --camera");
}

}  // namespace ingot::INGOT_DETAIL
