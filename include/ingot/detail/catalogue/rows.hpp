#pragma once

// How each kind of step divides into rows, and which rows of its inputs those read. This is all
// that the scheduler and the verifier of chains know of a step.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/format/camera.hpp"
#include "ingot/detail/format/window.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

/// How a step's work divides into ranges of rows.
enum class Sweep : std::uint8_t {
  output_rows,  ///< Rows of its first output, in any order and on any thread.
  in_order,     ///< The same, but in order and on the calling thread.
  input_rows,   ///< Rows of its first input, in order; the output is ready after the last.
  time,         ///< Steps in time, in order. It keeps its scratch between them, so joins no chain.
  whole,        ///< One indivisible piece.
};

/// How many rows a step's work divides into.
inline std::uint32_t row_count(const schema::Step& step, Sweep sweep) {
  if (sweep == Sweep::whole) {
    return 1;
  }
  const bool follows_input = sweep == Sweep::input_rows || sweep == Sweep::time;
  return (follows_input ? step.inputs() : step.outputs())->Get(0)->height();
}

/// One input of a sound step.
struct Reading {
  /// The step's table of the schema.
  const void* parameters;
  std::uint32_t input;
  std::uint32_t input_height;
  std::uint32_t output_height;

  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters);
  }
  Range all() const { return {0, input_height}; }
};

struct RowByRow {
  static constexpr Sweep sweep = Sweep::output_rows;

  /// The rows of an input that a non-empty range of the step's own rows needs.
  static Range reads(const Reading& reading, Range rows) {
    return reading.input_height == 1 ? Range{0, 1} : rows;
  }
};

struct AllAtOnce {
  static constexpr Sweep sweep = Sweep::whole;

  static Range reads(const Reading& reading, Range /*rows*/) { return reading.all(); }
};

struct Recurring : AllAtOnce {
  static constexpr Sweep sweep = Sweep::time;
};

struct Accumulating : RowByRow {
  static constexpr Sweep sweep = Sweep::input_rows;
};

/// The filters whose weights Int8DenseByRows has side by side.
inline constexpr std::uint32_t dense_by_rows_tile = 4;

/// Slides a window over its first input.
template <class Parameters>
struct Windowed : RowByRow {
  static Range reads(const Reading& reading, Range rows) {
    return reading.input != 0
               ? RowByRow::reads(reading, rows)
               : rows_under(reading.as<Parameters>().window()->y(), rows, reading.input_height);
  }
};

/// Has a table of the rows that it samples.
template <class Parameters>
struct Sampled : RowByRow {
  static Range reads(const Reading& reading, Range rows) {
    const auto& sources = *reading.as<Parameters>().y()->sources();
    const std::size_t taps = sources.size() / reading.output_height;
    const auto [low, high] =
        std::minmax_element(sources.data() + rows.begin * taps, sources.data() + rows.end * taps);
    return {*low, *high + 1};
  }
};

/// A kind that is not listed below goes row by row.
template <schema::Op kind>
struct Rows : RowByRow {};

