#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/options.hpp"

namespace ingot::cli {

/// The command line is wrong in itself, whatever its files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The compiler's options as they were typed.
struct CompileFlags {
  /// Those that need no parsing.
  compiler::Options plain;

  std::vector<std::string> shapes;
  std::vector<std::string> constants;
  std::vector<std::string> max_lengths;
  std::vector<std::string> states;
  std::vector<std::string> streams;
  bool frame = false;
  std::optional<std::string> mean;
  std::optional<std::string> scale;
  bool swap_rb = false;
  std::optional<std::string> camera;
  std::string rotate = "0";
  bool mirror = false;
  std::string fit = "letterbox";
  bool full_range = false;
  bool bt709 = false;
  std::optional<std::string> int8;
  std::vector<std::string> keep_float;
  std::optional<std::string> quality;
  bool no_promotion = false;
  bool insist = false;
  std::string goal = "speed";
  std::optional<std::string> arena_limit;
  std::vector<std::string> regions;
  std::optional<std::string> staging;
};

struct Request {
  compiler::Options options;
  /// The files that the flags name: constants and samples.
  std::vector<std::filesystem::path> sources;
};

/// Throws `UsageError` for a malformed value, and `Refusal` for a file that cannot be read.
Request to_request(const CompileFlags& flags, const std::filesystem::path& model);

}  // namespace ingot::cli
