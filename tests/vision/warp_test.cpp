#include "ingot/vision/warp.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "ingot/vision/align.hpp"
#include "ingot/vision/frame_bytes.hpp"

namespace ingot::vision {
namespace {

constexpr int pixel_format_count = static_cast<int>(PixelFormat::i420) + 1;

Transform turned_about(Point centre, float degrees, float scale, Size input) {
  const float angle = degrees * 3.14159265F / 180;
  const Point across{scale * std::cos(angle), scale * std::sin(angle)};
  Transform transform{centre, across, {-across.y, across.x}};
  transform.origin = transform.to_picture(
      {-static_cast<float>(input.width) / 2, -static_cast<float>(input.height) / 2});
  return transform;
}

/// A frame of the colours that `paint(x, y, channel)` gives the middles of its pixels.
struct Filmed {
  template <class Paint>
  Filmed(const FrameFormat& format, Paint paint) : bytes(packed_bytes(format)) {
    std::vector<std::uint8_t> rgb;
    const Size size{static_cast<int>(format.width), static_cast<int>(format.height)};
    for (int index = 0; index < 3 * size.width * size.height; ++index) {
      const int row = index / 3 / size.width;
      rgb.push_back(static_cast<std::uint8_t>(
          std::lround(paint(index / 3 % size.width + 0.5, row + 0.5, index % 3))));
    }
    frame = *pack({rgb.data(), size, 3, std::size_t{3} * format.width}, format, bytes);
  }

  [[nodiscard]] std::vector<std::uint8_t> warped(const Transform& transform,
                                                 const InputFormat& format) const {
    std::vector<std::uint8_t> input(static_cast<std::size_t>(
        format.size.width * format.size.height * channel_count(format.colours)));
    REQUIRE(warp(frame, transform, format, input.data()));
    return input;
  }

