#pragma once

// What the families of 16-bit activations share, and the one whose kernels read every packing.

#include <cstdint>
#include <string_view>

#include "ingot/detail/catalogue/family.hpp"
#include "ingot/detail/catalogue/int16_scratch.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

inline schema::Window pointwise_window() {
  return {{1, 1, 1, 0}, {1, 1, 1, 0}};
}

/// Filters and their scratch, as a plan has them.
struct Int16Filters {
  const schema::Window& window;
  const schema::Packing& packing;
  /// Those that one filter reads, or all of a depthwise convolution's.
  std::uint32_t channels;
  std::uint32_t scratch_bytes;
  /// Whether each output pixel comes from the Int16 pixel in the same place alone.
  bool reads_in_place;
};

/// `Family` has `accepts_conv` and `accepts_depthwise`, of `Int16Filters`.
template <class Family>
struct Int16Description : AnyInt16 {
  static bool accepts(const schema::Int16Conv& conv, const schema::Step& step) {
    const schema::Operand& input = first_input(step);
    return Family::accepts_conv(
        {*conv.window(), *conv.packing(), input.channels() / conv.groups(), scratch_bytes(step),
         input.type() == Type::Int16 &&
             detail::is_pointwise(*conv.window(), input, first_output(step))});
  }

  static bool accepts(const schema::Int16Depthwise& conv, const schema::Step& step) {
    return Family::accepts_depthwise({*conv.window(), *conv.packing(), first_input(step).channels(),
                                      scratch_bytes(step), false});
  }

  /// Its products are dense layers, in the scratch that its state leaves.
  static bool accepts(const schema::Int16Recurrent& layer, const schema::Step& step) {
    const schema::Operand& hidden = first_output(step);
    const std::uint32_t own =
        recurrent_state_bytes(layer.cell(), hidden.width(), hidden.channels());
    const std::uint32_t scratch = scratch_bytes(step) - own;
    return accepts_dense(*layer.packing(), hidden.channels(), scratch) &&
           (layer.projection() == nullptr ||
            accepts_dense(*layer.projection_packing(), first_input(step).channels(), scratch));
  }

  /// Of Int16 pixels of that depth.
  static bool accepts_dense(const schema::Packing& packing, std::uint32_t depth,
                            std::uint32_t scratch) {
    return Family::accepts_conv({pointwise_window(), packing, depth, scratch, true});
  }
};

struct PortableInt16 : Int16Description<PortableInt16> {
  static constexpr std::string_view name = "portable int16";
  static constexpr Cores cores{"portable"};
  static constexpr std::uint32_t lanes() { return 1; }

  /// The kernel copies so many inputs at a time, and its loops go in bursts of so many.
  static constexpr std::uint32_t run = 128;
  static constexpr std::uint32_t burst = 16;

  static bool accepts_conv(const Int16Filters& /*filters*/) { return true; }
  static bool accepts_depthwise(const Int16Filters& /*filters*/) { return true; }

  static Tiling tiling(const Layer& layer, const Target& /*target*/, Preferences /*preferences*/) {
    const std::int64_t tile = divide_up(layer.filters, divide_up(layer.filters, max_tile));
    if (layer.is_depthwise) {
      return {
          {narrow(tile < burst ? tile : round_up(tile, burst)), 1, 1, narrow(layer.depth()), 0}};
    }
    const std::int64_t runs = divide_up(layer.depth(), run);
    const std::int64_t group = round_up(divide_up(layer.depth(), runs), burst);
    return {{narrow(tile), narrow(group), 1, narrow(runs * group), 0}};
  }

  static double cycles(const Layer& layer, const Target& /*target*/, const Tiling& /*tiling*/,
                       std::int64_t rows) {
    constexpr double cycles_per_mac = 6;
    return call_cycles +
           cycles_per_mac * static_cast<double>(layer.row_macs()) * static_cast<double>(rows);
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
