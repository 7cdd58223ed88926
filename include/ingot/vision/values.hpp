// A model's output as real numbers, whether it holds floats or quantised integers.
//
//     std::size_t count_likely(const std::int8_t* scores, std::size_t count) {
//       const ingot::vision::Values values(scores, /*scale=*/1.0F / 256, /*zero_point=*/-128);
//       std::size_t likely = 0;
//       values.each_at_least(0.5F, count, 1, [&](std::size_t) { ++likely; });
//       return likely;
//     }
//
// `Values` owns nothing and knows no length, so indices are not checked.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/status.hpp"
#include "ingot/tensor.hpp"
#include "ingot/type.hpp"

namespace ingot::vision {

class Values {
 public:
  /// Stands for an output that the model lacks.
  INGOT_PER_BUILD constexpr Values() = default;
  INGOT_PER_BUILD constexpr Values(const float* floats) : data_(floats) {}

  /// A level q stands for (q - zero_point) x scale. The scale must be positive.
  template <class Level>
  INGOT_PER_BUILD constexpr Values(const Level* levels, float scale, std::int32_t zero_point)
      : Values(levels, type_of<Level>(), scale, zero_point) {
    static_assert(std::is_integral_v<Level> && reads(type_of<Level>()));
  }

  /// An output of an open `Interpreter`, with the type and scale that its plan records.
  template <class Net>
  INGOT_PER_BUILD static Result<Values> of(const Net& net, std::size_t output) {
    using ingot::detail::operator<<;
    const TensorInfo info = net.plan().output(output);
    Error error(ErrorCode::wrong_tensor);
    if (output >= net.plan().output_count()) {
      return error << "the plan has no output " << output;
    }
    if (!reads(info.type)) {
      return error << "output '" << info.name << "' is " << name_of(info.type)
                   << ", which no decoder reads";
    }
    return Values(net.output_bytes(output).data(), info.type, info.scale == 0 ? 1 : info.scale,
                  info.zero_point);
  }

  INGOT_PER_BUILD constexpr explicit operator bool() const { return data_ != nullptr; }

  [[nodiscard]] INGOT_PER_BUILD float operator[](std::size_t index) const {
    return type_ == Type::Float32 ? as<float>()[index] : real(level(index));
  }

  /// The values that follow the first `count`.
  [[nodiscard]] INGOT_PER_BUILD Values operator+(std::size_t count) const {
    return {as<std::byte>() + count * size_of(type_), type_, scale_, zero_point_};
  }

  /// Calls `visit(row)` for each of `rows` rows of `width` values whose first is at least
  /// `threshold`. Integers are compared as they are, with a threshold that is quantised once.
  template <class Visit>
  INGOT_PER_BUILD void each_at_least(float threshold, std::size_t rows, std::size_t width,
                                     Visit visit) const {
    const std::int32_t lowest = type_ == Type::Float32 ? 0 : lowest_level(threshold);
    for (std::size_t row = 0; (row = find(threshold, lowest, row, rows, width)) < rows; ++row) {
      visit(row);
    }
  }

 private:
  INGOT_PER_BUILD constexpr Values(const void* data, Type type, float scale,
                                   std::int32_t zero_point)
      : data_(data), type_(type), scale_(scale), zero_point_(zero_point) {}

  INGOT_PER_BUILD static constexpr bool reads(Type type) {
    return type == Type::Float32 || type == Type::Int8 || type == Type::UInt8 ||
           type == Type::Int16 || type == Type::Int32 || type == Type::Int64;
  }

  template <class T>
  [[nodiscard]] INGOT_PER_BUILD const T* as() const {
    return static_cast<const T*>(data_);
  }

  [[nodiscard]] INGOT_PER_BUILD std::int32_t level(std::size_t index) const {
    switch (type_) {
      case Type::Int8:
        return as<std::int8_t>()[index];
      case Type::UInt8:
        return as<std::uint8_t>()[index];
      case Type::Int16:
        return as<std::int16_t>()[index];
      case Type::Int32:
        return as<std::int32_t>()[index];
      default:
        return static_cast<std::int32_t>(as<std::int64_t>()[index]);  // These count pixels.
    }
  }

  [[nodiscard]] INGOT_PER_BUILD float real(std::int32_t level) const {
    return (static_cast<float>(level) - static_cast<float>(zero_point_)) * scale_;
  }

  /// Bisection agrees with `real` at every level, where a division could round either way.
  [[nodiscard]] INGOT_PER_BUILD std::int32_t lowest_level(float threshold) const {
    std::int32_t lowest = 1 << 24;
    for (std::int32_t step = lowest; step > 0; step /= 2) {
      if (ingot::detail::is_at_most(threshold, real(lowest - step))) {
        lowest -= step;
      }
    }
    return lowest;
  }

  /// The first row from `row` on that passes, or `rows`.
  [[nodiscard]] INGOT_PER_BUILD std::size_t find(float threshold, std::int32_t lowest,
                                                 std::size_t row, std::size_t rows,
                                                 std::size_t width) const {
    const auto first_that = [&](auto passes) {
      while (row < rows && !passes(row * width)) {
        ++row;
      }
      return row;
    };
    if (type_ == Type::Float32) {
      return first_that(
          [&](std::size_t at) { return ingot::detail::is_at_most(threshold, as<float>()[at]); });
    }
    if (type_ == Type::Int8) {
      return first_that([&](std::size_t at) { return as<std::int8_t>()[at] >= lowest; });
    }
    return first_that([&](std::size_t at) { return level(at) >= lowest; });
  }

  const void* data_ = nullptr;
  Type type_ = Type::Float32;
  float scale_ = 1;
  std::int32_t zero_point_ = 0;
};

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
