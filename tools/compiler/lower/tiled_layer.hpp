#pragma once

#include <algorithm>
#include <cstdint>

#include "compiler/program/program.hpp"
#include "ingot/detail/catalogue/lookup.hpp"

namespace ingot::compiler {

/// A convolution as the target's kernel family for that type takes it.
class TiledLayer {
 public:
  TiledLayer(Type type, const catalogue::Layer& layer, const Target& target,
             catalogue::Preferences preferences)
      : family_(&catalogue::family_for(type, target)),
        target_(&target),
        layer_(layer),
        tiling_(family_->tiling(layer, target, preferences)) {}

  const catalogue::Tiling& tiling() const { return tiling_; }

  /// The estimate for one call of so many rows.
  double cycles(std::int64_t rows) const {
    return family_->cycles(layer_, *target_, tiling_, rows);
  }

  /// Sets all that follows from the layer and its tiling.
  void describe(Step& step) const {
    step.scale = {1, layer_.window.y().stride()};
    step.macs = layer_.height * layer_.row_macs();
    step.scratch_bytes = tiling_.scratch_bytes;
    step.row_multiple = std::max<std::int64_t>(tiling_.output_side, 1);
    step.cycles = [tiled = *this](std::int64_t rows) { return tiled.cycles(rows); };
  }

 private:
  const catalogue::Family* family_;
  const Target* target_;
  catalogue::Layer layer_;
  catalogue::Tiling tiling_;
};

}  // namespace ingot::compiler
