#pragma once

#include <cstddef>
#include <vector>

#include "network.hpp"

namespace face_detect {

/// A network's outputs, which a decoder claims one by one. Exports differ in their outputs' names,
/// order and axes of 1, so each is known only by its rows and their width.
class Outputs {
 public:
  explicit Outputs(const Network& network)
      : network_(network), is_claimed_(network.plan().output_count()) {}

  [[nodiscard]] bool has(std::size_t rows, std::size_t width) const;
  /// The first such output that is still unclaimed. Throws if there is none.
  vision::Values claim(std::size_t rows, std::size_t width);
  void claim_all() { is_claimed_.assign(is_claimed_.size(), true); }
  [[nodiscard]] bool are_all_claimed() const;

  /// The values in each of an output's rows. A vector has one in each.
  [[nodiscard]] std::size_t width_of(std::size_t index) const;
  /// The most that it can have.
  [[nodiscard]] std::size_t rows_of(std::size_t index) const;

 private:
  [[nodiscard]] std::size_t find(std::size_t rows, std::size_t width) const;

  const Network& network_;
  std::vector<bool> is_claimed_;
};

}  // namespace face_detect
