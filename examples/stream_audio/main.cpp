// Streams WAV files through a stateful model, and prints its first output for each window.
//
//     ingot compile model.onnx -o model.plan --state state=next_state
//     stream_audio model.plan one.wav two.wav
//
// The state stays in the arena from one run to the next, and is reset between files. A plan from
// --int8 may have integer ports, which are converted by their scales.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ingot/ingot.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "levels.hpp"
#include "wav.hpp"

namespace stream_audio {
namespace {

struct Options {
  std::string plan;
  std::vector<std::string> recordings;
  std::size_t hop = 0;
};

/// Memory that is aligned for a plan or an arena.
class Buffer {
 public:
  explicit Buffer(std::size_t size) : lines_(size / sizeof(Line) + 1), size_(size) {}
  std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
  std::size_t size() const { return size_; }

 private:
  struct alignas(ingot::arena_alignment) Line {
    std::byte bytes[ingot::arena_alignment];
  };
  std::vector<Line> lines_;
  std::size_t size_;
};

void check(const ingot::Status& status) {
  if (!status) {
    throw std::runtime_error(status.error().message());
  }
}

Buffer read_file(const std::string& path) {
  Buffer bytes(static_cast<std::size_t>(std::filesystem::file_size(path)));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()),
                 static_cast<std::streamsize>(bytes.size()))) {
    throw std::runtime_error(fmt::format("{}: cannot read the file", path));
  }
  return bytes;
}

/// Calls `work` with a zero of the port's type, if that is float or a quantised int8 or int16.
template <class Work>
void with_element_of(const ingot::TensorInfo& port, const Work& work) {
  if (port.type == ingot::Type::Float32) {
    work(float{});
  } else if (port.type == ingot::Type::Int8 && port.scale != 0) {
    work(std::int8_t{});
  } else if (port.type == ingot::Type::Int16 && port.scale != 0) {
    work(std::int16_t{});
  } else {
    throw std::runtime_error(
        fmt::format("the window and the first output must be float32, or int8 or int16 with a "
                    "scale, but one is {}",
                    ingot::name_of(port.type)));
  }
}

void set_window(ingot::Interpreter<>& net, const ingot::TensorInfo& input,
                const std::vector<float>& window) {
  with_element_of(input, [&](auto zero) {
    std::vector<decltype(zero)> values(window.size());
    std::transform(window.begin(), window.end(), values.begin(),
                   [&](float sample) { return element_of<decltype(zero)>(sample, input); });
    check(net.set_input(input.name, {input.type, input.shape, values.data(), input.bytes}));
  });
}

std::vector<float> first_output(const ingot::Interpreter<>& net) {
  const ingot::TensorInfo output = net.plan().output(0);
  std::vector<float> reals;
  with_element_of(output, [&](auto zero) {
    const auto values = net.output<decltype(zero)>(output.name);
    check(values);
    for (const auto value : *values) {
      reals.push_back(real_of(value, output));
    }
  });
  return reals;
}

std::size_t samples_in(const ingot::TensorInfo& input) {
  return input.bytes / ingot::size_of(input.type);
}

/// The one input that is not state.
ingot::TensorInfo audio_input(const ingot::Plan& plan) {
  std::vector<ingot::TensorInfo> inputs;
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    if (plan.input(index).source != ingot::Source::State) {
      inputs.push_back(plan.input(index));
    }
  }
  if (inputs.size() != 1 || inputs.front().bytes == 0) {
    throw std::runtime_error(
        "the plan must take one window of samples; compile its other inputs away with "
        "--state and --constant");
  }
  return inputs.front();
}

void stream(const std::string& path, ingot::Interpreter<>& net, std::size_t hop) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw std::runtime_error(std::strerror(errno));
  }
  WavReader recording([&](char* bytes, std::size_t count) {
    return static_cast<bool>(file.read(bytes, static_cast<std::streamsize>(count)));
  });
  if (recording.complaint() != nullptr) {
    throw std::runtime_error(recording.complaint());
  }
  fmt::print("# {}, {} Hz\n", path, recording.sample_rate());

  const ingot::TensorInfo input = audio_input(net.plan());
  // Under --optimize memory a run may overwrite its input, so samples that the next window shares
  // are kept out here.
  std::vector<float> window(samples_in(input));
  float* const fresh = window.data() + (window.size() - hop);

  net.reset_state();
  for (std::size_t start = 0; recording.read(fresh, hop) != 0; start += hop) {
    set_window(net, input, window);
    check(net.run());
    fmt::print("{:.3f} {:.6g}\n", static_cast<double>(start) / recording.sample_rate(),
               fmt::join(first_output(net), " "));
    std::copy(window.data() + hop, window.data() + window.size(), window.data());
  }
}

void stream_all(const Options& options) {
  Buffer plan_bytes = read_file(options.plan);
  const auto plan = ingot::Plan::open(plan_bytes);
  check(plan);
  Buffer arena(plan->arena_bytes());
  auto net = ingot::Interpreter<>::open(*plan, arena);
  check(net);

  const std::size_t window = samples_in(audio_input(*plan));
  if (options.hop > window) {
    throw std::runtime_error(fmt::format("--hop is more than the window of {} samples", window));
  }
  for (const std::string& path : options.recordings) {
    try {
      stream(path, *net, options.hop == 0 ? window : options.hop);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
    }
  }
}

}  // namespace
}  // namespace stream_audio

int main(int argc, char** argv) try {
  CLI::App app(
      "Streams WAV files through a stateful model. Prints seconds, then its first output.");
  stream_audio::Options options;
  app.add_option("plan", options.plan, "From `ingot compile --state` or --stream")->required();
  app.add_option("recordings", options.recordings, "WAV files at the model's rate")->required();
  app.add_option("--hop", options.hop, "New samples in each window; by default, all of them")
      ->check(CLI::Range(1, 1 << 30));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  stream_audio::stream_all(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
