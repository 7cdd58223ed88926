#pragma once

// What a kernel family's description is made of.
//
// A family is the tuned kernels of some cores for one type of number. Its description is a type
// that has no data and no intrinsics, so every program can ask it on behalf of every core. It has:
//
// - `name`, `cores` and `type`, that of its activations.
// - `Steps`, the kinds of step whose weights it packs, and for each an overload of `accepts`:
//   whether a verified step has the packing and the scratch that the kernel needs.
// - `tiling`, which chooses those for a layer, and `cycles`, the estimate for one call.
// - `lanes`, the results in one register, and whatever else its kernels take their shape from.
//
// No kernel reads past an operand. Slack for whole vectors is part of a family's scratch.

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "ingot/detail/catalogue/targets.hpp"
#include "ingot/detail/format/panels.hpp"
#include "ingot/detail/format/window.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

/// The cores that a family suits: all those of an instruction set, or only one target's.
struct Cores {
  std::string_view instruction_set;
  std::string_view target = {};
};

/// Tables of the schema.
template <class... Parameters>
struct Kinds {};

template <class Wanted, class... Parameters>
constexpr bool lists(Kinds<Parameters...> /*kinds*/) {
  return (std::is_same_v<Wanted, Parameters> || ...);
}

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t group) {
  return (count + group - 1) / group;
}
constexpr std::int64_t round_up(std::int64_t count, std::int64_t group) {
  return divide_up(count, group) * group;
}

/// The compiler's limits keep each of a layer's sizes within 32 bits.
constexpr std::uint32_t narrow(std::int64_t size) {
  return static_cast<std::uint32_t>(size);
}

/// A convolution to be tiled. A depthwise one is one group of filters that have one channel each.
struct Layer {
  schema::Window window;
  std::int64_t groups = 1;
  /// Per group.
  std::int64_t channels = 1;
  std::int64_t filters = 1;
  /// Of the output.
  std::int64_t height = 1;
  std::int64_t width = 1;

  bool is_depthwise = false;
  /// Whether each output pixel comes from the input pixel in the same place alone.
  bool is_pointwise = false;
  /// Whether the input is planes of one channel, and whether it is UInt8.
  bool reads_planes = false;
  bool reads_unsigned = false;
  /// Whether the input is Int8 or UInt8, which only the Int16 families ask.
  bool reads_bytes = false;

  std::int64_t rows_of_window() const { return window.y().size(); }
  std::int64_t depth() const { return rows_of_window() * window.x().size() * channels; }
  std::int64_t row_macs() const { return width * groups * filters * depth(); }
};

struct Preferences {
  /// Little scratch before speed. Results are the same either way.
  bool is_frugal = false;
  /// Winograd's method rounds differently.
  bool allows_winograd = false;
};

/// How a family takes one layer.
struct Tiling {
  /// Of integer weights.
  schema::Packing packing;
  /// Of float weights: filters per panel.
  std::int64_t tile = 1;
  /// Pixels, or Winograd's tiles, per register tile and per block.
  std::int64_t tile_pixels = 1;
  std::int64_t block = 1;
  /// Of a Winograd tile; 0 for a direct convolution.
  std::int64_t output_side = 0;
  /// The pieces that a row of outputs is cut into.
  std::int64_t strips = 1;
  std::int64_t scratch_bytes = 0;
  /// As Int8Conv's `paired_bias`.
  bool has_paired_bias = false;
};

/// The cycles that any call of a step takes before it does any work.
inline constexpr double call_cycles = 250;

/// A kernel is an overload on a description's type or on one of its bases, and the nearest is
/// called. The portable kernels take this one.
struct AnyFamily {};

struct AnyFloat : AnyFamily {
  static constexpr Type type = Type::Float32;
  using Steps = Kinds<schema::Conv, schema::Depthwise, schema::Winograd>;
};

struct AnyHalf : AnyFamily {
  static constexpr Type type = Type::Float16;
  using Steps = Kinds<schema::Float16Conv, schema::Float16Depthwise, schema::Float16Winograd>;
};

struct AnyInt8 : AnyFamily {
  static constexpr Type type = Type::Int8;
  using Steps = Kinds<schema::Int8Conv, schema::Int8Depthwise>;
};

/// Its weights have 8 bits, and so may either its input or its output.
struct AnyInt16 : AnyFamily {
  static constexpr Type type = Type::Int16;
  using Steps = Kinds<schema::Int16Conv, schema::Int16Depthwise, schema::Int16Recurrent>;
};

/// The input channels that one filter reads.
inline std::uint32_t group_channels(const schema::Int8Conv& conv, const schema::Step& step) {
  return first_input(step).channels() / conv.groups();
}

INGOT_NOINLINE inline bool is_pointwise(const schema::Int8Conv& conv, const schema::Step& step) {
  return detail::is_pointwise(*conv.window(), first_input(step), first_output(step));
}

}  // namespace ingot::INGOT_DETAIL::catalogue
