#include "compiler/compile.hpp"

#include <utility>

#include "cli/calibration.hpp"
#include "cli/commands.hpp"
#include "cli/text.hpp"
#include "files/file.hpp"

namespace ingot::cli {

void compile(const CompileArguments& arguments) {
  const compiler::Options options = to_options(arguments.flags, arguments.model);
  files::require_distinct(arguments.model, arguments.plan);
  compiler::Compiled compiled = compiler::compile_file(arguments.model, options);
  // Opening it here means that no plan is written that an interpreter would refuse.
  const engine::Session session = open_plan(arguments.model, std::move(compiled.plan), {});
  files::replace_files({{arguments.plan, session.plan_bytes()}});
  print_summary(session);
  print_report(compiled.calibration);
}

}  // namespace ingot::cli
