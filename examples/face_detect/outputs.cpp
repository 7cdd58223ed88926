#include "outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace face_detect {

std::size_t Outputs::width_of(std::size_t index) const {
  const ingot::Shape shape = network_.plan().output(index).shape;
  return shape.size() < 2 ? 1 : std::max<std::size_t>(shape[shape.size() - 1], 1);
}

std::size_t Outputs::rows_of(std::size_t index) const {
  const ingot::TensorInfo output = network_.plan().output(index);
  return output.bytes / ingot::size_of(output.type) / width_of(index);
}

std::size_t Outputs::find(std::size_t rows, std::size_t width) const {
  const auto fits = [&](std::size_t index) {
    // Scores may also come as a single row.
    return (rows_of(index) == rows && width_of(index) == width) ||
           (width == 1 && rows_of(index) == 1 && width_of(index) == rows);
  };
  std::size_t index = 0;
  while (index < is_claimed_.size() && (is_claimed_[index] || !fits(index))) {
    ++index;
  }
  return index;
}

bool Outputs::has(std::size_t rows, std::size_t width) const {
  return find(rows, width) < is_claimed_.size();
}

vision::Values Outputs::claim(std::size_t rows, std::size_t width) {
  const std::size_t index = find(rows, width);
  if (index == is_claimed_.size()) {
    throw std::runtime_error(fmt::format("it lacks an output of {} rows of {}", rows, width));
  }
  is_claimed_[index] = true;
  return network_.output(index);
}

bool Outputs::are_all_claimed() const {
  return std::count(is_claimed_.begin(), is_claimed_.end(), false) == 0;
}

}  // namespace face_detect
