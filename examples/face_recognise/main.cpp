// Names the faces in a camera's frames, from a folder of photographs.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "command_line.hpp"
#include "enrol.hpp"
#include "frame_format.hpp"
#include "raw_source.hpp"
#include "v4l2_source.hpp"
#include "watch.hpp"

namespace face_recognise {
namespace {

struct Options {
  std::string detector;
  std::optional<std::string> refiner;
  std::string embedder;
  std::string people;
  std::string device;
  std::optional<std::string> raw;
  std::optional<ingot::FrameFormat> camera;
  bool full_range = false;
  bool bt709 = false;
  Limits limits;
  face_detect::Settings settings;
};

void declare_options(CLI::App& app, Options& options) {
  app.add_option("detector", options.detector, "The plan of a face detector")->required();
  app.add_option("embedder", options.embedder, "The plan of a face embedder")->required();
  app.add_option("people", options.people, "A folder of named photographs")->required();
  CLI::App* source = app.add_option_group("Source")->require_option(1);
  CLI::Option* device =
      source->add_option("--device", options.device, "A V4L2 device, such as /dev/video0");
  source->add_option("--raw", options.raw, "A file or pipe of frames, or - for standard input");
  const auto set_camera = [&options](const std::string& text) {
    try {
      options.camera = parse_frame_format(text);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError("--camera", error.what());
    }
  };
  CLI::Option* camera =
      app.add_option_function<std::string>("--camera", set_camera,
                                           "By default the detector's, or else the device's")
          ->type_name("FORMAT:WxH");
  app.add_flag("--full-range", options.full_range, "Raw YUV runs from 0 to 255")
      ->needs(camera)
      ->excludes(device);
  app.add_flag("--bt709", options.bt709, "Raw YUV is BT.709")->needs(camera)->excludes(device);
  app.add_option("--refine", options.refiner,
                 "A small detector, to place each face's landmarks again")
      ->type_name("PLAN");
  app.add_option("--similarity", options.limits.similarity, "The lowest that gives a face a name")
      ->check(CLI::Range(-1.0, 1.0))
      ->capture_default_str();
  app.add_option("--frames", options.limits.frames, "Stop after so many")
      ->check(CLI::PositiveNumber);
  app.add_option("--max-faces", options.limits.faces, "Compare only so many in a frame, best first")
      ->check(CLI::PositiveNumber);
  face_detect::declare_settings(app, options.settings);
}

std::unique_ptr<Source> open_source(const Options& options,
                                    const std::optional<ingot::Camera>& planned) {
  std::optional<ingot::FrameFormat> wanted = options.camera;
  if (wanted) {
    wanted->full_range = options.full_range;
    wanted->matrix = options.bt709 ? ingot::YuvMatrix::bt709 : ingot::YuvMatrix::bt601;
  } else if (planned) {
    wanted = planned->format;
  } else if (options.raw) {
    throw std::runtime_error("raw frames do not tell their format; give --camera FORMAT:WxH");
  }
  std::unique_ptr<Source> source;
  if (options.raw) {
    source = std::make_unique<RawSource>(*options.raw, *wanted);
  } else {
    source = std::make_unique<V4l2Source>(options.device, wanted);
  }
  if (planned && options_for(planned->format) != options_for(source->format())) {
    throw std::runtime_error(fmt::format("{}: it was compiled with {}, but these frames need {}",
                                         options.detector, options_for(planned->format),
                                         options_for(source->format())));
  }
  return source;
}

StopFlag stop = 0;

/// The first such signal ends the wait for a frame, and a second ends the program.
void stop_on(int signal) {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { stop = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(signal, &action, nullptr);
}

void recognise(const Options& options) {
  Models models{
      {options.detector, options.settings}, Refiner(options.refiner), Embedder(options.embedder)};
  const face_detect::Detector& detector = models.detector;
  require_landmarks(detector, options.detector);
  const std::unique_ptr<Source> source = open_source(options, detector.network().camera());
  const Gallery gallery = enrol(options.people, models);
  fmt::print("enrolled: {}; detector: {}; kernels: {}; source: {}\n", gallery.size(),
             detector.family(), ingot::instruction_set, options_for(source->format()));
  std::fflush(stdout);

  stop_on(SIGINT);
  stop_on(SIGTERM);
  watch(*source, models, gallery, options.limits, stop);
}

}  // namespace
}  // namespace face_recognise

int main(int argc, char** argv) {
  return face_detect::run_program("Names the faces in a camera's frames.", argc, argv,
                                  face_recognise::declare_options, face_recognise::recognise);
}
