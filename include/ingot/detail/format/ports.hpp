#pragma once

// A plan's inputs and outputs: verifying them, finding them, and explaining a wrong call.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ingot/detail/base/pixel_layout.hpp"
#include "ingot/detail/config/attributes.hpp"
#include "ingot/detail/format/container.hpp"
#include "ingot/detail/format/regions.hpp"
#include "ingot/tensor.hpp"

namespace ingot::INGOT_DETAIL {

using Ports = flatbuffers::Vector<flatbuffers::Offset<schema::Port>>;

inline constexpr std::size_t max_port_rank = 16;
/// The interpreter object holds a pointer for each. Every plane of a frame counts.
inline constexpr std::size_t max_external_inputs = 4;
inline constexpr std::size_t max_threads = 64;

/// As much of a name as a message has room for.
inline std::string_view quotable(std::string_view name, std::size_t most) {
  return {name.data(), std::min(name.size(), most)};
}

inline const schema::Port& port_at(const Ports& ports, std::size_t index) {
  return *ports.Get(static_cast<flatbuffers::uoffset_t>(index));
}

inline std::uint32_t bytes_of(const schema::Port& port) {
  auto bytes = static_cast<std::uint32_t>(size_of(port.type()));
  for (const std::uint32_t size : *port.shape()) {
    bytes = checked_product({bytes, size});
  }
  return bytes;
}

inline bool in_arena(Source source) {
  return source == Source::Arena || source == Source::State;
}

inline std::optional<PixelFormat> camera_of(const schema::Port& port) {
  return port.camera() == 0 ? std::nullopt
                            : std::optional(static_cast<PixelFormat>(port.camera() - 1));
}

/// How many of the interpreter's pointers an external input takes.
inline std::uint32_t pointers_for(std::optional<PixelFormat> camera) {
  return camera ? plane_count(*camera) : 1;
}

inline TensorInfo info_of(const Ports& ports, std::size_t index) {
  if (index >= ports.size()) {
    return {};
  }
  const schema::Port& port = port_at(ports, index);
  return {text_of(port.name()), port.type(),       {port.shape()->data(), port.shape()->size()},
          bytes_of(port),       port.source(),     port.row_bytes(),
          port.scale(),         port.zero_point(), port.preserved(),
          port.frame(),         port.swap_rb(),    camera_of(port)};
}

inline bool is_sound(const schema::Port& port, std::uint32_t arena_bytes) {
  const std::size_t element = size_of(port.type());
  if (element == 0 || port.shape()->size() > max_port_rank || port.source() > Source::State ||
      port.camera() > pixel_format_count) {
    return false;
  }
  const std::uint32_t bytes = bytes_of(port);
  if (in_arena(port.source())) {
    return port.offset() % element == 0 && fits(port.offset(), bytes, arena_bytes);
  }
  return bytes != 0 && bytes <= max_bytes && port.row_bytes() != 0 &&
         port.row_bytes() % element == 0 && bytes % port.row_bytes() == 0;
}

inline bool verify_ports(const schema::Plan& plan, Error& error) {
  bool sound = plan.arena_bytes() <= max_bytes && plan.threads() >= 1 &&
               plan.threads() <= max_threads && has_sound_regions(plan);
  std::size_t externals = 0;
  for (const schema::Port* port : *plan.inputs()) {
    sound = sound && is_sound(*port, plan.arena_bytes());
    if (port->source() == Source::External) {
      sound = sound && port->offset() == externals;
      externals += pointers_for(camera_of(*port));
    }
  }
  for (const schema::Port* port : *plan.outputs()) {
    sound = sound && port->source() == Source::Arena && is_sound(*port, plan.arena_bytes());
  }
  sound = sound && externals <= max_external_inputs;
  if (!sound) {
    fail(error, ErrorCode::damaged_plan)
        << "the plan is damaged: its inputs or outputs are unsound";
  }
  return sound;
}

inline Result<std::size_t> find_port(const Ports& ports, std::string_view role,
                                     std::string_view name) {
  for (std::size_t index = 0; index < ports.size(); ++index) {
    if (text_of(port_at(ports, index).name()) == name) {
      return index;
    }
  }
  Error error(ErrorCode::unknown_tensor);
  error << "no " << role << " is named '" << quotable(name, 60) << "'; the plan has ";
  for (std::size_t index = 0; index < ports.size(); ++index) {
    error << (index == 0 ? "'" : ", '") << text_of(port_at(ports, index).name()) << "'";
  }
  return error << (ports.size() == 0 ? "none" : "");
}

/// The index of an exported tensor, which an update may have moved. It stops the program if the
/// arena holds no tensor of that name and type. Without a name, the index decides.
inline std::size_t locate(const Ports& ports, std::size_t index, std::string_view name, Type type) {
  const auto is_named = [&](std::size_t at) {
    return at < ports.size() &&
           (name.data() == nullptr || text_of(port_at(ports, at).name()) == name);
  };
  if (!is_named(index)) {
    trap_unless(name.data() != nullptr);
    for (index = 0; !is_named(index); ++index) {
      trap_unless(index < ports.size());
    }
  }
  trap_unless(port_at(ports, index).type() == type && in_arena(port_at(ports, index).source()));
  return index;
}

inline Error& describe(Error& error, Type type, Shape shape) {
  error << name_of(type) << " [";
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    error << (axis == 0 ? "" : ", ") << shape[axis];
  }
  return error << "]";
}

/// Starts the one line that answers a wrong call: "input 'x' is float32 [1, 3], but ".
inline Error mismatch(std::string_view role, const TensorInfo& info) {
  Error error(ErrorCode::wrong_tensor);
  error << role << " '" << quotable(info.name, 80) << "' is ";
  return describe(error, info.type, info.shape) << ", but ";
}

inline Error mismatch(std::string_view role, const TensorInfo& info, std::string_view fault,
                      std::string_view more = {}) {
  return mismatch(role, info) << fault << more;
}

inline bool is_channels_last_of(Shape last, Shape first) {
  return last.size() == 4 && first.size() == 4 && last[0] == first[0] && last[1] == first[2] &&
         last[2] == first[3] && last[3] == first[1];
}

inline Status check_input(const TensorInfo& info, const TensorView& given) {
  const bool same_shape =
      std::equal(info.shape.begin(), info.shape.end(), given.shape.begin(), given.shape.end());
  if (given.type != info.type || !same_shape) {
    Error error = mismatch("input", info);
    describe(error << "got ", given.type, given.shape);
    if (!same_shape && is_channels_last_of(given.shape, info.shape)) {
      error << ": channels last where the model wants channels first";
    } else if (!same_shape && is_channels_last_of(info.shape, given.shape)) {
      error << ": channels first where the model wants channels last";
    }
    return error;
  }
  if (given.bytes != info.bytes) {
    return mismatch("input", info) << "got " << given.bytes << " bytes in place of " << info.bytes;
  }
  return {};
}

}  // namespace ingot::INGOT_DETAIL
