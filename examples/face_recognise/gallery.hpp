#pragma once

#include <cstddef>
#include <ingot/span.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace face_recognise {

/// Values that stand for a face, scaled to a length of 1.
using Embedding = ingot::Span<const float>;

struct Match {
  std::string_view name;
  /// The cosine of the angle between two embeddings, from -1 to 1.
  float similarity = -1;
};

/// The faces that have names. A name may have several.
class Gallery {
 public:
  void add(std::string name, Embedding face);
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// The most similar face. It allocates nothing, and the name lasts until the next `add`.
  [[nodiscard]] Match nearest(Embedding face) const;

 private:
  struct Entry {
    std::string name;
    std::vector<float> face;
  };

  std::vector<Entry> entries_;
};

}  // namespace face_recognise
