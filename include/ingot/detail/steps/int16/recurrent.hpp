#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/int16_scratch.hpp"
#include "ingot/detail/kernels/portable/int16_gates.hpp"
#include "ingot/detail/kernels/portable/int16_lanes.hpp"
#include "ingot/detail/kernels/portable/wide_values.hpp"
#include "ingot/detail/steps/int16/projection.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// A recurrent layer under way, with its states and its gates' sums in scratch. Sums are unsigned
/// where they are added, so that those of a damaged plan only wrap.
template <Variants variants>
class Int16Cells {
 public:
  explicit Int16Cells(const StepContext& context)
      : context_(context),
        layer_(context.parameters<schema::Int16Recurrent>()),
        projected_(projects() ? context.output(context.step.outputs()->size() - 1)
                              : context.input(0)),
        output_(context.output()),
        size_(output_.channels),
        columns_(projected_.channels),
        units_(output_.width * size_),
        sums_(context.scratch<std::int32_t>()),
        hidden_(sums_ + std::size_t{output_.width} * columns_),
        cell_(hidden_ + units_),
        factors_(reinterpret_cast<std::int16_t*>(is_lstm() ? cell_ + units_ : cell_)),
        dense_scratch_(scratch_after_state()) {}

  void run(Range rows) const {
    if (rows.begin == 0) {
      std::fill_n(hidden_, is_lstm() ? 2 * units_ : units_, 0);
      add(context_.input(2), 0, *layer_.hidden(), {0, size_}, hidden_);
      if (is_lstm()) {
        add(context_.input(3), 0, *layer_.cell_state(), {0, size_}, cell_);
      }
    }
    if (projects()) {
      const Int16Projection projection(context_, dense_scratch_);
      go_through(rows, &projection);
    } else {
      go_through(rows, nullptr);
    }
  }

 private:
  static constexpr bool may_fall_back = has_any(variants, variant::portable);

  void go_through(Range rows, const Int16Projection* projection) const {
    const std::uint32_t times = first_input(context_.step).height();
    for (std::uint32_t count = rows.begin; count < rows.end; ++count) {
      const std::uint32_t time = layer_.reverse() ? times - 1 - count : count;
      if (projection != nullptr) {
        projection->template project<may_fall_back>(time, projected_);
      }
      advance(projection != nullptr ? 0 : time);
      // An output of one row has only the last.
      if (output_.height == times || count + 1 == times) {
        store(hidden_, *layer_.hidden_output(), output_, output_.height == times ? time : 0);
      }
    }
    if (is_lstm() && rows.end == times) {
      store(cell_, *layer_.cell_output(), context_.output(1), 0);
    }
  }

  bool projects() const {
    return has_any(variants, variant::pointwise) && layer_.projection() != nullptr;
  }

  Span<std::byte> scratch_after_state() const {
    const Span<std::byte> all = context_.whole_scratch();
    const std::size_t own = catalogue::recurrent_state_bytes(layer_.cell(), output_.width, size_);
    return {all.data() + own, all.size() - own};
  }

  bool is_lstm() const { return is_one_of<variants, schema::Cell::Lstm>(layer_.cell()); }
  /// Whether the reset gate comes before the candidate's product.
  bool resets_first() const { return is_one_of<variants, schema::Cell::Gru>(layer_.cell()); }

  void advance(std::uint32_t time) const {
    const bool is_gru =
        is_one_of<variants, schema::Cell::Gru, schema::Cell::GruLinearBeforeReset>(layer_.cell());
    const Range first{0, is_gru ? 2 * size_ : columns_};
    const int excess = excess_bits();
    std::transform(hidden_, hidden_ + units_, factors_, as_factor(excess));
    multiply(1, *layer_.packing(), resets_first() ? first : Range{0, columns_}, excess);
    add(projected_, time, *layer_.projected(), first, sums_);
    if (is_gru) {
      finish_gru(time, excess);
    } else if (is_lstm()) {
      finish_lstm();
    } else if (has_any(variants, variant::of(schema::Cell::Rnn))) {
      std::transform(sums_, sums_ + units_, hidden_, [](auto sum) { return fixed_tanh(sum); });
    }
  }

  /// Gates: input, output, forget, candidate.
  void finish_lstm() const {
    constexpr std::uint32_t largest = 1U << 30;
    const std::uint32_t clip = layer_.cell_clip();
    const auto most = static_cast<std::int32_t>(clip == 0 || clip > largest ? largest : clip);
    for_each_unit([hidden = hidden_, cell = cell_, most](auto sum, std::size_t index,
                                                         std::size_t /*unit*/) INGOT_LAMBDA {
      const std::int32_t state =
          bounded(gated(gate_of(sum(2)), cell[index]) + gated(gate_of(sum(0)), fixed_tanh(sum(3))),
                  -most, most);
      cell[index] = state;
      hidden[index] = gated(gate_of(sum(1)), fixed_tanh(state));
    });
  }

