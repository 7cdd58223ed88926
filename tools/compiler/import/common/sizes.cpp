#include "compiler/import/common/sizes.hpp"

#include <algorithm>

#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

std::int64_t bounded(std::int64_t value, std::int64_t least, std::string_view what) {
  if (value < least) {
    refuse("{} is {}, but must be at least {}", what, value, least);
  }
  if (value > limits::extent) {
    refuse("{} is {}, above the limit of {}", what, value, limits::extent);
  }
  return value;
}

void check_shape(const Shape& shape) {
  if (shape.size() > limits::rank) {
    refuse("a tensor has {} axes, above the limit of {}", shape.size(), limits::rank);
  }
  std::int64_t extent = 1;
  for (const std::int64_t size : shape) {
    if (size < 0) {
      refuse("the shape {} has a negative size", to_string(shape));
    }
    if (size > limits::extent / extent) {
      refuse("the shape {} is above the limit of {} elements", to_string(shape), limits::extent);
    }
    extent *= std::max<std::int64_t>(size, 1);
  }
}

}  // namespace ingot::compiler::importer
