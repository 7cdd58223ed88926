#pragma once

#include <cstdint>

#include "ingot/detail/catalogue/int16_scratch.hpp"
#include "ingot/detail/kernels/simd/recurrent.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Recurrent> : StepDefaults {
  static bool check(const Operands& operands) {
    const schema::Cell cell = operands.parameters<schema::Recurrent>().cell();
    const bool is_lstm = cell == schema::Cell::Lstm;
    const std::uint32_t inputs = is_lstm || cell == schema::Cell::GruLinearBeforeReset ? 4 : 3;
    if (cell > schema::Cell::MAX || !operands.has(inputs, inputs, is_lstm ? 2 : 1) ||
        !operands.all(is_float32) || !operands.all(is_dense)) {
      return false;
    }
    const schema::Operand& hidden = operands.output();
    const std::uint32_t batch = hidden.width();
    const std::uint32_t size = hidden.channels();
    const std::uint32_t gates = checked_product({catalogue::gates_of(cell), size});
    return has_shape(operands.input(0), hidden.height(), batch, gates) &&
           has_shape(operands.input(1), 1, size, gates) &&
           has_shape(operands.input(2), 1, batch, size) &&
           (inputs == 3 || has_shape(operands.input(3), 1, is_lstm ? batch : 1, size)) &&
           (!is_lstm || has_shape(operands.output(1), 1, batch, size)) &&
           checked_product({batch, gates}) <= scratch_bytes(operands.step) / sizeof(float);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& recurrent = context.parameters<schema::Recurrent>();
    const Image projected = context.input(0);
    const Image hidden = context.output(0);
    const float* fourth = context.input(3).row<float>(0);
    auto* cell = context.output(1).row<float>(0);
    const auto time_of = [&](std::uint32_t count) {
      return recurrent.reverse() ? hidden.height - 1 - count : count;
    };
    using Cell = schema::Cell;
    using OwnStep = CellStep<only_of(variants, variant::any_gemm)>;
    OwnStep step{hidden.width,
                 hidden.channels,
                 catalogue::gates_of(recurrent.cell()),
                 context.input(1).row<float>(0),
                 nullptr,
                 rows.begin == 0 ? context.input(2).row<float>(0)
                                 : hidden.row<float>(time_of(rows.begin - 1)),
                 nullptr,
                 context.scratch<float>(),
                 context.plan.pipeline()};
    for (std::uint32_t count = rows.begin; count < rows.end; ++count) {
      const std::uint32_t time = time_of(count);
      step.projected = projected.row<float>(time);
      step.hidden = hidden.row<float>(time);
      if (is_one_of<variants, Cell::Rnn>(recurrent.cell())) {
        step.rnn();
      } else if (is_one_of<variants, Cell::Gru>(recurrent.cell())) {
        step.gru();
      } else if (is_one_of<variants, Cell::GruLinearBeforeReset>(recurrent.cell())) {
        step.gru_linear_before_reset(fourth);
      } else if (is_one_of<variants, Cell::Lstm>(recurrent.cell())) {
        step.lstm(count == 0 ? fourth : cell, cell, recurrent.cell_clip());
      }
      step.previous = step.hidden;
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
