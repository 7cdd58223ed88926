#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/suppress.hpp"
#include "ingot/detail/steps/counted/count.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::NonMaxSuppression> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(5, 6, 2) || !operands.all(is_dense)) {
      return false;
    }
    const schema::Operand& boxes = operands.input(0);
    const schema::Operand& scores = operands.input(1);
    const schema::Operand& selected = operands.output(0);
    const bool boxes_first = operands.parameters<schema::NonMaxSuppression>().boxes_first();
    return is_float32(boxes) && is_float32(scores) && boxes.channels() == 4 &&
           scores.height() == boxes.height() &&
           (boxes_first ? scores.width() : scores.channels()) == boxes.width() &&
           is_count(operands.input(2)) && is_count(operands.input(3)) &&
           is_array(operands.input(4), Type::Float32, 1) &&
           is_array(operands.input(operands.input_count() - 1), Type::Float32, 1) &&
           selected.type() == Type::Int64 && has_shape(selected, 1, selected.width(), 3) &&
           is_count(operands.output(1)) &&
           (boxes_first ? boxes.height() : boxes.width()) <=
               scratch_bytes(operands.step) / sizeof(std::uint32_t);
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const auto& how = context.parameters<schema::NonMaxSuppression>();
    const Image boxes = context.input(0);
    const Image scores = context.input(1);
    const Image selected = context.output(0);
    const auto most = read_as<std::int64_t>(context.input(3).base);
    Suppression job;
    job.centred = how.centred();
    job.count = read_count(context, 2);
    job.most_overlap = read_as<float>(context.input(4).base);
    job.least_score = context.input(5).base;
    if (job.count > (how.boxes_first() ? boxes.height : boxes.width)) {
      return false;
    }
    const std::uint32_t batches = how.boxes_first() ? boxes.width : boxes.height;
    const std::uint32_t classes = how.boxes_first() ? scores.channels : scores.width;
    std::uint32_t total = 0;
    for (std::uint32_t line = 0; line < batches * classes && most > 0 && total <= selected.width;
         ++line) {
      const std::uint32_t batch = line / classes;
      if (how.boxes_first()) {
        job.boxes = {boxes.base + batch * pixel_bytes(boxes), boxes.row_stride};
        job.scores = {scores.base + line * sizeof(float), scores.row_stride};
      } else {
        job.boxes = {boxes.row<std::byte>(batch), pixel_bytes(boxes)};
        job.scores = {scores.base + line * pixel_bytes(scores), sizeof(float)};
      }
      const std::uint32_t before = total;
      job.run(context.scratch<std::uint32_t>(), [&](std::uint32_t index) {
        if (total < selected.width) {
          const std::int64_t row[] = {batch, line % classes, index};
          std::memmove(selected.base + total * sizeof row, row, sizeof row);
        }
        return ++total <= selected.width && total - before < most;
      });
    }
    write_as(context.output(1).base, std::int64_t{total});
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
