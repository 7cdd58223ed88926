#pragma once

// It neither allocates nor throws, so that examples/firmware can use it too.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace stream_audio {

/// Reads a WAV file of 16-bit or float samples piece by piece, as a microphone would deliver it.
/// `read(char* bytes, std::size_t count)` gives the file's next bytes, or false if it has fewer.
template <class Read>
class WavReader {
 public:
  explicit WavReader(Read read) : read_(read) { complaint_ = read_header(); }

  /// Why the file cannot be read; null if it can.
  const char* complaint() const { return complaint_; }
  std::uint32_t sample_rate() const { return sample_rate_; }

  /// Fills `samples` with the mean of the channels, from -1 to 1, and with silence once the file
  /// has ended. Returns how many came from the file.
  std::size_t read(float* samples, std::size_t count) {
    std::fill_n(samples, count, 0.0F);
    std::size_t done = 0;
    for (; done < count && blocks_left_ != 0; ++done, --blocks_left_) {
      float sum = 0;
      for (std::uint32_t channel = 0; channel < channels_; ++channel) {
        char bytes[sizeof(float)];
        // A recording that was cut off states more samples than it has.
        if (!read_(bytes, sample_bytes_)) {
          blocks_left_ = 0;
          return done;
        }
        sum += sample_bytes_ == sizeof(float)
                   ? value_at<float>(bytes)
                   : static_cast<float>(value_at<std::int16_t>(bytes)) / 32768;
      }
      samples[done] = sum / static_cast<float>(channels_);
    }
    return done;
  }

 private:
  /// WAV is little-endian, as is every machine that runs Ingot.
  template <class T>
  static T value_at(const char* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  const char* read_header() {
    char riff[12] = {};
    if (!read_(riff, sizeof riff) || std::string_view(riff, 4) != "RIFF" ||
        std::string_view(riff + 8, 4) != "WAVE") {
      return "it is not a WAV file";
    }
    for (char chunk[8]; read_(chunk, sizeof chunk);) {
      const std::string_view kind(chunk, 4);
      const auto bytes = value_at<std::uint32_t>(chunk + 4);
      if (kind == "data" && channels_ != 0) {
        blocks_left_ = bytes / (channels_ * sample_bytes_);
        return nullptr;
      }
      char fields[26] = {};
      const std::uint32_t known = std::min<std::uint32_t>(bytes, sizeof fields);
      // A chunk is padded to an even size.
      if (!read_(fields, known) || !skip(bytes - known + bytes % 2)) {
        break;
      }
      if (const char* complaint = kind == "fmt " ? take_format(fields) : nullptr) {
        return complaint;
      }
    }
    return "the WAV file ends before its samples begin";
  }

  bool skip(std::uint32_t count) {
    for (char unused[64]; count != 0;) {
      const std::uint32_t part = std::min<std::uint32_t>(count, sizeof unused);
      if (!read_(unused, part)) {
        return false;
      }
      count -= part;
    }
    return true;
  }

  const char* take_format(const char* fields) {
    constexpr std::uint16_t integer_format = 1;
    constexpr std::uint16_t float_format = 3;
    constexpr std::uint16_t extensible_format = 0xFFFE;
    const bool is_extended = value_at<std::uint16_t>(fields) == extensible_format;
    const auto format = value_at<std::uint16_t>(fields + (is_extended ? 24 : 0));
    const auto bits = value_at<std::uint16_t>(fields + 14);
    channels_ = value_at<std::uint16_t>(fields + 2);
    sample_rate_ = value_at<std::uint32_t>(fields + 4);
    sample_bytes_ = bits / 8U;
    if ((format != float_format || bits != 32) && (format != integer_format || bits != 16)) {
      return "its samples must be 16-bit PCM or 32-bit float; convert those of 8 bits, 24 bits or "
             "another format";
    }
    return channels_ == 0 || sample_rate_ == 0 ? "the WAV file has no channels or no sample rate"
                                               : nullptr;
  }

  Read read_;
  const char* complaint_ = nullptr;
  std::uint32_t sample_rate_ = 0;
  std::uint32_t channels_ = 0;
  std::uint32_t sample_bytes_ = 0;
  /// A block is one sample of every channel.
  std::uint32_t blocks_left_ = 0;
};

}  // namespace stream_audio
