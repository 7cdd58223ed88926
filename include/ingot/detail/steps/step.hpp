#pragma once

// What every kind of step provides, and the terms in which steps check their operands.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/pruning.hpp"
#include "ingot/detail/steps/context.hpp"

namespace ingot::INGOT_DETAIL {

/// A step under verification. Its operands are already known to be non-empty and in bounds; the
/// step proves that it stays within them and its scratch.
struct Operands {
  const schema::Plan& plan;
  const schema::Step& step;

  template <class Parameters>
  const Parameters& parameters() const {
    return parameters_of<Parameters>(step);
  }

  std::uint32_t input_count() const { return step.inputs()->size(); }
  const schema::Operand& input(std::uint32_t index) const { return *step.inputs()->Get(index); }
  const schema::Operand& output(std::uint32_t index = 0) const {
    return *step.outputs()->Get(index);
  }

  bool has(std::uint32_t least_inputs, std::uint32_t most_inputs, std::uint32_t outputs = 1) const {
    return input_count() >= least_inputs && input_count() <= most_inputs &&
           step.outputs()->size() == outputs;
  }

  /// Whether every input and output satisfies the predicate.
  template <class Predicate>
  bool all(Predicate predicate) const {
    for (const auto* operands : {step.inputs(), step.outputs()}) {
      for (const schema::Operand* operand : *operands) {
        if (!predicate(*operand)) {
          return false;
        }
      }
    }
    return true;
  }
};

inline bool has_shape(const schema::Operand& operand, std::uint32_t height, std::uint32_t width,
                      std::uint32_t channels) {
  return operand.height() == height && operand.width() == width && operand.channels() == channels;
}

inline bool same_shape(const schema::Operand& a, const schema::Operand& b) {
  return has_shape(a, b.height(), b.width(), b.channels());
}

inline bool broadcasts_to(const schema::Operand& from, const schema::Operand& to) {
  return (from.height() == 1 || from.height() == to.height()) &&
         (from.width() == 1 || from.width() == to.width()) &&
         (from.channels() == 1 || from.channels() == to.channels());
}

/// Whether the operand is one plain array.
inline bool is_dense(const schema::Operand& operand) {
  return operand.pixel_stride() == operand.channels() && operand.rows_held() == operand.height() &&
         (operand.space() != schema::Space::External || operand.height() == 1);
}

/// Whether the operand is a plain array of exactly so many elements.
inline bool is_array(const schema::Operand& operand, Type type, std::uint32_t count) {
  return operand.type() == type && has_shape(operand, 1, 1, count);
}

inline bool is_float16(const schema::Operand& operand) {
  return operand.type() == Type::Float16;
}

inline bool is_float32(const schema::Operand& operand) {
  return operand.type() == Type::Float32;
}

inline bool is_float64(const schema::Operand& operand) {
  return operand.type() == Type::Float64;
}

inline bool is_int8(const schema::Operand& operand) {
  return operand.type() == Type::Int8;
}

inline bool is_int16(const schema::Operand& operand) {
  return operand.type() == Type::Int16;
}

inline bool is_int8_or_int16(const schema::Operand& operand) {
  return is_int8(operand) || is_int16(operand);
}

inline bool is_bytes(const schema::Operand& operand) {
  return is_int8(operand) || operand.type() == Type::UInt8;
}

/// Whether the ordinary steps compute in that type, rather than only moving and converting it.
inline bool has_arithmetic(Type type) {
  return type == Type::Float32 || !is_float(type);
}

/// A step has `check(Operands)` and `run(StepContext, Range)`, which returns false only for an
/// index or a count out of range, or an overflow of float16. catalogue/rows.hpp says what its rows
/// are. Where catalogue/usage.hpp knows a step's variants, `run` is a template on them.
struct StepDefaults {
  /// False where this build has a faster kernel that the step's packing or scratch rules out.
  static bool is_tuned(const schema::Step& /*step*/) { return true; }
};

/// For a step whose weights a kernel family packs.
template <class Family, class Parameters>
struct PackedStep {
  static bool is_tuned(const schema::Step& step) {
    return Family::accepts(parameters_of<Parameters>(step), step);
  }

  /// The same, without asking where the variants tell.
  template <Variants variants>
  INGOT_INLINE static bool runs_tuned(const schema::Step& step) {
    return !has_any(variants, variant::portable) || is_tuned(step);
  }
};

inline namespace INGOT_ISA {

/// Specialised in this folder, once for each member of the schema's `Op`.
template <schema::Op kind>
struct Step;

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
