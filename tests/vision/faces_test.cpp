#include "ingot/vision/faces.hpp"

#include <doctest/doctest.h>

#include <array>
#include <vector>

namespace ingot::vision {
namespace {

Face square_at(float left, float score) {
  return {{left, 0, left + 10, 10}, score, {}};
}

std::vector<float> scores_of(const FaceList& faces) {
  std::vector<float> scores;
  for (const Face& face : faces) {
    scores.push_back(face.score);
  }
  return scores;
}

TEST_CASE("intersection over union") {
  const Box box{0, 0, 10, 10};
  CHECK(intersection_over_union(box, box) == 1);
  CHECK(intersection_over_union(box, {5, 0, 15, 10}) == doctest::Approx(1.0 / 3));
  CHECK(intersection_over_union(box, {20, 20, 30, 30}) == 0);
  CHECK(intersection_over_union({}, {}) == 0);
}

TEST_CASE("suppress keeps the best of overlapping faces, and a dropped face drops no other") {
  std::array<Face, 4> storage;
  FaceList faces(storage.data(), storage.size());
  faces.add(square_at(8, 0.7F));
  faces.add(square_at(4, 0.8F));
  faces.add(square_at(50, 0.75F));
  faces.add(square_at(0, 0.9F));
  suppress(faces);
  CHECK(scores_of(faces) == std::vector<float>{0.9F, 0.75F, 0.7F});
}

TEST_CASE("a full face list keeps the highest scores, and says that it overflowed") {
  std::array<Face, 2> storage;
  FaceList faces(storage.data(), storage.size());
  faces.add(square_at(0, 0.5F));
  faces.add(square_at(20, 0.6F));
  CHECK_FALSE(faces.overflowed());
  faces.add(square_at(40, 0.9F));
  faces.add(square_at(60, 0.1F));
  suppress(faces);
  CHECK(scores_of(faces) == std::vector<float>{0.9F, 0.6F});
  CHECK(faces.overflowed());
  faces.clear();
  CHECK(faces.size() == 0);
  CHECK_FALSE(faces.overflowed());
}

TEST_CASE("a face list without storage stays empty") {
  FaceList faces(nullptr, 0);
  faces.add(square_at(0, 1));
  suppress(faces);
  CHECK(faces.size() == 0);
  CHECK(faces.overflowed());
}

}  // namespace
}  // namespace ingot::vision
