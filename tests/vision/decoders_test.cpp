#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>
#include <vector>

#include "ingot/vision/pyramid.hpp"
#include "ingot/vision/retinaface.hpp"
#include "ingot/vision/yunet.hpp"

namespace ingot::vision {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

struct Found {
  std::vector<Face> storage = std::vector<Face>(4096);
  FaceList faces{storage.data(), storage.size()};
};

void check_point(Point actual, Point expected) {
  CHECK(actual.x == doctest::Approx(expected.x));
  CHECK(actual.y == doctest::Approx(expected.y));
}

void check_box(const Box& actual, const Box& expected) {
  check_point({actual.left, actual.top}, {expected.left, expected.top});
  check_point({actual.right, actual.bottom}, {expected.right, expected.bottom});
}

TEST_CASE_FIXTURE(Found, "YuNet: a cell becomes a box and landmarks in the picture") {
  constexpr Size input{64, 32};
  constexpr std::size_t cells = yunet::cell_count(input, 16);
  static_assert(cells == 8);
  std::array<float, cells> classes{not_a_number, 1};
  std::array<float, cells> objects{1, 0.3F};
  std::array<float, 4 * cells> boxes{};
  std::array<float, 10 * cells> landmarks{};
  constexpr std::size_t cell = 6;  // Row 1, column 2.
  classes[cell] = 0.64F;
  objects[cell] = 1.5F;
  boxes[4 * cell] = 0.5F;
  boxes[4 * cell + 3] = std::log(2.0F);
  landmarks[10 * cell + 8] = 1;
  landmarks[10 * cell + 9] = -0.5F;

  yunet::decode({16, classes.data(), objects.data(), boxes.data(), landmarks.data()}, input,
                {0.5F, {}}, 0.6F, faces);

  REQUIRE(faces.size() == 1);
  CHECK(faces[0].score == doctest::Approx(0.8));
  check_box(faces[0].box, {64, 0, 96, 64});
  check_point(faces[0].landmarks.value_or(Landmarks{})[4], {96, 16});
}

TEST_CASE_FIXTURE(Found, "RetinaFace: an anchor becomes a box and landmarks in the picture") {
  static_assert(retinaface::anchor_count({640, 640}) == 16800);
  constexpr Size input{40, 32};  // Grids of 5 x 4, 3 x 2 and 2 x 1: part cells count.
  constexpr std::size_t anchors = retinaface::anchor_count(input);
  static_assert(anchors == 56);
  std::array<float, 4 * anchors> boxes{};
  std::array<float, 2 * anchors> scores{1, not_a_number};
  std::array<float, 10 * anchors> landmarks{};
  constexpr std::size_t anchor = 51;  // The 128-pixel anchor of the cell centred on (40, 24).
  scores[2 * anchor + 1] = 0.9F;
  boxes[4 * anchor] = 1.25F;
  boxes[4 * anchor + 3] = 5 * std::log(0.5F);
  landmarks[10 * anchor + 3] = 2.5F;

  retinaface::decode({boxes.data(), scores.data(), landmarks.data()}, input, {2, {}}, 0.5F, faces);

  REQUIRE(faces.size() == 1);
  CHECK(faces[0].score == 0.9F);
  check_box(faces[0].box, {-4, -4, 60, 28});
  check_point(faces[0].landmarks.value_or(Landmarks{})[1], {20, 28});
}

TEST_CASE("pyramid: tiles of any size score the same windows, each once") {
  const auto windows_scored = [](Size picture, Size tile) {
    Found found;
    const Size grid = pyramid::score_grid(tile);
    const std::vector<float> scores(static_cast<std::size_t>(grid.width * grid.height), 1);
    pyramid::Tiles tiles(picture, tile, 24);
    while (const auto placement = tiles.next()) {
      pyramid::decode(scores.data(), tile, *placement, picture, 0.5F, found.faces);
    }
    std::set<std::tuple<float, float, float>> windows;
    for (const Face& face : found.faces) {
      windows.emplace(face.box.left, face.box.top, face.box.right);
    }
    CHECK(windows.size() == found.faces.size());
    return windows;
  };
  CHECK(windows_scored({24, 24}, {96, 96}).size() == 1);
  CHECK(windows_scored({32, 24}, {96, 96}).size() == 3);
  for (const Size picture : {Size{131, 77}, Size{30, 200}}) {
    const auto whole = windows_scored(picture, {256, 256});
    CHECK(whole.size() > 100);
    CHECK(windows_scored(picture, {24, 24}) == whole);
    CHECK(windows_scored(picture, {50, 37}) == whole);
  }
}

TEST_CASE("pyramid: there are no tiles where no window can be scored") {
  CHECK_FALSE(pyramid::Tiles({10, 500}, {96, 96}, 24).next());
  CHECK_FALSE(pyramid::Tiles({0, 0}, {96, 96}, 24).next());
  CHECK_FALSE(pyramid::Tiles({500, 500}, {96, 23}, 24).next());
  CHECK_FALSE(pyramid::Tiles({500, 500}, {96, 96}, 0).next());
  CHECK_FALSE(pyramid::Tiles({500, 500}, {96, 96}, not_a_number).next());
}

TEST_CASE_FIXTURE(Found, "pyramid: merge averages a cluster and drops a lone window") {
  faces.add({{0, 0, 24, 24}, 0.8F, {}});
  faces.add({{100, 100, 124, 124}, 1, {}});
  faces.add({{6, 3, 30, 27}, 0.9F, {}});
  faces.add({{0, 0, 48, 48}, 0.7F, {}});
  pyramid::merge(faces, 3);
  REQUIRE(faces.size() == 1);
  CHECK(faces[0].score == 0.9F);
  check_box(faces[0].box, {2, 1, 34, 33});
}

}  // namespace
}  // namespace ingot::vision
