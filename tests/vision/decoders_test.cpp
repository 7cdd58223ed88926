#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <set>
#include <tuple>
#include <vector>

#include "ingot/vision/blazeface.hpp"
#include "ingot/vision/face_rows.hpp"
#include "ingot/vision/pyramid.hpp"
#include "ingot/vision/retinaface.hpp"
#include "ingot/vision/scrfd.hpp"
#include "ingot/vision/ultraface.hpp"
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

TEST_CASE_FIXTURE(Found, "SCRFD: distances from a cell's corner become a box") {
  static_assert(scrfd::anchor_count({640, 640}, 8, 2) == 12800);
  constexpr Size input{48, 32};
  std::array<float, 12> scores{not_a_number};
  std::array<float, 48> boxes{};
  std::array<float, 120> landmarks{};
  constexpr std::size_t anchor = 11;  // The second of the cell whose corner is at (32, 16).
  scores[anchor] = 0.5F;
  for (std::size_t side = 0; side < 4; ++side) {
    boxes[4 * anchor + side] = 0.25F * static_cast<float>(side + 1);
  }
  landmarks[10 * anchor + 4] = -1;

  scrfd::decode({16, 2, scores.data(), boxes.data(), landmarks.data()}, input, {}, 0.5F, faces);
  scrfd::decode({16, 2, scores.data(), boxes.data(), {}}, input, {0.5F, {}}, 0.5F, faces);

  REQUIRE(faces.size() == 2);
  check_box(faces[0].box, {28, 8, 44, 32});
  check_point(faces[0].landmarks.value_or(Landmarks{})[2], {16, 16});
  check_box(faces[1].box, {56, 16, 88, 64});
  CHECK_FALSE(faces[1].landmarks);
}

TEST_CASE_FIXTURE(Found, "UltraFace: corners are fractions, and offsets count from a prior") {
  static_assert(ultraface::anchor_count({640, 480}) == 17640);
  constexpr Size input{320, 240};
  constexpr std::size_t anchors = ultraface::anchor_count(input);
  static_assert(anchors == 4420);
  std::vector<float> scores(2 * anchors);
  std::vector<float> boxes(4 * anchors);
  scores.back() = 0.75F;  // Its prior is centred on (288, 210), and cut to 256 x 240.
  std::copy_n(std::array{0.25F, 0.5F, 0.75F, 1.0F}.begin(), 4, boxes.end() - 4);
  ultraface::decode({scores.data(), boxes.data()}, input, {}, 0.7F, faces);
  CHECK(ultraface::form_of(boxes.data(), input) == ultraface::Boxes::corners);

  for (std::size_t at = 0; at < boxes.size(); at += 4) {
    std::copy_n(std::array{-1.25F, 1.0F, 5 * std::log(0.5F), 0.0F}.begin(), 4, &boxes[at]);
  }
  ultraface::decode({scores.data(), boxes.data(), ultraface::Boxes::offsets}, input, {}, 0.7F,
                    faces);
  CHECK(ultraface::form_of(boxes.data(), input) == ultraface::Boxes::offsets);

  REQUIRE(faces.size() == 2);
  check_box(faces[0].box, {80, 120, 240, 240});
  check_box(faces[1].box, {192, 114, 320, 354});
}

TEST_CASE_FIXTURE(Found, "BlazeFace: the front and back models share their grids") {
  std::vector<float> logits(896, -1);
  std::vector<float> boxes(896 * 16);
  constexpr std::size_t anchor = 512 + 6 * 10 + 5;  // Row 1, column 2 of the coarse grid.
  logits[0] = not_a_number;
  logits[anchor] = std::log(3.0F);
  std::copy_n(std::array<float, 12>{2, -4, 20, 10, -5, 0, 5, 0, 0, 2, 0, 4}.begin(), 12,
              &boxes[16 * anchor]);
  const auto decode = [&](int side, float threshold) {
    for (const blazeface::Head& head : blazeface::split(logits.data(), boxes.data())) {
      blazeface::decode(head, {side, side}, {}, threshold, faces);
    }
  };
  decode(128, 0.74F);
  decode(256, 0.5F);
  decode(128, 0.76F);
  decode(128, 1);

  REQUIRE(faces.size() == 2);
  CHECK(faces[0].score == doctest::Approx(0.75));
  check_box(faces[0].box, {32, 15, 52, 25});
  check_box(faces[1].box, {72, 39, 92, 49});
  const Landmarks landmarks = faces[0].landmarks.value_or(Landmarks{});
  check_point(landmarks[2], {40, 26});
  check_point(landmarks[3], {35.86F, 28});
  check_point(landmarks[4], {44.14F, 28});
  decode(128, 0);
  CHECK(faces.size() == 2 + 895);
}

