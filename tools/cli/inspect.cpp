#include <filesystem>
#include <string_view>
#include <utility>

#include "cli/board_profile.hpp"
#include "cli/commands.hpp"
#include "cli/html.hpp"
#include "cli/inputs.hpp"
#include "cli/json.hpp"
#include "cli/report.hpp"
#include "cli/text.hpp"
#include "compiler/compile.hpp"
#include "compiler/import/import.hpp"
#include "files/file.hpp"

namespace ingot::cli {
namespace {

Kernels kernels_to_judge(const InspectArguments& arguments) {
  return arguments.instruction_set.empty() ? Kernels::of_target : Kernels::in_use;
}

void write_page(const InspectArguments& arguments, engine::Session& session,
                const std::optional<BoardProfile>& board) {
  std::optional<Timing> timing;
  if (arguments.profile && !board) {
    engine::Feeds feeds(session.plan());
    add_seeded_inputs(session.plan(), feeds);
    note_slowdown(session);
    timing = time_runs(session, feeds, /*runs=*/0, /*per_step=*/true);
  }
  const std::string page = html_report(std::filesystem::path(arguments.file).filename().string(),
                                       session, kernels_to_judge(arguments), timing, board);
  if (arguments.page.empty()) {
    fmt::print("{}", page);
    return;
  }
  files::require_distinct({arguments.file, board ? *arguments.profile : arguments.file},
                          arguments.page);
  files::replace_files({{arguments.page, files::bytes_of(page)}});
}

void print_cycles(const std::vector<StepSummary>& steps, const BoardProfile& board) {
  std::vector<Row> figures = {{"cycles", "share", "per MAC"}};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto cycles = static_cast<double>(board.step_cycles[index]);
    const auto macs = static_cast<double>(steps[index].macs);
    figures.push_back({std::to_string(board.step_cycles[index]),
                       fmt::format("{:.1f}%", 100 * cycles / static_cast<double>(board.cycles)),
                       macs == 0 ? "" : fmt::format("{:.2f}", cycles / macs)});
  }
  print_steps(steps, figures);
  fmt::print("\n{} cycles on the board{}\n", board.cycles,
             board.runs == 1 ? "" : fmt::format(", as the mean of {} runs", board.runs));
}

void inspect_plan(const InspectArguments& arguments, compiler::AlignedBytes bytes) {
  engine::Session session = open_plan(arguments.file, std::move(bytes), arguments.instruction_set);
  std::optional<BoardProfile> board;
  if (!arguments.profile.value_or("").empty()) {
    board = read_board_profile(*arguments.profile, session);
  }
  if (arguments.html) {
    write_page(arguments, session, board);
    return;
  }
  if (arguments.json) {
    print_json(session, kernels_to_judge(arguments), report_of(session.plan()), board);
    return;
  }
  print_summary(session);
  print_report(report_of(session.plan()));
  fmt::print("\n");
  const std::vector<StepSummary> steps = summarise_steps(session, kernels_to_judge(arguments));
  if (board) {
    print_cycles(steps, *board);
  } else {
    print_steps(steps);
  }
}

void print_model(const compiler::ModelDescription& model) {
  if (!model.producer.empty()) {
    fmt::print("made by {}\n", printable(model.producer));
  }
  for (const auto& [domain, version] : model.opsets) {
    fmt::print("opset   {} {}\n", printable(domain), version);
  }
  for (const auto& [role, ports] :
       {std::pair{"input", &model.inputs}, {"output", &model.outputs}}) {
    for (const compiler::PortDescription& port : *ports) {
      fmt::print("{:8}{} {} {}\n", role, compiler::quote(port.name), port.type,
                 printable(port.shape));
    }
  }
  for (const auto& [name, count] : model.operators) {
    fmt::print("{:7} {}\n", count, printable(name));
  }
  for (const std::string& note : model.notes) {
    fmt::print("note: {}\n", printable(note));
  }
  fmt::print("{}{}\n",
             model.obstacles.empty() ? "it compiles" : "it does not compile: ", model.obstacles);
}

void inspect_model(const InspectArguments& arguments) {
  Request request = to_request(arguments.flags, arguments.file);
  const compiler::Options& options = request.options;
  if (arguments.html || arguments.profile) {
    files::require_distinct(request.sources, arguments.page);
    compiler::Compiled compiled = compiler::compile_file(arguments.file, options);
    files::require_distinct(compiled.sources, arguments.page);
    inspect_plan(arguments, std::move(compiled.plan));
    return;
  }
  compiler::ModelDescription model = compiler::naming_file(
      arguments.file, [&] { return compiler::describe_model(arguments.file, options); });
  std::optional<compiler::TotalledReport> report;
  if (model.obstacles.empty()) {
    try {
      const compiler::Compiled compiled = compiler::compile_file(arguments.file, options);
      model.notes = compiled.notes;
      report = compiler::totalled(compiled.calibration);
    } catch (const compiler::Refusal& refusal) {
      model.obstacles = refusal.what();
    }
  }
  request.options.int8.reset();  // This wipes a progress bar that a refusal cut short.
  if (arguments.json) {
    print_json(model, report);
  } else {
    print_model(model);
    print_report(report);
  }
}

bool has_plan_identifier(Span<const std::byte> bytes) {
  constexpr std::size_t header_bytes = 3 * detail::word_bytes;
  return bytes.size() >= header_bytes &&
         flatbuffers::BufferHasIdentifier(bytes.data(), detail::schema::PlanIdentifier(),
                                          /*size_prefixed=*/true);
}

}  // namespace

void inspect(const InspectArguments& arguments) {
  // The name counts too, so that a damaged plan is not reported as a damaged model.
  if (compiler::AlignedBytes bytes = files::read_file(arguments.file);
      has_plan_identifier(bytes) || std::filesystem::path(arguments.file).extension() == ".plan") {
    inspect_plan(arguments, std::move(bytes));
    return;
  }
  inspect_model(arguments);
}

}  // namespace ingot::cli