  /// Gates: update, reset, candidate.
  void finish_gru(std::uint32_t time, int excess) const {
    const Range candidates{2 * size_, columns_};
    if (resets_first()) {
      for_each_unit(
          [this, factor = as_factor(excess)](auto sum, std::size_t index, std::size_t /*unit*/)
              INGOT_LAMBDA { factors_[index] = factor(gated(gate_of(sum(1)), hidden_[index])); });
      multiply(3, *layer_.candidate_packing(), candidates, excess);
    } else {
      for_each_unit(
          [bias = context_.input(3).row<Sum>(0)](auto sum, std::size_t /*index*/, std::size_t unit)
              INGOT_LAMBDA { sum(2) = gated(gate_of(sum(1)), plus(sum(2), bias[unit])); });
    }
    add(projected_, time, *layer_.projected(), candidates, sums_);
    for_each_unit(
        [hidden = hidden_](auto sum, std::size_t index, std::size_t /*unit*/) INGOT_LAMBDA {
          const std::int32_t candidate = fixed_tanh(sum(2));
          hidden[index] = candidate + gated(gate_of(sum(0)), hidden[index] - candidate);
        });
  }

  /// Calls `body(sum, index in the state, index in the item)`, where `sum(g)` is that of gate g.
  template <class Body>
  INGOT_INLINE void for_each_unit(Body body) const {
    const std::size_t size = size_;
    for (std::size_t item = 0; item < output_.width; ++item) {
      std::int32_t* sums = sums_ + item * columns_;
      for (std::size_t unit = 0; unit < size; ++unit) {
        body([=](std::size_t gate) -> std::int32_t& { return sums[gate * size + unit]; },
             item* size + unit, unit);
      }
    }
  }

  static INGOT_INLINE std::int32_t plus(std::int32_t value, Sum term) {
    return static_cast<std::int32_t>(static_cast<Sum>(value) + term);
  }

  /// Rounds a state to the 16 bits that the weights multiply.
  struct Factor {
    int shift;

    INGOT_INLINE std::int16_t operator()(std::int32_t state) const {
      return static_cast<std::int16_t>(
          bounded<std::int32_t>(((state >> (shift - 1)) + 1) >> 1, INT16_MIN, INT16_MAX));
    }
  };
  Factor as_factor(int excess) const { return {layer_.hidden_shift() + excess}; }

  /// The halvings that bring all hidden states within 1. Only a first state, or a GRU's that
  /// remembers one, needs any.
  int excess_bits() const {
    std::uint32_t bits = 1U << (cell_fraction_bits - 1);
    for (std::size_t index = 0; index < units_; ++index) {
      const std::int32_t state = hidden_[index];
      bits |= static_cast<std::uint32_t>(state > 0 ? state - 1 : (state < 0 ? ~state : 0));
    }
    return 32 - __builtin_clz(bits) - cell_fraction_bits;
  }

  /// Sets those columns of the sums to the factors' product with the weights of that input.
  INGOT_NOINLINE void multiply(std::uint32_t input, const schema::Packing& packing, Range columns,
                               int excess) const {
    const std::uint32_t batch = output_.width;
    const auto row_of = [batch](auto* first, std::uint32_t channels, std::uint32_t stride,
                                Type type) {
      return Image{reinterpret_cast<std::byte*>(first),
                   sizeof *first * batch * stride,
                   1,
                   batch,
                   channels,
                   stride,
                   1,
                   type};
    };
    const auto* panels = context_.input(input).row<std::int32_t>(0);
    const Int16Dense dense{packing, panels, nullptr, dense_scratch_, context_.plan.pipeline()};
    dense.multiply<may_fall_back>(
        row_of(factors_, size_, size_, Type::Int16),
        row_of(sums_ + columns.begin, columns.size(), columns_, Type::Int32));

    const Requantiser16 rule = unbounded_rule(*layer_.products());
    const std::uint32_t tile = packing.tile();
    const std::size_t words = panel_words(packing);
    for (std::size_t item = 0; item < batch; ++item) {
      const std::int32_t* multipliers = panel_of(panels, packing, 0).multipliers;
      std::int32_t* sum = sums_ + item * columns_ + columns.begin;
      for (std::size_t left = columns.size(), panel = 0; left != 0; panel += words) {
        const std::size_t count = std::min<std::size_t>(left, tile);
        for (std::size_t column = 0; column < count; ++column, ++sum) {
          *sum = scaled_sum(static_cast<Sum>(*sum), multipliers[panel + column], rule);
        }
        left -= count;
      }
      for (std::size_t left = excess == 0 ? 0 : columns.size(); left != 0; --left) {
        const std::int32_t most = std::int32_t{1} << 29 >> excess;
        --sum;
        *sum = bounded(*sum, -most, most) * (1 << excess);
      }
    }
  }

