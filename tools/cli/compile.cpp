#include "compiler/compile.hpp"

#include <filesystem>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/text.hpp"
#include "files/file.hpp"

namespace ingot::cli {

void compile(const CompileArguments& arguments) {
  const compiler::Options options = to_options(arguments.flags, arguments.model);
  if (std::error_code absent;
      std::filesystem::equivalent(arguments.model, arguments.plan, absent)) {
    compiler::refuse("{}: the plan would replace the model; give -o another name", arguments.plan);
  }
  // Opening it here means that no plan is written that an interpreter would refuse.
  const engine::Session session =
      open_plan(arguments.model, compiler::compile_file(arguments.model, options).plan, {});
  files::replace_files({{arguments.plan, session.plan_bytes()}});
  print_summary(session);
}

}  // namespace ingot::cli
