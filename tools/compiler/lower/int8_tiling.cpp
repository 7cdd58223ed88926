#include "compiler/lower/int8_tiling.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/lower/cortex_m_tiling.hpp"
#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

/// For the portable kernel, whose inner loop runs along a panel.
Int8Tiling plain_tiling(const Int8ConvShape& shape) {
  constexpr std::int64_t widest = 64;
  constexpr double cycles_per_mac = 6;
  const std::int64_t panels = divide_up(shape.filters, widest);
  const std::int64_t tile = shape.filters % 16 == 0 && shape.filters > widest
                                ? std::gcd(shape.filters, widest)
                                : divide_up(shape.filters, panels);
  const auto row_macs =
      static_cast<double>(shape.width * shape.groups * shape.filters * shape.depth());
  return {schema::Packing(tile, 1, 1, shape.depth(), 0), 0, 0, [row_macs](std::int64_t rows) {
            return call_cycles + cycles_per_mac * row_macs * static_cast<double>(rows);
          }};
}

}  // namespace

Int8Tiling choose_int8_tiling(const Int8ConvShape& shape, const LowerOptions& options) {
  if (std::optional<Int8Tiling> tiling = cortex_m_tiling(shape, options)) {
    return *tiling;
  }
  return vector_tiling(shape, options).value_or(plain_tiling(shape));
}

}  // namespace ingot::compiler
