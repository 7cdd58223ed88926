#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/aligned_bytes.hpp"
#include "compiler/options.hpp"
#include "compiler/quantise/report.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {

struct Graph;
namespace importer {
struct ModelFile;
}

struct Compiled {
  AlignedBytes plan;
  /// The repairs made, one line each.
  std::vector<std::string> notes;
  /// Empty without `Options::int8`.
  CalibrationReport calibration;
  /// The files that hold the model and its weights.
  std::vector<std::filesystem::path> sources;
};

/// Each of these throws `Refusal`. For a file, its message starts with the file's name.
Compiled compile_file(const std::filesystem::path& model, const Options& options);
/// A TFLite file, or a serialised ModelProto, which cannot refer to external data.
Compiled compile_bytes(std::string_view model, const Options& options);
Compiled compile_model(importer::ModelFile model, const Options& options);
Compiled compile_graph(Graph graph, const Options& options);

}  // namespace ingot::compiler
