#include "compiler/compile.hpp"

#include "cli/commands.hpp"
#include "cli/text.hpp"
#include "files/file.hpp"

namespace ingot::cli {

void compile(const CompileArguments& arguments) {
  const compiler::Options options = to_options(arguments.flags, arguments.model);
  files::require_distinct(arguments.model, arguments.plan);
  // Opening it here means that no plan is written that an interpreter would refuse.
  const engine::Session session =
      open_plan(arguments.model, compiler::compile_file(arguments.model, options).plan, {});
  files::replace_files({{arguments.plan, session.plan_bytes()}});
  print_summary(session);
}

}  // namespace ingot::cli
