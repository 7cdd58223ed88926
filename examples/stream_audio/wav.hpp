#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

namespace stream_audio {

/// Reads a WAV file of 16-bit or float samples piece by piece, as a microphone would deliver it.
class WavReader {
 public:
  /// Throws `std::runtime_error` for a file that it cannot read.
  explicit WavReader(const std::string& path);

  std::uint32_t sample_rate() const { return sample_rate_; }

  /// Fills `samples` with the mean of the channels, from -1 to 1, and with silence once the file
  /// has ended. Returns how many came from the file.
  std::size_t read(float* samples, std::size_t count);

 private:
  void read_format(std::uint32_t chunk_bytes);

  std::ifstream file_;
  std::uint32_t sample_rate_ = 0;
  std::size_t channels_ = 0;
  bool is_float_ = false;
  /// One sample of every channel.
  std::vector<char> block_;
  std::size_t blocks_left_ = 0;
};

}  // namespace stream_audio
