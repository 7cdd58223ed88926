#include "gallery.hpp"

#include <numeric>
#include <utility>

namespace face_recognise {

void Gallery::add(std::string name, Embedding face) {
  entries_.push_back({std::move(name), {face.begin(), face.end()}});
}

Match Gallery::nearest(Embedding face) const {
  Match best;
  for (const Entry& entry : entries_) {
    const float similarity = std::inner_product(face.begin(), face.end(), entry.face.begin(), 0.0F);
    if (similarity > best.similarity) {
      best = {entry.name, similarity};
    }
  }
  return best;
}

}  // namespace face_recognise
