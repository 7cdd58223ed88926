#pragma once

// The int8 kernels that read every packing. Their inner loop runs along a panel.

#include <cstdint>
#include <numeric>
#include <string_view>

#include "ingot/detail/catalogue/family.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

struct PortableInt8 : AnyInt8 {
  static constexpr std::string_view name = "portable int8";
  static constexpr Cores cores{"portable"};
  static constexpr std::uint32_t lanes() { return 1; }

  template <class Parameters>
  static bool accepts(const Parameters& /*conv*/, const schema::Step& /*step*/) {
    return true;
  }

  static Tiling tiling(const Layer& layer, const Target& /*target*/, Preferences /*preferences*/) {
    constexpr std::int64_t widest = max_tile;
    const std::int64_t tile = layer.filters % 16 == 0 && layer.filters > widest
                                  ? std::gcd(layer.filters, widest)
                                  : divide_up(layer.filters, divide_up(layer.filters, widest));
    return {{narrow(tile), 1, 1, narrow(layer.depth()), 0}};
  }

  static double cycles(const Layer& layer, const Target& /*target*/, const Tiling& /*tiling*/,
                       std::int64_t rows) {
    constexpr double cycles_per_mac = 6;
    return call_cycles +
           cycles_per_mac * static_cast<double>(layer.row_macs()) * static_cast<double>(rows);
  }
};

}  // namespace ingot::INGOT_DETAIL::catalogue
