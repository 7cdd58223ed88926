#include "ingot/vision/resample.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace ingot::vision {
namespace {

using Bytes = std::vector<std::uint8_t>;

Picture grey_picture(const Bytes& pixels, Size size) {
  return {pixels.data(), size, 1, static_cast<std::size_t>(size.width)};
}

template <class Value = std::uint8_t>
std::vector<Value> resampled(const Picture& picture, const Placement& placement,
                             const InputFormat& format) {
  const int count = format.size.width * format.size.height * channel_count(format.colours);
  std::vector<Value> input(static_cast<std::size_t>(count), Value{77});
  resample(picture, placement, format, input.data());
  return input;
}

TEST_CASE("letterbox fits the tighter side, and boxes map back to the picture") {
  CHECK(letterbox({200, 100}, {50, 50}).scale == 0.25F);
  CHECK(letterbox({10, 20}, {80, 40}).scale == 2);
  const Box box = Placement{0.5F, {10, 20}}.to_picture(Box{1, 2, 3, 4});
  CHECK(box.left == 22);
  CHECK(box.top == 44);
  CHECK(box.right == 26);
  CHECK(box.bottom == 48);
}

TEST_CASE("resample averages areas when shrinking") {
  const Bytes pixels{0, 90, 30, 60, 150, 90};
  const Picture picture = grey_picture(pixels, {3, 2});
  CHECK(resampled(picture, {0.5F, {}}, {{1, 1}, Colours::grey}) == Bytes{75});
  // Each output covers one and a half pixels each way.
  CHECK(resampled(picture, {2.0F / 3, {}}, {{2, 1}, Colours::grey}) == Bytes{50, 70});
}

TEST_CASE("resample interpolates linearly when enlarging, and holds the edge") {
  const Bytes pixels{0, 200};
  CHECK(resampled(grey_picture(pixels, {2, 1}), {2, {}}, {{4, 1}, Colours::grey}) ==
        Bytes{0, 50, 150, 200});
}

TEST_CASE("resample is black outside the picture") {
  const Bytes pixels{10, 20, 30, 40};
  const Picture picture = grey_picture(pixels, {2, 2});
  CHECK(resampled(picture, {1, {1, 1}}, {{2, 2}, Colours::grey}) == Bytes{40, 0, 0, 0});
  CHECK(resampled(picture, {1, {-1, -1}}, {{2, 2}, Colours::grey}) == Bytes{0, 0, 0, 10});
}

TEST_CASE("resample keeps a flat picture flat, whatever its size") {
  for (const Size size : {Size{1, 1}, Size{1, 999}, Size{999, 1}, Size{37, 23}, Size{640, 481}}) {
    const Bytes pixels(static_cast<std::size_t>(size.width * size.height), 255);
    const InputFormat format{{16, 16}, Colours::grey};
    const Bytes input = resampled(grey_picture(pixels, size), letterbox(size, format.size), format);
    CHECK(input[0] == 255);
    CHECK(std::count(input.begin(), input.end(), 255) + std::count(input.begin(), input.end(), 0) ==
          16 * 16);
  }
}

TEST_CASE("resample converts colours and layouts") {
  // One column of two RGBA pixels, in rows of five bytes.
  const Bytes pixels{10, 20, 30, 99, 99, 200, 100, 0, 99};
  const Picture picture{pixels.data(), {1, 2}, 4, 5};
  CHECK(resampled(picture, {}, {{1, 2}, Colours::rgb}) == Bytes{10, 20, 30, 200, 100, 0});
  CHECK(resampled(picture, {}, {{1, 2}, Colours::grey}) == Bytes{18, 119});

  const InputFormat planar{{1, 2}, Colours::bgr, Layout::channels_first, {2, 4, 6}, 0.5F};
  CHECK(resampled<float>(picture, {}, planar) == std::vector<float>{14, -1, 8, 48, 2, 97});
  CHECK(resampled(picture, {}, planar) == Bytes{30, 0, 20, 100, 10, 200});

  CHECK(resampled(grey_picture(pixels, {1, 1}), {}, {{1, 1}, Colours::rgb}) == Bytes{10, 10, 10});
}

}  // namespace
}  // namespace ingot::vision
