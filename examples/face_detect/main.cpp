// Finds the faces in a picture with a compiled plan, prints them, and draws them into a PNG.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdio>
#include <string>

#include "canvas.hpp"
#include "command_line.hpp"
#include "detector.hpp"
#include "network.hpp"

namespace face_detect {
namespace {

struct Options {
  std::string plan;
  std::string picture;
  std::string output = "faces.png";
  Settings settings;
};

void declare_options(CLI::App& app, Options& options) {
  app.add_option("plan", options.plan, "A face detector, from `ingot compile`")->required();
  app.add_option("picture", options.picture, "A JPEG, PNG, BMP or PNM file")->required();
  app.add_option("-o,--output", options.output, "The PNG to write")->capture_default_str();
  declare_settings(app, options.settings);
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
  Detector detector(options.plan, options.settings);
  const Network& network = detector.network();

  // All memory is now in place. A camera loop would repeat `detect`.
  const auto start = std::chrono::steady_clock::now();
  const vision::FaceList& faces = detector.detect(canvas.picture());
  const Milliseconds frame_time = std::chrono::steady_clock::now() - start;

  for (const vision::Face& face : faces) {
    print(face);
    canvas.draw(face);
  }
  if (faces.overflowed()) {
    fmt::print(stderr, "warning: only the best {} candidates were kept; raise --threshold\n",
               Detector::max_candidates);
  }
  canvas.save_png(options.output);
  fmt::print("faces: {}, drawn in {}\n", faces.size(), options.output);
  fmt::print("time:  {:.1f} ms, of which {:.1f} ms in {} {} of the plan ({})\n", frame_time.count(),
             network.times().running.count(), network.times().runs,
             network.times().runs == 1 ? "run" : "runs", ingot::instruction_set);
  fmt::print("model: {}\n", detector.family());
  fmt::print("arena: {} bytes\n", network.plan().arena_bytes());
}

}  // namespace
}  // namespace face_detect

int main(int argc, char** argv) {
  return face_detect::run_program("Finds the faces in a picture.", argc, argv,
                                  face_detect::declare_options, face_detect::find_faces);
}
