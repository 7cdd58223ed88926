// Every format of frame against a plain reference in double precision.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "ingot/vision/resample.hpp"
#include "support/frames.hpp"

namespace ingot::vision {
namespace {

using testing::all_formats;
using testing::Colour;
using testing::NoisyFrame;

/// The mean colour under a pixel, from the definition; black outside the frame.
Colour expected_at(const NoisyFrame& noisy, const Placement& placement, int x, int y) {
  const FrameFormat& format = noisy.frame().format;
  const Point centre =
      placement.to_picture(Point{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
  double radius[] = {std::max(1.0 / placement.scale, 1.0) / 2,
                     std::max(1.0 / (placement.scale * placement.stretch), 1.0) / 2};
  if (placement.orientation.transposes) {
    std::swap(radius[0], radius[1]);
  }
  if (centre.x < 0 || centre.y < 0 || centre.x > format.width || centre.y > format.height) {
    return {};
  }
  const double left = std::max(centre.x - radius[0], 0.0);
  const double right = std::min<double>(centre.x + radius[0], format.width);
  const double top = std::max(centre.y - radius[1], 0.0);
  const double bottom = std::min<double>(centre.y + radius[1], format.height);
  Colour mean{};
  for (auto row = static_cast<int>(top); row < bottom; ++row) {
    for (auto column = static_cast<int>(left); column < right; ++column) {
      const double share = (std::min(row + 1.0, bottom) - std::max<double>(row, top)) *
                           (std::min(column + 1.0, right) - std::max<double>(column, left)) /
                           ((right - left) * (bottom - top));
      const Colour colour = noisy.colour(column, row);
      for (std::size_t channel = 0; channel < mean.size(); ++channel) {
        mean[channel] += share * colour[channel];
      }
    }
  }
  return mean;
}

template <class Value = std::uint8_t>
std::vector<Value> fitted(const Frame& frame, const Placement& placement,
                          const InputFormat& format) {
  const int count = format.size.width * format.size.height * channel_count(format.colours);
  std::vector<Value> input(static_cast<std::size_t>(count), Value{77});
  REQUIRE(resample(frame, placement, format, input.data()));
  return input;
}

struct Errors {
  double worst = 0;
  double mean = 0;
};

Errors errors_of(const NoisyFrame& noisy, const Placement& placement, Size size, Colours colours) {
  const std::vector<std::uint8_t> got = fitted(noisy.frame(), placement, {size, colours});
  Errors errors;
  const std::uint8_t* next = got.data();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Colour expected = expected_at(noisy, placement, x, y);
      for (int channel = 0; channel < channel_count(colours); ++channel) {
        const double error =
            *next++ - std::clamp(expected[colours == Colours::grey ? 3 : channel], 0.0, 255.0);
        errors.worst = std::max(errors.worst, std::abs(error));
        errors.mean += error / static_cast<double>(got.size());
      }
    }
  }
  return errors;
}

TEST_CASE("at its own size, each format has its standard's colours") {
  for (const PixelFormat pixels : all_formats) {
    for (const int variant : {0, 1, 2, 3}) {
      const NoisyFrame noisy(
          {pixels, 70, 36, variant < 2 ? YuvMatrix::bt601 : YuvMatrix::bt709, variant % 2 == 1});
      for (const Colours colours : {Colours::rgb, Colours::grey}) {
        INFO(std::string(name_of(pixels)), " ", variant, " ", channel_count(colours));
        const Errors errors = errors_of(noisy, {}, {70, 36}, colours);
        // Repeating the top bits of a field is the custom, and is not quite the nearest byte.
        const bool has_fields = pixels == PixelFormat::rgb565 || pixels == PixelFormat::rgb565be;
        CHECK(errors.worst < (has_fields ? 1.3 : 0.6));
        CHECK(std::abs(errors.mean) < 0.05);
      }
    }
  }
}

TEST_CASE("each format is turned, mirrored, resized and placed as the reference has it") {
  const Size frames[] = {{202, 118}, {36, 22}, {6, 4}, {75, 51}};
  int trial = 0;
  for (const PixelFormat pixels : all_formats) {
    for (int turn = 0; turn < 8; ++turn) {
      for (const Fit fit : {Fit::letterbox, Fit::stretch, Fit::crop}) {
        const Size size = frames[++trial % 4];
        const Size input = trial % 5 < 3 ? Size{43, 37} : Size{71, 19};
        const NoisyFrame noisy({pixels, static_cast<std::uint32_t>(size.width),
                                static_cast<std::uint32_t>(size.height)},
                               trial % 3 * 5);
        INFO(std::string(name_of(pixels)), " trial ", trial);
        const Errors errors =
            errors_of(noisy, fit_into(size, input, fit, turned(turn / 2, turn % 2 == 1)), input,
                      trial % 7 == 0 ? Colours::grey : Colours::rgb);
        // Noise is the worst case for weights of 7 bits, and chroma counts twice in blue.
        CHECK(errors.worst < (pixels >= PixelFormat::yuyv ? 6 : 3.5));
        CHECK(std::abs(errors.mean) < 0.3);
      }
    }
  }
}

TEST_CASE("turning is clockwise, and mirroring comes after it") {
  const std::byte pixels[] = {std::byte{1}, std::byte{2}, std::byte{3}, std::byte{4}};
  const auto seen = [&](int quarters, bool mirrored) {
    return fitted(Frame{{PixelFormat::grey, 2, 2}, {{pixels}}},
                  fit_into({2, 2}, {2, 2}, Fit::letterbox, turned(quarters, mirrored)),
                  {{2, 2}, Colours::grey});
  };
  using Bytes = std::vector<std::uint8_t>;
  CHECK(seen(1, false) == Bytes{3, 1, 4, 2});
  CHECK(seen(2, false) == Bytes{4, 3, 2, 1});
  CHECK(seen(3, false) == Bytes{2, 4, 1, 3});
  CHECK(seen(0, true) == Bytes{2, 1, 4, 3});
  CHECK(seen(1, true) == Bytes{1, 3, 2, 4});
}

TEST_CASE("a box maps back to the frame with its sides in order") {
  // The frame is 200 x 100, so upright it is 100 x 200, and a quarter of that in the input.
  const Box box =
      fit_into({200, 100}, {50, 50}, Fit::letterbox, turned(1)).to_picture({5, 10, 15, 40});
  CHECK(std::vector{box.left, box.top, box.right, box.bottom} ==
        std::vector<float>{40, 40, 160, 80});
  const Point corner = fit_into({200, 100}, {50, 50}, Fit::crop).to_picture(Point{0, 0});
  CHECK(std::vector{corner.x, corner.y} == std::vector<float>{50, 0});
}

TEST_CASE("however much a frame shrinks, the result is the mean") {
  for (const PixelFormat pixels : all_formats) {
    for (const std::uint32_t factor : {9, 64, 65, 150}) {
      const NoisyFrame noisy({pixels, 2 * factor, 2 * factor});
      INFO(std::string(name_of(pixels)), " by ", factor);
      const auto side = static_cast<int>(2 * factor);
      const Placement placement =
          fit_into({side, side}, {2, 2}, Fit::letterbox, turned(static_cast<int>(factor)));
      CHECK(errors_of(noisy, placement, {2, 2}, Colours::rgb).worst < 3.5);
    }
  }
}

TEST_CASE("fine stripes become grey, and a lone dot is not lost") {
  std::vector<std::byte> stripes(std::size_t{480} * 48);
  for (std::size_t at = 0; at < stripes.size(); at += 2) {
    stripes[at] = std::byte{254};
  }
  const FrameFormat format{PixelFormat::grey, 480, 48};
  const InputFormat input{{80, 8}, Colours::grey};
  const Placement placement = letterbox({480, 48}, input.size);
  for (const std::uint8_t level : fitted(Frame{format, {{stripes}}}, placement, input)) {
    CHECK(std::abs(level - 127) <= 4);
  }
  for (std::size_t place = 0; place < 6; ++place) {
    std::vector<std::byte> dot(stripes.size());
    dot[place * 481] = std::byte{255};
    CHECK(std::abs(fitted(Frame{format, {{dot}}}, placement, input)[0] - 7) <= 1);
  }
}

TEST_CASE("floats, planes and BGR hold the same colours") {
  const NoisyFrame noisy({PixelFormat::nv12, 500, 90});
  for (const int quarters : {0, 1}) {
    // Wider than one block of tables.
    const Size size{620, 41};
    const Placement placement = fit_into({500, 90}, {600, 39}, Fit::stretch, turned(quarters));
    const std::vector<std::uint8_t> rgb = fitted(noisy.frame(), placement, {size});
    const std::size_t plane = rgb.size() / 3;
    for (const Layout layout : {Layout::channels_first, Layout::channels_last}) {
      const InputFormat format{size, Colours::bgr, layout, {1, 2, 3}, 0.5F};
      std::vector<std::uint8_t> bytes(rgb.size());
      std::vector<float> floats(rgb.size());
      for (std::size_t at = 0; at < rgb.size(); ++at) {
        const std::size_t channel = 2 - at % 3;
        const std::size_t to =
            layout == Layout::channels_first ? channel * plane + at / 3 : at / 3 * 3 + channel;
        bytes[to] = rgb[at];
        floats[to] = (static_cast<float>(rgb[at]) - format.mean[channel]) / 2;
      }
      CHECK(fitted(noisy.frame(), placement, format) == bytes);
      CHECK(fitted<float>(noisy.frame(), placement, format) == floats);
    }
  }
}

TEST_CASE("a frame that lacks bytes is refused") {
  const std::vector<std::byte> bytes(8 * 6 - 1);
  std::uint8_t input[3] = {};
  const Status status =
      resample(Frame{{PixelFormat::nv12, 8, 4}, {{bytes}}}, {}, {{1, 1}}, &input[0]);
  CHECK(std::string(status.error().message()) ==
        "plane 1 of nv12 needs 2 rows of 8 bytes, but got 15 bytes with a row stride of 8");
  CHECK_FALSE(resample(Frame{{PixelFormat::grey, 8, 4}, {{bytes, 7}}}, {}, {{1, 1}}, &input[0]));
  CHECK_FALSE(resample(Frame{{PixelFormat::grey, 0, 4}, {{bytes}}}, {}, {{1, 1}}, &input[0]));
}

}  // namespace
}  // namespace ingot::vision
