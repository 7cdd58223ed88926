#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/text.hpp"
#include "files/file.hpp"

namespace ingot::cli {

void inspect(const InspectArguments& arguments) {
  const engine::Session session =
      open_plan(arguments.file, files::read_file(arguments.file), arguments.instruction_set);
  if (arguments.json) {
    print_json(session);
    return;
  }
  print_summary(session);
  fmt::print("\n");
  print_steps(summarise_steps(session));
}

}  // namespace ingot::cli
