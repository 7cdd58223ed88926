#include "compiler/compile.hpp"

#include <unistd.h>

#include <utility>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "cli/text.hpp"
#include "files/file.hpp"

namespace ingot::cli {

void compile(const CompileArguments& arguments) {
  const Request request = to_request(arguments.flags, arguments.model);
  files::require_distinct(request.sources, arguments.plan);
  compiler::Compiled compiled = compiler::compile_file(arguments.model, request.options);
  files::require_distinct(compiled.sources, arguments.plan);
  // Opening it here means that no plan is written that an interpreter would refuse.
  const engine::Session session = open_plan(arguments.model, std::move(compiled.plan), {});
  files::replace_files({{arguments.plan, session.plan_bytes()}});
  if (files::is_standard_output(arguments.plan)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);  // The summary must not become part of the plan.
  }
  print_summary(session);
  print_report(compiler::totalled(compiled.calibration));
}

}  // namespace ingot::cli