// clang-format off
template <> struct Rows<schema::Op::Compact> : AllAtOnce {};
template <> struct Rows<schema::Op::CountedConcat> : AllAtOnce {};
template <> struct Rows<schema::Op::CountedCopy> : AllAtOnce {};
template <> struct Rows<schema::Op::CountedReduce> : AllAtOnce {};
template <> struct Rows<schema::Op::CountedScatter> : AllAtOnce {};
template <> struct Rows<schema::Op::Length> : AllAtOnce {};
template <> struct Rows<schema::Op::NonMaxSuppression> : AllAtOnce {};
template <> struct Rows<schema::Op::NonZero> : AllAtOnce {};
template <> struct Rows<schema::Op::Copy> : AllAtOnce {};
template <> struct Rows<schema::Op::Float64Scatter> : AllAtOnce {};
template <> struct Rows<schema::Op::Int16Recurrent> : Recurring {};
template <> struct Rows<schema::Op::Overwrite> : AllAtOnce {};
template <> struct Rows<schema::Op::Recurrent> : Recurring {};
template <> struct Rows<schema::Op::Scatter> : AllAtOnce {};
template <> struct Rows<schema::Op::TopK> : AllAtOnce {};
template <> struct Rows<schema::Op::TreeEnsemble> : AllAtOnce {};
template <> struct Rows<schema::Op::Float64TreeEnsemble> : AllAtOnce {};
template <> struct Rows<schema::Op::GlobalAverage> : Accumulating {};
template <> struct Rows<schema::Op::Int16GlobalAverage> : Accumulating {};
template <> struct Rows<schema::Op::Int8DenseByRows> : Accumulating {};
template <> struct Rows<schema::Op::Int8GlobalAverage> : Accumulating {};
template <> struct Rows<schema::Op::Depthwise> : Windowed<schema::Depthwise> {};
template <> struct Rows<schema::Op::Float16Conv> : Windowed<schema::Float16Conv> {};
template <> struct Rows<schema::Op::Float16Depthwise> : Windowed<schema::Float16Depthwise> {};
template <> struct Rows<schema::Op::Float16Pool> : Windowed<schema::Float16Pool> {};
template <> struct Rows<schema::Op::Float16Winograd> : Windowed<schema::Float16Winograd> {};
template <> struct Rows<schema::Op::Int16Conv> : Windowed<schema::Int16Conv> {};
template <> struct Rows<schema::Op::Int16Depthwise> : Windowed<schema::Int16Depthwise> {};
template <> struct Rows<schema::Op::Int8Conv> : Windowed<schema::Int8Conv> {};
template <> struct Rows<schema::Op::Int8Depthwise> : Windowed<schema::Int8Depthwise> {};
template <> struct Rows<schema::Op::Int16Pool> : Windowed<schema::Int16Pool> {};
template <> struct Rows<schema::Op::Int8Pool> : Windowed<schema::Int8Pool> {};
template <> struct Rows<schema::Op::Pool> : Windowed<schema::Pool> {};
template <> struct Rows<schema::Op::Winograd> : Windowed<schema::Winograd> {};
template <> struct Rows<schema::Op::Int16Resize> : Sampled<schema::Int16Resize> {};
template <> struct Rows<schema::Op::Int8Resize> : Sampled<schema::Int8Resize> {};
template <> struct Rows<schema::Op::Resize> : Sampled<schema::Resize> {};
// clang-format on

template <>
struct Rows<schema::Op::ReadRows> : RowByRow {
  static constexpr Sweep sweep = Sweep::in_order;
};

template <>
struct Rows<schema::Op::Camera> : RowByRow {
  static Range reads(const Reading& reading, Range rows) {
    const auto& camera = reading.as<schema::Camera>();
    if (camera.placement()->transposes()) {
      return reading.all();
    }
    rows.end = std::min(rows.end, entry_count(*camera.rows()));
    if (rows.empty()) {
      return {};
    }
    const Range luma = footprints_of(camera.rows()).under(rows);
    return {luma.begin, camera.chroma_rows() == nullptr ? luma.end : reading.input_height};
  }
};

template <>
struct Rows<schema::Op::CameraRows> : RowByRow {
  static constexpr Sweep sweep = Sweep::in_order;
};

// Planes lie one below the other, so each output row reads from all over them.

template <>
struct Rows<schema::Op::Conv> : Windowed<schema::Conv> {
  static Range reads(const Reading& reading, Range rows) {
    return reading.input == 0 && reading.as<schema::Conv>().planes() != 0
               ? reading.all()
               : Windowed::reads(reading, rows);
  }
};

template <>
struct Rows<schema::Op::Quantise> : RowByRow {
  static Range reads(const Reading& reading, Range rows) {
    return reading.as<schema::Quantise>().planar() ? reading.all() : rows;
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
