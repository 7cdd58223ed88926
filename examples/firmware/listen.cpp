// Listens to a WAV file as firmware would to a microphone. The plan, compiled with --stream, takes
// one hop of samples in each run, and keeps what it needs of earlier ones in its arena.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "../stream_audio/levels.hpp"
#include "../stream_audio/wav.hpp"
#include "model.hpp"
#include "report.hpp"

namespace {

using Net = ingot::Interpreter<model::Kernels>;

constexpr std::size_t most_samples = 16384;
constexpr std::size_t most_scores = 1024;
/// A line is printed when another class leads, or its score has moved by so much.
constexpr float notable_change = 0.5F;

alignas(ingot::arena_alignment) std::byte arena[model::arena_bytes];
float samples[most_samples];
float scores[most_scores];
char label_text[16384];

/// Calls `work` with the port's elements.
template <class Byte, class Work>
void with_elements(const ingot::TensorInfo& port, ingot::Span<Byte> bytes, const Work& work) {
  const auto as = [&](auto zero) {
    using Element = std::conditional_t<std::is_const_v<Byte>, const decltype(zero), decltype(zero)>;
    work(
        ingot::Span<Element>(reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof zero));
  };
  if (port.type == ingot::Type::Float32) {
    as(float{});
  } else if (port.type == ingot::Type::Int16) {
    as(std::int16_t{});
  } else {
    board::require(port.type == ingot::Type::Int8 && port.scale != 0,
                   "the samples and the scores must be float32, int16, or int8 with a scale");
    as(std::int8_t{});
  }
}

ingot::TensorInfo audio_input(const ingot::Plan& plan) {
  for (std::size_t index = 1; index < plan.input_count(); ++index) {
    board::require(plan.input(index).source == ingot::Source::State,
                   "the model's first input must be samples, and any others state");
  }
  ingot::TensorInfo input = plan.input(0);
  if (input.type == ingot::Type::Int16 && input.scale == 0) {
    input.scale = 1.0F / 32768;  // Plain PCM.
  }
  return input;
}

void set_samples(Net& net, const ingot::TensorInfo& input) {
  with_elements(input, net.input_bytes(0), [&](auto elements) {
    std::transform(samples, samples + elements.size(), elements.begin(), [&](float sample) {
      return stream_audio::element_of<std::decay_t<decltype(elements[0])>>(sample, input);
    });
  });
}

ingot::Span<const float> read_scores(const Net& net) {
  const ingot::TensorInfo output = net.output_info(0);
  const std::size_t count = output.bytes / ingot::size_of(output.type);
  board::require(count != 0 && count <= most_scores, "the first output must be 1 to 1,024 scores");
  board::require(output.type == ingot::Type::Float32 || output.scale != 0,
                 "integer scores need a scale");
  with_elements(output, net.output_bytes(0), [&](auto elements) {
    std::transform(elements.begin(), elements.end(), scores,
                   [&](auto score) { return stream_audio::real_of(score, output); });
  });
  return {scores, count};
}

/// One to a line.
std::string_view read_labels() {
  const board::File file("labels.txt", board::File::Mode::read);
  board::require(file.size() <= sizeof label_text, "the labels take more than 16 KiB");
  file.read({reinterpret_cast<std::byte*>(label_text), file.size()});
  return {label_text, file.size()};
}

void print_label(std::string_view labels, std::size_t index) {
  for (std::size_t line = 0; line < index && !labels.empty(); ++line) {
    labels.remove_prefix(std::min(labels.find('\n'), labels.size() - 1) + 1);
  }
  const std::size_t length = std::min(labels.find_first_of("\r\n"), labels.size());
  length == 0 ? board::print("class ", index)
              : board::print(std::string_view(labels.data(), length));
}

void print_hundredths(float value) {
  if (!(std::abs(value) < 1e7F)) {
    board::print(std::isnan(value) ? "nan" : (value < 0 ? "-huge" : "huge"));
    return;
  }
  const auto hundredths = static_cast<std::uint32_t>(std::lround(100 * std::abs(value)));
  board::print(value < 0 ? "-" : "", hundredths / 100, ".", hundredths / 10 % 10, hundredths % 10);
}

}  // namespace

int main() {
  auto net = Net::open(model::plan, arena, ingot::Checksum::skip);
  require(net);
  const ingot::TensorInfo input = audio_input(net->plan());
  const std::size_t hop = input.bytes / ingot::size_of(input.type);
  board::require(hop != 0 && hop <= most_samples, "a hop must be 1 to 16,384 samples");
  const std::string_view labels = read_labels();

  const board::File file("sound.wav", board::File::Mode::read);
  stream_audio::WavReader recording(
      [&, left = file.size()](char* bytes, std::size_t count) mutable {
        if (count > left) {
          return false;
        }
        file.read({reinterpret_cast<std::byte*>(bytes), count});
        left -= count;
        return true;
      });
  board::require(recording.complaint() == nullptr, recording.complaint());

  std::uint32_t hops = 0;
  std::uint32_t most_ticks = 0;
  const float* leader = nullptr;
  float shown = 0;
  // A microphone's driver would wait here until it has a hop.
  while (recording.read(samples, hop) != 0) {
    set_samples(*net, input);
    const std::uint32_t start = board::ticks();
    require(net->run());
    most_ticks = std::max(most_ticks, board::ticks() - start);
    ++hops;

    const ingot::Span<const float> all = read_scores(*net);
    const float* const best = std::max_element(all.begin(), all.end());
    if (best != leader || std::abs(*best - shown) > notable_change) {
      leader = best;
      shown = *best;
      print_hundredths(static_cast<float>(hops * hop) /
                       static_cast<float>(recording.sample_rate()));
      board::print(" s: ");
      print_label(labels, static_cast<std::size_t>(best - all.begin()));
      board::print(", score ");
      print_hundredths(shown);
      board::print("\n");
    }
  }
  board::print(hops, " hops of ", hop, " samples at ", recording.sample_rate(), " Hz each took ",
               board::instructions_in(most_ticks), " instructions in an arena of ", sizeof arena,
               " bytes\n");
}
