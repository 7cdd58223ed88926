#include <utility>

#include "compiler/compile.hpp"
#include "compiler/import/import.hpp"
#include "compiler/import/read_model.hpp"

namespace ingot::compiler {

Compiled compile_model(importer::ModelFile model, const Options& options) {
  const auto compile = [&] {
    Graph graph = import_model(std::move(model.model), options);
    return compile_graph(std::move(graph), options);
  };
  Compiled compiled = model.path.empty() ? compile() : naming_file(model.path.string(), compile);
  compiled.sources = std::move(model.sources);
  return compiled;
}

Compiled compile_file(const std::filesystem::path& model, const Options& options) {
  return compile_model(
      naming_file(model.string(), [&] { return importer::read_model_file(model); }), options);
}

Compiled compile_bytes(std::string_view model, const Options& options) {
  return compile_model(importer::read_model_bytes(model), options);
}

}  // namespace ingot::compiler