  /// Adds some channels of a row to values that have the row's shape.
  static INGOT_NOINLINE void add(const Image& image, std::uint32_t y,
                                 const schema::Widening& widening, Range channels,
                                 std::int32_t* values) {
    const Requantiser16 rule = unbounded_rule(widening);
    const std::int32_t zero_point = widening.zero_point();
    const std::int32_t multiplier = widening.multiplier();
    for (std::uint32_t x = 0; x < image.width; ++x, values += image.channels) {
      Integers(image, y, x).at(0, [=](const auto* from) INGOT_LAMBDA {
        for (std::size_t channel = channels.begin; channel < channels.end; ++channel) {
          const std::int32_t term =
              scaled_sum(static_cast<Sum>(from[channel] - zero_point), multiplier, rule);
          values[channel] = plus(values[channel], static_cast<Sum>(term));
        }
      });
    }
  }

  static INGOT_NOINLINE void store(const std::int32_t* values, const schema::Narrowing& narrowing,
                                   const Image& image, std::uint32_t y) {
    const Narrower narrower(narrowing);
    const std::size_t channels = image.channels;
    for (std::uint32_t x = 0; x < image.width; ++x, values += channels) {
      Integers(image, y, x).at(0, [=](auto* to) INGOT_LAMBDA {
        for (std::size_t channel = 0; channel < channels; ++channel) {
          narrower.store(values[channel], to[channel]);
        }
      });
    }
  }

  const StepContext& context_;
  const schema::Int16Recurrent& layer_;
  Image projected_;
  Image output_;
  std::uint32_t size_;
  std::uint32_t columns_;
  std::uint32_t units_;
  std::int32_t* sums_;
  std::int32_t* hidden_;
  std::int32_t* cell_;
  std::int16_t* factors_;
  Span<std::byte> dense_scratch_;
};

template <>
struct Step<schema::Op::Int16Recurrent> : PackedStep<Int16Family, schema::Int16Recurrent> {
  static bool check(const Operands& operands) {
    const auto& layer = operands.parameters<schema::Int16Recurrent>();
    const schema::Cell cell = layer.cell();
    const std::uint32_t inputs = cell == schema::Cell::Rnn ? 3 : 4;
    const std::uint32_t projections = layer.projection() == nullptr ? 0 : 1;
    if (cell > schema::Cell::MAX ||
        !operands.has(inputs + projections, inputs + projections,
                      (cell == schema::Cell::Lstm ? 2 : 1) + 2 * projections)) {
      return false;
    }
    const schema::Operand& hidden = operands.output();
    const std::uint32_t batch = hidden.width();
    const std::uint32_t size = hidden.channels();
    const std::uint32_t columns = checked_product({catalogue::gates_of(cell), size});
    const auto is_state = [&](const schema::Operand& state) {
      return is_int8_or_int16(state) && has_shape(state, 1, batch, size);
    };
    const auto are_weights = [&](std::uint32_t input, const schema::Packing* packing,
                                 std::uint32_t filters) {
      return packing != nullptr && packing->input_offset() == 0 &&
             are_sound_panels(operands.input(input), *packing, 1, filters, size);
    };
    const auto has_fourth = [&] {
      if (cell == schema::Cell::Lstm) {
        return is_state(operands.input(3)) && is_state(operands.output(1)) &&
               layer.cell_state() != nullptr && is_sound(*layer.cell_state()) &&
               layer.cell_output() != nullptr &&
               is_sound(layer.cell_output()->requantise(), operands.output(1).type());
      }
      return cell == schema::Cell::Gru ? are_weights(3, layer.candidate_packing(), size)
                                       : is_array(operands.input(3), Type::Int32, size);
    };
    return catalogue::recurrent_state_bytes(cell, batch, size) <= scratch_bytes(operands.step) &&
           is_int8_or_int16(operands.input(0)) &&
           hidden.height() == (layer.keeps_last() ? 1 : operands.input(0).height()) &&
           operands.input(0).width() == batch &&
           (projections == 0 ? operands.input(0).channels() == columns
                             : is_sound_projection(operands, columns)) &&
           are_weights(1, layer.packing(), cell == schema::Cell::Gru ? 2 * size : columns) &&
           is_state(operands.input(2)) && (inputs == 3 || has_fourth()) &&
           layer.hidden_shift() >= 1 && layer.hidden_shift() <= cell_fraction_bits &&
           is_sound(*layer.projected()) && is_sound(*layer.hidden()) &&
           is_sound(*layer.products()) &&
           is_sound(layer.hidden_output()->requantise(), hidden.type());
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    Int16Cells<variants>(context).run(rows);
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
