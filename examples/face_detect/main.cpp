// Finds the faces in a picture with a compiled plan, prints them, and draws them into a PNG.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "canvas.hpp"
#include "detector.hpp"
#include "network.hpp"

namespace face_detect {
namespace {

/// Candidates before suppression. A face brings up to a few dozen.
constexpr std::size_t max_candidates = 16384;

struct Options {
  std::string plan;
  std::string picture;
  std::string output = "faces.png";
  Settings settings;
};

void declare_options(CLI::App& app, Options& options) {
  Settings& settings = options.settings;
  app.add_option("plan", options.plan, "A face detector, from `ingot compile`")->required();
  app.add_option("picture", options.picture, "A JPEG, PNG, BMP or PNM file")->required();
  app.add_option("-o,--output", options.output, "The PNG to write")->capture_default_str();
  app.add_option("--decoder", settings.decoder, "By default, chosen from the plan's outputs")
      ->check(CLI::IsMember(decoder_names()));
  app.add_option("--threshold", settings.threshold, "The lowest score that counts as a face")
      ->check(CLI::Range(0.0, 1.0));
  app.add_option("--smallest-face", settings.smallest_face, "In pixels, for the pyramid decoder")
      ->check(CLI::Range(8, 100'000));
}

void print(const vision::Face& face) {
  fmt::print("face {:.2f} at ({:.0f}, {:.0f}) size {:.0f}x{:.0f}", face.score, face.box.left,
             face.box.top, face.box.width(), face.box.height());
  if (face.landmarks) {
    fmt::print(" landmarks");
    for (const vision::Point point : *face.landmarks) {
      fmt::print(" ({:.0f}, {:.0f})", point.x, point.y);
    }
  }
  fmt::print("\n");
}

void find_faces(const Options& options) {
  Canvas canvas(options.picture);
  std::unique_ptr<Network> network;
  std::unique_ptr<Detector> detector;
  try {
    network = std::make_unique<Network>(options.plan);
    detector = make_detector(*network, options.settings);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", options.plan, error.what()));
  }
  std::vector<vision::Face> storage(max_candidates);
  vision::FaceList faces(storage.data(), storage.size());

  // All memory is now in place. A camera loop would repeat `faces.clear()` and `detect`.
  const auto start = std::chrono::steady_clock::now();
  detector->detect(canvas.picture(), faces);
  const Milliseconds frame_time = std::chrono::steady_clock::now() - start;

  for (const vision::Face& face : faces) {
    print(face);
    canvas.draw(face);
  }
  if (faces.overflowed()) {
    fmt::print(stderr, "warning: only the best {} candidates were kept; raise --threshold\n",
               max_candidates);
  }
  canvas.save_png(options.output);
  fmt::print("faces: {}, drawn in {}\n", faces.size(), options.output);
  fmt::print("time:  {:.1f} ms, of which {:.1f} ms in {} {} of the plan ({})\n", frame_time.count(),
             network->run_time().count(), network->run_count(),
             network->run_count() == 1 ? "run" : "runs", ingot::instruction_set);
  fmt::print("arena: {} bytes\n", network->plan().arena_bytes());
}

}  // namespace
}  // namespace face_detect

int main(int argc, char** argv) try {
  CLI::App app("Finds the faces in a picture.");
  face_detect::Options options;
  face_detect::declare_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  face_detect::find_faces(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