TEST_CASE_FIXTURE(Found, "rows: fractions or pixels, in either order, from one output or several") {
  const std::array<float, 15> fractions{0.1F, 0.2F, 0.5F, 1, 0.9F, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0.1F};
  face_rows::Columns one;
  one.box = {fractions.data(), 5};
  one.score = {fractions.data() + 4, 5};
  face_rows::decode(one, 3, {200, 100}, {}, 0.5F, faces);
  REQUIRE(faces.size() == 1);
  CHECK(faces[0].score == 0.9F);
  check_box(faces[0].box, {20, 20, 100, 100});

  const std::array<std::int64_t, 4> pixels{10, 20, 30, 40};
  const std::array<std::int64_t, 10> points{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  face_rows::Columns several;
  several.box = {{pixels.data(), 1, 0}, 4, true};
  several.box_has_size = true;
  several.landmarks = {{points.data(), 1, 0}, 10, true};
  face_rows::decode(several, 0, {200, 100}, {}, 0.5F, faces);
  face_rows::decode(several, 1, {200, 100}, {0.5F, {}}, 0.5F, faces);
  REQUIRE(faces.size() == 2);
  check_box(faces[1].box, {40, 20, 120, 80});
  check_point(faces[1].landmarks.value_or(Landmarks{})[4], {20, 18});
}

/// Random levels, and the floats that they stand for.
template <class Level>
struct Levels {
  Levels(float scale, std::int32_t zero_point) {
    std::minstd_rand random(static_cast<unsigned>(zero_point + 1000));
    for (std::size_t index = 0; index < levels.size(); ++index) {
      levels[index] = static_cast<Level>(random() >> 8U);
      floats[index] = static_cast<float>(levels[index] - zero_point) * scale;
    }
    both = {Values(floats.data()), Values(levels.data(), scale, zero_point)};
  }

  std::vector<Level> levels = std::vector<Level>(896 * 16);
  std::vector<float> floats = std::vector<float>(levels.size());
  std::array<Values, 2> both;
};

TEST_CASE_TEMPLATE("a quantised threshold passes exactly the levels that reach it", Level,
                   std::int8_t, std::uint8_t, std::int16_t) {
  const Levels<Level> scores(0.0037F, 3);
  std::vector<float> thresholds{-1e30F, 1e30F, not_a_number};
  for (std::size_t index = 0; index < 40; ++index) {
    thresholds.push_back(scores.floats[index]);
    thresholds.push_back(std::nextafter(scores.floats[index], 1e30F));
  }
  for (const float threshold : thresholds) {
    std::vector<std::size_t> expected;
    for (std::size_t row = 0; row < 200; ++row) {
      if (scores.floats[2 * row] >= threshold) {
        expected.push_back(row);
      }
    }
    for (const Values& values : scores.both) {
      std::vector<std::size_t> rows;
      values.each_at_least(threshold, 200, 2, [&](std::size_t row) { rows.push_back(row); });
      CHECK(rows == expected);
    }
  }
}

TEST_CASE("every decoder finds in int8 outputs what it finds in their floats") {
  const Levels<std::int8_t> scores(1.0F / 255, -128);
  const Levels<std::int8_t> offsets(0.02F, 7);
  constexpr Size input{64, 48};
  std::array<std::array<Found, 5>, 2> found;
  for (std::size_t type = 0; type < 2; ++type) {
    const Values score = scores.both[type];
    const Values offset = offsets.both[type];
    auto& [a, b, c, d, e] = found[type];
    yunet::decode({8, score, score + 99, offset, offset + 5}, input, {}, 0.6F, a.faces);
    retinaface::decode({offset, score, offset + 5}, input, {}, 0.6F, b.faces);
    scrfd::decode({8, 2, score, offset, offset + 5}, input, {}, 0.6F, c.faces);
    ultraface::decode({score, offset, ultraface::Boxes::offsets}, input, {}, 0.6F, d.faces);
    blazeface::decode(blazeface::split(offset, offset)[1], input, {}, 0.6F, e.faces);
  }
  for (std::size_t family = 0; family < 5; ++family) {
    CAPTURE(family);
    const FaceList& expected = found[0][family].faces;
    const FaceList& actual = found[1][family].faces;
    CHECK(expected.size() > 5);
    REQUIRE(actual.size() == expected.size());
    for (std::size_t index = 0; index < actual.size(); ++index) {
      CHECK(actual[index].score == doctest::Approx(expected[index].score));
      check_box(actual[index].box, expected[index].box);
      check_point(actual[index].landmarks.value_or(Landmarks{})[4],
                  expected[index].landmarks.value_or(Landmarks{})[4]);
    }
  }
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
