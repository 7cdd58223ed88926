#pragma once

// What the command line's grammar is made of, and the part that the command for a board has too.
// It is a header since the parsing library takes long to compile.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/commands.hpp"
#include "cli/values.hpp"
#include "engine/engine.hpp"

namespace ingot::cli {

inline constexpr int most_runs = 10'000'000;

/// An option that may be repeated, with one value each time. Bound to a vector, it would have CLI11
/// take a value in brackets apart.
inline CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& values,
                             const char* form, const char* help) {
  const CLI::callback_t keep = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return command.add_option(name, keep, help)->type_name(form)->take_all();
}

/// Puts a word in the spelling that it has among the names.
inline CLI::Validator one_of(const std::vector<std::string>& names) {
  return CLI::IsMember(names, plain_spelling);
}

/// Writes "1e3", "1/1000" or "010" as the plain decimal that CLI11 reads rightly.
inline std::string as_decimal(const std::string& text) {
  const std::optional<double> number = number_in(text);
  return number ? fmt::format("{}", *number) : text;
}

inline void add_instruction_set(CLI::App& command, std::string& instruction_set) {
  std::vector<std::string> names;
  for (const engine::Build& build : engine::builds()) {
    names.emplace_back(build.name);
  }
  command.add_option("--isa", instruction_set, "The kernels to use; by default, this CPU's best")
      ->transform(one_of(names));
}

inline void declare_run(CLI::App& command, RunArguments& arguments) {
  command.add_option("PLAN", arguments.plan, "A file from `ingot compile`")->required();
  add_list(command, "--input", arguments.inputs, "NAME=FILE",
           "A .npy file or a picture; one more leading axis makes a sequence of runs");
  command.add_option("--output-dir", arguments.output_dir, "Where to write output_0.npy, ...")
      ->type_name("DIR")
      ->required();
  add_instruction_set(command, arguments.instruction_set);
}

inline void declare_bench(CLI::App& command, BenchArguments& arguments) {
  command.add_option("PLAN", arguments.plan, "A file from `ingot compile`")->required();
  add_list(command, "--input", arguments.inputs, "NAME=FILE",
           "A .npy file or a picture; by default, seeded values");
  command.add_option("--runs", arguments.runs, "How many runs to time; by default, a second's")
      ->transform(as_decimal)
      ->check(CLI::Range(1, most_runs));
  command.add_flag("--profile", arguments.profile, "Time each step as well");
  command.add_flag("--json", arguments.json, "Print JSON");
  add_instruction_set(command, arguments.instruction_set);
}

template <class Arguments>
void add_command(CLI::App& app, const char* name, void (*declare)(CLI::App&, Arguments&),
                 void (*act)(const Arguments&), const char* help) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand(name, help);
  declare(command, *arguments);
  command.callback([arguments, act] { act(*arguments); });
}

inline void add_run_and_bench(CLI::App& app) {
  add_command(app, "run", declare_run, run,
              "Run a plan once or on a sequence, and save its outputs");
  add_command(app, "bench", declare_bench, bench, "Time a plan");
}

/// Calls the command that the words name.
inline void parse(CLI::App& app, int count, const char* const* words) {
  app.set_version_flag("--version", fmt::format("ingot {}\ninstruction sets: {}", INGOT_VERSION,
                                                fmt::join(engine::instruction_sets(), " ")));
  app.require_subcommand(0, 1);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) {
    throw UsageError("no command was given");
  }
}

}  // namespace ingot::cli
