#include "wav.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace stream_audio {
namespace {

constexpr std::uint16_t integer_format = 1;
constexpr std::uint16_t float_format = 3;
constexpr std::uint16_t extensible_format = 0xFFFE;

/// WAV is little-endian, as is every machine that runs Ingot.
template <class T>
T value_at(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// A chunk is padded to an even size.
std::streamoff padded(std::uint32_t chunk_bytes) {
  return std::streamoff{chunk_bytes} + chunk_bytes % 2;
}

}  // namespace

WavReader::WavReader(const std::string& path) : file_(path, std::ios::binary) {
  if (!file_) {
    throw std::runtime_error(std::strerror(errno));
  }
  char riff[12] = {};
  file_.read(riff, sizeof riff);
  if (std::string_view(riff, 4) != "RIFF" || std::string_view(riff + 8, 4) != "WAVE") {
    throw std::runtime_error("it is not a WAV file");
  }
  for (char chunk[8]; file_.read(chunk, sizeof chunk);) {
    const std::string_view kind(chunk, 4);
    const auto bytes = value_at<std::uint32_t>(chunk + 4);
    if (kind == "data" && !block_.empty()) {
      blocks_left_ = bytes / block_.size();
      return;
    }
    if (kind == "fmt ") {
      read_format(bytes);
    } else {
      file_.ignore(static_cast<std::streamsize>(padded(bytes)));
    }
  }
  throw std::runtime_error("the WAV file ends before its samples begin");
}

void WavReader::read_format(std::uint32_t chunk_bytes) {
  char fields[26] = {};
  const std::streamoff known = std::min<std::streamoff>(chunk_bytes, sizeof fields);
  if (!file_.read(fields, static_cast<std::streamsize>(known))) {
    return;
  }
  file_.ignore(static_cast<std::streamsize>(padded(chunk_bytes) - known));

  auto format = value_at<std::uint16_t>(fields);
  if (format == extensible_format) {
    format = value_at<std::uint16_t>(fields + 24);
  }
  channels_ = value_at<std::uint16_t>(fields + 2);
  sample_rate_ = value_at<std::uint32_t>(fields + 4);
  const auto bits = value_at<std::uint16_t>(fields + 14);
  is_float_ = format == float_format && bits == 32;
  if (!is_float_ && (format != integer_format || bits != 16)) {
    throw std::runtime_error(fmt::format(
        "its samples have format {} and {} bits, but must be 16-bit PCM or 32-bit float", format,
        bits));
  }
  if (channels_ == 0 || sample_rate_ == 0) {
    throw std::runtime_error("the WAV file has no channels or no sample rate");
  }
  block_.resize(channels_ * bits / 8);
}

std::size_t WavReader::read(float* samples, std::size_t count) {
  std::fill_n(samples, count, 0.0F);
  std::size_t done = 0;
  // A recording that was cut off states more samples than it has.
  while (done < count && blocks_left_ != 0 &&
         file_.read(block_.data(), static_cast<std::streamsize>(block_.size()))) {
    float sum = 0;
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      sum += is_float_ ? value_at<float>(&block_[channel * 4])
                       : static_cast<float>(value_at<std::int16_t>(&block_[channel * 2])) / 32768;
    }
    samples[done++] = sum / static_cast<float>(channels_);
    --blocks_left_;
  }
  return done;
}

}  // namespace stream_audio
