#pragma once

// What a running step sees: its parameters, and its operands with their addresses resolved.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/steps/memory.hpp"
#include "ingot/run_options.hpp"

namespace ingot::INGOT_DETAIL {

struct StepContext {
  const schema::Plan& plan;
  const schema::Step& step;
  const Memory& memory;
  const RunOptions& options;
  std::size_t thread = 0;

  template <class Parameters>
  const Parameters& parameters() const {
    return parameters_of<Parameters>(step);
  }

  /// Absent if the step has no such operand.
  Image input(std::uint32_t index) const { return resolve(*step.inputs(), index); }
  Image output(std::uint32_t index = 0) const { return resolve(*step.outputs(), index); }

  /// This thread's own; null if the step has none.
  template <class T>
  T* scratch() const {
    const schema::Scratch* own = step.scratch();
    return own == nullptr
               ? nullptr
               : reinterpret_cast<T*>(address_of(memory, own->offset()) + thread * own->bytes());
  }
  INGOT_NOINLINE Span<std::byte> whole_scratch() const {
    return {scratch<std::byte>(), scratch_bytes(step)};
  }

 private:
  Image resolve(const flatbuffers::Vector<const schema::Operand*>& operands,
                std::uint32_t index) const {
    if (index >= operands.size()) {
      return {};
    }
    const schema::Operand& operand = *operands.Get(index);
    std::size_t row_stride =
        std::size_t{operand.width()} * operand.pixel_stride() * size_of(operand.type());
    const std::byte* base = nullptr;
    if (operand.space() == schema::Space::Arena) {
      base = address_of(memory, operand.offset());
    } else if (operand.space() == schema::Space::Constants) {
      base = reinterpret_cast<const std::byte*>(plan.constants()->data()) + operand.offset();
    } else {
      const auto& external = memory.external[port_at(*plan.inputs(), operand.offset()).offset()];
      base = external.data;
      row_stride = external.row_stride;
    }
    // Verification keeps outputs in the arena, so nothing is written through this cast.
    return {const_cast<std::byte*>(base),
            row_stride,
            operand.height(),
            operand.width(),
            operand.channels(),
            operand.pixel_stride(),
            operand.rows_held(),
            operand.type()};
  }
};

}  // namespace ingot::INGOT_DETAIL