  std::vector<std::byte> bytes;
  Frame frame;
};

/// Steep, but straight, so that interpolating and averaging leave it as it is.
double slope(double x, double y, int channel) {
  return std::array{20 + 2 * x, 235 - 2.5 * y, 30 + x + y}[static_cast<std::size_t>(channel)];
}

TEST_CASE("warp: every format gives the colours where the transform points, and black outside") {
  constexpr Size input{45, 37};
  for (int number = 0; number < 2 * pixel_format_count; ++number) {
    const auto pixels = static_cast<PixelFormat>(number / 2);
    const bool is_other = number % 2 == 1;
    const Filmed filmed({pixels, is_other ? 101U : 100U, is_other ? 81U : 80U,
                         is_other ? YuvMatrix::bt709 : YuvMatrix::bt601, is_other},
                        [&](double x, double y, int channel) {
                          return slope(x, y, pixels == PixelFormat::grey ? 2 : channel);
                        });
    for (const float scale : {0.4F, 1.1F, 2.9F}) {
      CAPTURE(number);
      CAPTURE(scale);
      const Transform transform = turned_about({48, 41}, 130 * scale, scale, input);
      const std::vector<std::uint8_t> rgb = filmed.warped(transform, {input});
      double worst = 0;
      double bias = 0;
      int inside = 0;
      int outside = 0;
      for (int index = 0; index < static_cast<int>(rgb.size()); ++index) {
        const int row = index / 3 / input.width;
        const auto [x, y] = transform.to_picture(
            {static_cast<float>(index / 3 % input.width) + 0.5F, static_cast<float>(row) + 0.5F});
        const float depth = std::min({x, y, 100 - x, 80 - y});
        const double value = rgb[static_cast<std::size_t>(index)];
        if (depth > 1 + scale) {
          const double error = value - slope(x, y, pixels == PixelFormat::grey ? 2 : index % 3);
          worst = std::max(worst, std::fabs(error));
          bias += error;
          ++inside;
        } else if (depth < -2 - scale) {
          worst = std::max(worst, 100 * value);
          ++outside;
        }
      }
      CHECK(worst < (ingot::detail::is_rgb565(pixels) ? 5.5 : 4.0));
      CHECK(std::fabs(bias / inside) < 0.5);
      CHECK((outside > 0) == (scale > 2));
    }
  }
}

TEST_CASE("warp: without a transform it copies, to any layout, as bytes or floats") {
  constexpr Size size{211, 19};
  std::minstd_rand random(1);
  const Filmed filmed({PixelFormat::bgra, 211, 19},
                      [&](double, double, int) { return random() % 256; });
  for (const Colours colours : {Colours::grey, Colours::rgb, Colours::bgr}) {
    for (const Layout layout : {Layout::channels_first, Layout::channels_last}) {
      const InputFormat format{size, colours, layout, {10, 20, 30}, 0.5F};
      const std::vector<std::uint8_t> bytes = filmed.warped({}, format);
      std::vector<std::uint8_t> expected_bytes(bytes.size());
      REQUIRE(resample(filmed.frame, {}, format, expected_bytes.data()));
      CHECK(bytes == expected_bytes);

      std::vector<float> floats(bytes.size());
      std::vector<float> expected_floats(bytes.size());
      REQUIRE(warp(filmed.frame, {}, format, floats.data()));
      REQUIRE(resample(filmed.frame, {}, format, expected_floats.data()));
      CHECK(floats == expected_floats);
    }
  }
}

TEST_CASE("warp: stripes too fine for the input become grey") {
  constexpr Size input{16, 16};
  for (const double period : {2.0, 3.0}) {
    const Filmed filmed({PixelFormat::nv12, 400, 400}, [&](double x, double, int) {
      return 127.5 + 127 * std::cos(6.2831853 * (x - 0.5) / period);
    });
    for (const float scale : {3.0F, 4.0F, 6.3F, 9.0F, 17.0F}) {
      for (const float degrees : {0.0F, 12.0F, 45.0F}) {
        const auto grey = filmed.warped(turned_about({200, 200}, degrees, scale, input), {input});
        const auto [darkest, lightest] = std::minmax_element(grey.begin(), grey.end());
        CAPTURE(scale);
        // An exact mean over the area leaves up to one stripe unpaired.
        CHECK(*lightest - *darkest < 255 / scale + 15);
      }
    }
  }
}

TEST_CASE("warp: every target gives the same bytes, with or without padding and at the edges") {
  std::uint32_t digest = 0;
  std::minstd_rand random(2);
  const auto between = [&](int lowest, int highest) {
    return static_cast<float>(lowest * 64 +
                              static_cast<int>(random() % ((highest - lowest) * 64))) /
           64;
  };
  for (int trial = 0; trial < 20 * pixel_format_count; ++trial) {
    const auto width =
        static_cast<std::uint32_t>(trial < pixel_format_count ? 1 : 1 + random() % 90);
    const auto height = static_cast<std::uint32_t>(1 + random() % 70);
    const FrameFormat format{static_cast<PixelFormat>(trial % pixel_format_count), width, height};
    // Each plane is an allocation with no byte to spare, for AddressSanitizer.
    std::array<std::vector<std::byte>, max_planes> planes;
    Frame frame{format, {}};
    for (std::uint32_t index = 0; index < ingot::detail::plane_count(format.pixels); ++index) {
      const std::size_t row = ingot::detail::plane_row_bytes(format, index);
      const std::size_t stride = row + random() % 3 * 5;
      planes[index].resize((ingot::detail::plane_height(format, index) - 1) * stride + row);
      std::generate(planes[index].begin(), planes[index].end(),
                    [&] { return static_cast<std::byte>(random() >> 8U); });
      frame.planes[index] = {planes[index], stride};
    }
    const int reach = trial % 3 + 1;
    const Transform transform{{between(-10, 70), between(-10, 50)},
                              {between(-reach, reach), between(-reach, reach)},
                              {between(-reach, reach), between(-reach, reach)}};
    std::vector<std::uint8_t> input(41 * 23 * 3);
    REQUIRE(warp(frame, transform, {{41, 23}}, input.data()));
    for (const std::uint8_t byte : input) {
      digest = digest * 16777619 + byte;
    }
  }
  CHECK(digest == 4248999874U);  // From the portable build.
}

TEST_CASE("warp: a short frame or a wild transform is refused, and nothing is written") {
  Filmed filmed({PixelFormat::nv12, 8, 8}, slope);
  std::array<std::uint8_t, 48> input{7};
  const auto refusal = [&](const Transform& transform) {
    return doctest::String(warp(filmed.frame, transform, {{4, 4}}, input.data()).error().message());
  };
  CHECK(refusal({{0, std::numeric_limits<float>::quiet_NaN()}}) ==
        doctest::Contains("within 32000"));
  CHECK(refusal({{}, {9000, 0}}) == doctest::Contains("within 32000"));
  filmed.frame.planes[0].bytes = {filmed.bytes.data(), filmed.bytes.size() - 1};
  CHECK(refusal({}) == doctest::Contains("plane 1 of nv12"));
  CHECK_FALSE(check(filmed.frame));
  CHECK(input[0] == 7);
}

TEST_CASE("align: it recovers a similarity, mirrored or not, at any size") {
  CHECK(arcface_template({224, 224})[2].y == doctest::Approx(2 * 71.7366));
  CHECK(arcface_template({96, 112})[0].x == doctest::Approx(30.2946));
  for (const float degrees : {0.0F, 25.0F, -170.0F}) {
    for (const float handedness : {1.0F, -1.0F}) {
      constexpr Size input{96, 112};
      Transform truth = turned_about({500, 300}, degrees, 2.5F, input);
      truth.across = {handedness * truth.across.x, handedness * truth.across.y};
      Landmarks seen = arcface_template(input);
      for (Point& point : seen) {
        point = truth.to_picture(point);
      }
      const Transform found = align(seen, input).value_or(Transform{});
      for (const Point corner : {Point{0, 0}, Point{96, 0}, Point{0, 112}}) {
        CHECK(std::fabs(found.to_picture(corner).x - truth.to_picture(corner).x) < 0.01F);
        CHECK(std::fabs(found.to_picture(corner).y - truth.to_picture(corner).y) < 0.01F);
      }
    }
  }
}

TEST_CASE("align: the fit is by least squares in the input, and needs landmarks that lie apart") {
  // A cross that is twice too wide is best scaled by (2 + 2 + 1 + 1) / (4 + 4 + 1 + 1).
  const Landmarks cross{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {0, 0}}};
  const Landmarks wide{{{8, 5}, {12, 5}, {10, 4}, {10, 6}, {10, 5}}};
  const Transform found = fit_similarity(wide, cross).value_or(Transform{});
  CHECK(found.across.x == doctest::Approx(10.0 / 6));
  CHECK(found.origin.x == doctest::Approx(10));

  Landmarks one_point;
  one_point.fill({3, 4});
  CHECK_FALSE(align(one_point, {112, 112}));
  one_point[1].x = std::numeric_limits<float>::infinity();
  CHECK_FALSE(align(one_point, {112, 112}));
}

}  // namespace
}  // namespace ingot::vision
