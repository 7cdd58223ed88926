#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/array.hpp"

namespace ingot::compiler {

/// Float filters, each a row of `depth` weights.
struct Filters {
  Span<const float> weights;
  Span<const float> bias;
  /// Empty unless the activation is PRelu.
  Span<const float> slopes;

  std::int64_t count() const { return static_cast<std::int64_t>(bias.size()); }
  std::int64_t depth() const { return static_cast<std::int64_t>(weights.size()) / count(); }
};

/// Panels of `tile` filters, as plan.fbs describes them. Denormal weights become zero, as some
/// processors multiply them a hundred times slower.
Bytes pack_panels(const Filters& filters, std::int64_t groups, std::int64_t tile);

/// Filters that give several neighbouring outputs at once, from one wider window.
class JoinedFilters {
 public:
  /// Each row of the window has `row_weights`, and the next output's starts `shift` weights later.
  JoinedFilters(const Filters& filters, std::int64_t pixels, std::int64_t row_weights,
                std::int64_t shift);

  Filters filters() const { return {weights_, bias_, slopes_}; }

 private:
  std::vector<float> weights_;
  std::vector<float> bias_;
  std::vector<float> slopes_;
};

/// Turns [filter][3][3][channel] into [filter][point][channel] for F(m x m, 3x3), where m is
/// `output_side`.
std::vector<float> winograd_weights(const Filters& filters, std::int64_t output_side);

/// The mean square of each input channel's weights.
std::vector<float> channel_gains(const Filters& filters, std::int64_t channels);

}  // namespace ingot::compiler
