// Detected faces, and the suppression of duplicates.
//
//     std::size_t count_apart(const ingot::vision::Face& one, const ingot::vision::Face& other) {
//       ingot::vision::Face storage[2];
//       ingot::vision::FaceList faces(storage, 2);
//       faces.add(one);
//       faces.add(other);
//       suppress(faces);
//       return faces.size();
//     }
//
// Nothing here allocates: a list lies in the caller's storage, which must outlive it.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/vision/geometry.hpp"

namespace ingot::vision {

/// Both eyes, the nose, and both corners of the mouth; each pair from the picture's left.
using Landmarks = std::array<Point, 5>;

/// A face, in the picture's pixels. Its box may reach past the picture's edge.
struct Face {
  Box box;
  float score = 0;  ///< From 0 to 1.
  std::optional<Landmarks> landmarks;
};

/// A list of faces in the caller's storage. Decoders add candidates; suppression then thins them.
class FaceList {
 public:
  INGOT_PER_BUILD FaceList(Face* storage, std::size_t capacity)
      : storage_(storage), capacity_(capacity) {}

  [[nodiscard]] INGOT_PER_BUILD const Face* begin() const { return storage_; }
  [[nodiscard]] INGOT_PER_BUILD const Face* end() const { return storage_ + size_; }
  [[nodiscard]] INGOT_PER_BUILD std::size_t size() const { return size_; }
  [[nodiscard]] INGOT_PER_BUILD const Face& operator[](std::size_t index) const {
    return storage_[index];
  }

  /// Whether a candidate was dropped for lack of room since the last `clear`.
  [[nodiscard]] INGOT_PER_BUILD bool overflowed() const { return overflowed_; }

  INGOT_PER_BUILD void clear() {
    size_ = 0;
    overflowed_ = false;
  }

  /// A full list keeps the highest scores. A score that is NaN is no face.
  INGOT_PER_BUILD void add(const Face& face) {
    if (ingot::detail::is_nan(face.score)) {
      return;
    }
    if (size_ < capacity_) {
      storage_[size_++] = face;
      return;
    }
    overflowed_ = true;
    Face* weakest = std::min_element(storage_, storage_ + size_, scores_lower);
    if (size_ > 0 && scores_lower(*weakest, face)) {
      *weakest = face;
    }
  }

  /// Replaces each group of faces by at most one, leaving the list in falling order of its groups'
  /// best scores. A group is the best face that is left, and all for which `belongs(best, other)`.
  /// `summarise(first, last)` gets a group, best first, and returns a `std::optional<Face>`.
  template <class Belongs, class Summarise>
  INGOT_PER_BUILD void reduce_groups(Belongs belongs, Summarise summarise) {
    Face* const last = storage_ + size_;
    Face* first = storage_;
    size_ = 0;
    while (first != last) {
      std::iter_swap(first, std::max_element(first, last, scores_lower));
      Face* const rest = std::partition(first + 1, last,
                                        [&](const Face& other) { return belongs(*first, other); });
      if (const std::optional<Face> summary = summarise(first, rest)) {
        storage_[size_++] = *summary;
      }
      first = rest;
    }
  }

 private:
  INGOT_PER_BUILD static bool scores_lower(const Face& first, const Face& second) {
    return first.score < second.score;
  }

  Face* storage_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  bool overflowed_ = false;
};

/// Non-maximum suppression: drops each face whose intersection over union with a better, kept face
/// exceeds `max_overlap`. The rest are left best first.
INGOT_PER_BUILD inline void suppress(FaceList& faces, float max_overlap = 0.3F) {
  faces.reduce_groups(
      [max_overlap](const Face& best, const Face& other) {
        return intersection_over_union(best.box, other.box) > max_overlap;
      },
      [](const Face* best, const Face* /*last*/) { return std::optional<Face>(*best); });
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
