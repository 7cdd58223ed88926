#include "compiler/compile.hpp"
#include "compiler/import/import.hpp"

namespace ingot::compiler {

Compiled compile_file(const std::filesystem::path& model, const Options& options) {
  try {
    return compile_graph(import_file(model, options), options);
  } catch (const Refusal& refusal) {
    refuse("{}: {}", model.string(), refusal.what());
  }
}

Compiled compile_bytes(std::string_view model, const Options& options) {
  return compile_graph(import_bytes(model, options), options);
}

}  // namespace ingot::compiler
