// Descriptions of a plan's inputs and outputs. None of them owns what it points to.
//
//     float real_value(const ingot::TensorInfo& output, std::int8_t level) {
//       return static_cast<float>(level - output.zero_point) * output.scale;
//     }
//
// A tensor is dense and row-major, in the layout that the model gives it.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ingot/frame.hpp"
#include "ingot/span.hpp"
#include "ingot/type.hpp"

namespace ingot {

/// Sizes, outermost first. A scalar has none.
using Shape = Span<const std::uint32_t>;

/// Where an input's values come from. An output's is always `Arena`.
enum class Source : std::uint8_t {
  Arena,     ///< The caller writes them into the arena before a run.
  External,  ///< They stay in the caller's memory, which `bind_input` names: --external-input.
  Rows,      ///< A run asks `RunOptions::read_rows` for a few rows at a time: --camera-rows.
  State,     ///< The previous run left them in the arena: --state, or the model's own.
};

/// An input or output of a plan. Its name and shape point into the plan.
struct TensorInfo {
  std::string_view name;
  Type type = Type::Float32;
  Shape shape;
  std::size_t bytes = 0;
  Source source = Source::Arena;
  /// The size of one row of an input that is external or comes in rows; otherwise 0.
  std::size_t row_bytes = 0;
  /// A quantised value q stands for (q - zero_point) x scale. The scale is 0 for other tensors.
  float scale = 0;
  std::int32_t zero_point = 0;
  /// Whether a run leaves this input as it was. If not, it must be filled before every run, and
  /// filling it may overwrite the outputs.
  bool preserved = false;
  /// Whether this input was compiled with --frame, and so takes an image's bytes as they are.
  bool frame = false;
  /// Whether a frame's channels come in the reverse of the model's order.
  bool swap_rb = false;
  /// Set if this input was compiled with --camera. `Plan::camera` has the rest.
  std::optional<PixelFormat> camera = {};
};

/// Values of the caller's, densely packed, with what the caller believes them to be.
struct TensorView {
  Type type = Type::Float32;
  Shape shape;
  const void* data = nullptr;
  std::size_t bytes = 0;
};

/// An input or output by name and element type, as `ingot export` writes them. The index, the count
/// of elements, the scale and the zero point are those of the plan that was exported.
template <class T>
struct Input {
  std::size_t index;
  std::size_t size = 0;
  float scale = 0;
  std::int32_t zero_point = 0;
  std::string_view name = {};
};
template <class T>
struct Output {
  std::size_t index;
  std::size_t size = 0;
  float scale = 0;
  std::int32_t zero_point = 0;
  std::string_view name = {};
};

}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
