#include <filesystem>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/text.hpp"
#include "files/file.hpp"
#include "files/npy.hpp"

namespace ingot::cli {

void run(const RunArguments& arguments) {
  engine::Session session =
      open_plan(arguments.plan, files::read_file(arguments.plan), arguments.instruction_set);
  const engine::Feeds feeds = read_inputs(session.plan(), arguments.inputs);
  note_slowdown(session);
  std::vector<compiler::Array> results = feeds.run(session);

  const std::filesystem::path folder = arguments.output_dir;
  files::make_folder(folder);
  std::vector<compiler::Bytes> encoded(results.size());
  std::vector<files::NewFile> outputs;
  for (std::size_t index = 0; index < encoded.size(); ++index) {
    encoded[index] = files::encode_npy(results[index]);
    results[index].bytes = compiler::Bytes();
    outputs.push_back({folder / fmt::format("output_{}.npy", index), encoded[index]});
    files::require_distinct({arguments.plan}, outputs.back().path);
  }
  files::replace_files(outputs);

  for (std::size_t index = 0; index < outputs.size(); ++index) {
    fmt::print("{}: {}\n", outputs[index].path.string(),
               describe(session.plan().output(index), results[index].shape));
  }
}

}  // namespace ingot::cli
