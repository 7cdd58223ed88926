#pragma once

// The commands, and what each takes from the command line. A command that returns has succeeded.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/compare.hpp"
#include "cli/compile_flags.hpp"

namespace ingot::cli {

struct CompileArguments {
  std::string model;
  std::string plan;
  CompileFlags flags;
};
void compile(const CompileArguments& arguments);

struct RunArguments {
  std::string plan;
  std::vector<std::string> inputs;
  std::string output_dir;
  std::string instruction_set;
};
void run(const RunArguments& arguments);

struct InspectArguments {
  /// A plan or a model.
  std::string file;
  bool json = false;
  bool html = false;
  /// The file that holds a board's profile; or empty, to time the steps here for the page.
  std::optional<std::string> profile;
  /// With `html`: where to write if not to standard output.
  std::string page;
  std::string instruction_set;
  CompileFlags flags;
};
void inspect(const InspectArguments& arguments);

struct BenchArguments {
  std::string plan;
  std::vector<std::string> inputs;
  /// 0 for as many as fit in about a second.
  std::size_t runs = 0;
  bool json = false;
  bool profile = false;
  std::string instruction_set;
};
void bench(const BenchArguments& arguments);

struct VerifyArguments {
  std::string folder;
  Tolerance tolerance;
  std::string instruction_set;
  CompileFlags flags;
};
void verify(const VerifyArguments& arguments);

struct ExportArguments {
  std::string plan;
  std::vector<std::string> other_plans;
  std::string folder;
  /// Empty to take it from the plan's file.
  std::string name;
  bool model_only = false;
  /// Room for updates: names of kernels, and plans whose kernels to add.
  std::vector<std::string> extra_kernels;
  std::vector<std::string> kernels_of;
  std::optional<std::string> section;
  bool profile = false;
  bool self_test = false;
  /// The self-test's.
  std::vector<std::string> inputs;
  std::optional<double> tolerance;
};
void export_plan(const ExportArguments& arguments);

/// Parses the command line and calls its command. Throws `UsageError` for a line that is wrong.
void dispatch(int count, const char* const* words);

}  // namespace ingot::cli
