#include "engine/scaled.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace ingot::engine {
namespace {

using compiler::Array;

template <class From, class Convert>
Array converted(const Array& array, const Convert& convert) {
  const Span<const From> values = compiler::view_as<From>(array.bytes);
  std::vector<decltype(convert(From()))> results(values.size());
  std::transform(values.begin(), values.end(), results.begin(), convert);
  return Array::of(array.shape, results);
}

/// Calls `work` with a zero of the port's type.
template <class Work>
Array with_integer_of(const TensorInfo& port, const Work& work) {
  switch (port.type) {
    case Type::Int8:
      return work(std::int8_t{});
    case Type::UInt8:
      return work(std::uint8_t{});
    case Type::Int16:
      return work(std::int16_t{});
    default:
      return work(std::uint16_t{});
  }
}

}  // namespace

bool stands_for(const TensorInfo& port, Type type) {
  const bool is_narrow = port.type == Type::Int8 || port.type == Type::UInt8 ||
                         port.type == Type::Int16 || port.type == Type::UInt16;
  return is_narrow && port.scale != 0 && (type == Type::Float32 || type == Type::Float64);
}

Array quantised(const Array& reals, const TensorInfo& port) {
  const Array floats = reals.type == Type::Float64 ? narrowed(reals) : reals;
  return with_integer_of(port, [&](auto zero) {
    using Integer = decltype(zero);
    using Limits = std::numeric_limits<Integer>;
    return converted<float>(floats, [&](float real) {
      const double steps = std::nearbyint(real / port.scale);
      const double level = (std::isnan(steps) ? 0 : steps) + port.zero_point;
      return static_cast<Integer>(std::clamp<double>(level, Limits::min(), Limits::max()));
    });
  });
}

Array dequantised(const Array& integers, const TensorInfo& port) {
  return with_integer_of(port, [&](auto zero) {
    return converted<decltype(zero)>(integers, [&](std::int64_t level) {
      return static_cast<float>(level - port.zero_point) * port.scale;
    });
  });
}

Array narrowed(const Array& doubles) {
  return converted<double>(doubles, [](double value) { return static_cast<float>(value); });
}

}  // namespace ingot::engine
