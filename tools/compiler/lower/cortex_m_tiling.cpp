// The estimates here are instructions, as `make measure PROFILE=1` counts them.

#include "compiler/lower/cortex_m_tiling.hpp"

#include <algorithm>

#include "compiler/lower/lowering.hpp"
#include "ingot/kernels/int8/cortex_m/layout.hpp"

namespace ingot::compiler {
namespace {

using detail::DspLayout;
using detail::HeliumLayout;
using detail::ThumbLayout;

constexpr std::int64_t call_instructions = 600;

/// A call that costs so much to start, and so much for each row.
std::function<double(std::int64_t)> linear(std::int64_t start, std::int64_t row) {
  return [=](std::int64_t rows) {
    return static_cast<double>(call_instructions + start + row * rows);
  };
}

Int8Tiling dsp_conv(const Int8ConvShape& shape, bool is_frugal) {
  constexpr std::int64_t pixels = DspLayout::pixels;
  const schema::Packing packing = DspLayout::conv_packing(stored(shape.window), shape.channels);
  const auto scratch = [&](std::int64_t patches) -> std::int64_t {
    return DspLayout::conv_scratch(packing, patches, shape.is_pointwise);
  };
  // Four pixels at once are a third faster, which is worth a few times a row of the output.
  constexpr std::int64_t affordable = 8192;
  const bool takes_four =
      shape.height * shape.width >= pixels &&
      (!is_frugal || scratch(pixels) <= std::max(affordable, shape.width * shape.filters));
  const std::int64_t pairs = std::int64_t{packing.segments()} * packing.segment_depth() / 2;
  const std::int64_t panels = divide_up(shape.filters, DspLayout::filters);
  const std::int64_t rows_found = 60 * (shape.window.y.size + 1);
  const std::int64_t four = rows_found + 15 * pairs + panels * (50 + 27 * pairs / 2);
  const std::int64_t one = rows_found + 5 * pairs + panels * (25 + 5 * pairs);
  return {packing, scratch(takes_four ? pixels : 1), 0,
          [=, width = shape.width, groups = shape.groups](std::int64_t rows) {
            const std::int64_t fours = takes_four ? rows * width / pixels : 0;
            const std::int64_t ones = rows * width - fours * pixels;
            return static_cast<double>(call_instructions + groups * (fours * four + ones * one));
          }};
}

/// For a patch of bytes at a time. A panel takes `panel` and so much for each depth.
template <class Layout>
Int8Tiling patch_conv(const Int8ConvShape& shape, bool is_frugal, std::int64_t panel,
                      double each_depth) {
  const schema::Packing packing = Layout::conv_packing(stored(shape.window), shape.channels);
  const std::int64_t patch = packing.segment_depth();
  const std::int64_t patches =
      std::clamp<std::int64_t>((is_frugal ? 512 : 2048) / patch, 1, shape.width);
  const auto loop = static_cast<std::int64_t>(each_depth * static_cast<double>(patch));
  const std::int64_t copying = shape.is_pointwise ? 0 : 8 * shape.window.y.size + loop / 2;
  const std::int64_t pixel =
      10 + copying + divide_up(shape.filters, Layout::filters) * (panel + loop);
  const bool reads_in_place = shape.is_pointwise && !shape.reads_unsigned;
  return {packing, reads_in_place ? 0 : patches * patch, 0,
          linear(0, shape.groups * shape.width * pixel)};
}

/// `cell` is what making or multiplying one takes.
template <class Layout>
Int8Tiling depthwise(const Int8ConvShape& shape, bool is_frugal, std::int64_t cell) {
  const schema::Window window = stored(shape.window);
  const std::int64_t most_columns = is_frugal ? 28 : 54;
  const std::int64_t strips = divide_up(shape.width * shape.window.x.stride, most_columns);
  const std::uint32_t columns = detail::strip_columns(window.x(), divide_up(shape.width, strips));
  const std::int64_t panels = divide_up(shape.filters, detail::strip_lanes);
  const std::int64_t column = cell * divide_up(shape.window.y.size, Layout::cell_rows);
  const std::int64_t pixel = 20 + column * (shape.window.x.size + shape.window.x.stride);
  return {Layout::depthwise_packing(window), Layout::depthwise_scratch(window, columns), 0,
          linear(strips * panels * 8 * column, panels * (strips * 100 + shape.width * pixel))};
}

}  // namespace

std::optional<Int8Tiling> cortex_m_tiling(const Int8ConvShape& shape, const LowerOptions& options) {
  const std::string_view core = options.target.name;
  if (core == "cortex-m55") {
    return shape.is_depthwise ? depthwise<HeliumLayout>(shape, options.is_frugal, 3)
                              : patch_conv<HeliumLayout>(shape, options.is_frugal, 16, 10.0 / 16);
  }
  if (core == "cortex-m4" || core == "cortex-m7" || core == "cortex-m33") {
    return shape.is_depthwise ? depthwise<DspLayout>(shape, options.is_frugal, 8)
                              : dsp_conv(shape, options.is_frugal);
  }
  if (core == "cortex-m0") {
    return shape.is_depthwise ? depthwise<ThumbLayout>(shape, options.is_frugal, 24)
                              : patch_conv<ThumbLayout>(shape, options.is_frugal, 220, 15);
  }
  return std::nullopt;
}

}  // namespace ingot::compiler
