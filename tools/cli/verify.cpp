#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

#include "cli/commands.hpp"
#include "cli/compare.hpp"
#include "cli/text.hpp"
#include "compiler/compile.hpp"
#include "compiler/import/import.hpp"
#include "engine/scaled.hpp"
#include "files/file.hpp"

namespace ingot::cli {
namespace {

namespace fs = std::filesystem;
using compiler::Array;
using compiler::Refusal;
using compiler::refuse;

using FileNames = std::vector<std::string_view>;
const FileNames model_files{"model.onnx", "model.tflite"};

/// The first of those files that the folder has; empty if none.
fs::path find_in(const fs::path& folder, const FileNames& files) {
  for (const std::string_view name : files) {
    if (std::error_code absent; fs::exists(folder / name, absent)) {
      return folder / name;
    }
  }
  return {};
}

enum class Outcome : std::uint8_t { pass, refused, wrong };

struct Verdict {
  Outcome outcome = Outcome::pass;
  std::string reason;
};

/// The folders in `folder` that hold a file of that name, sorted.
std::vector<fs::path> folders_with(const fs::path& folder, const FileNames& files) {
  std::error_code error;
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!find_in(entry.path(), files).empty()) {
      found.push_back(entry.path());
    }
  }
  if (error) {
    refuse("{}: cannot read this folder: {}", folder.string(), error.message());
  }
  std::sort(found.begin(), found.end());
  return found;
}

/// input_0.pb, input_1.pb, ... or the same for outputs.
std::vector<Array> read_tensors(const fs::path& data_set, std::string_view role) {
  std::vector<Array> tensors;
  while (true) {
    const fs::path file = data_set / fmt::format("{}_{}.pb", role, tensors.size());
    if (!fs::exists(file)) {
      return tensors;
    }
    tensors.push_back(
        compiler::naming_file(file, [&] { return compiler::read_tensor_file(file); }));
  }
}

/// One model with one set of inputs and the outputs that they should give.
class Trial {
 public:
  Trial(fs::path model, const fs::path& data_set)
      : model_(std::move(model)),
        ports_(compiler::describe_model(model_, {}).inputs),
        inputs_(read_tensors(data_set, "input")),
        expected_(read_tensors(data_set, "output")) {
    if (inputs_.size() != ports_.size()) {
      refuse("{} has {} inputs, but the model has {}", data_set.filename().string(), inputs_.size(),
             ports_.size());
    }
  }

  Verdict judge(const compiler::Options& options, const VerifyArguments& arguments) const {
    Verdict verdict;
    compiler::AlignedBytes plan;
    try {
      plan = compile(options, inputs_.size());
    } catch (const Refusal&) {
      if (inputs_.size() < 2) {
        throw;
      }
      plan = compile(options, 1);
      verdict.reason = "with its later inputs as constants";
    }
    try {
      engine::Session session(std::move(plan), arguments.instruction_set);
      Tolerance tolerance = arguments.tolerance;
      tolerance.is_float16 = options.float16;
      const std::string fault = fault_of(session, tolerance);
      return fault.empty() ? verdict : Verdict{Outcome::wrong, fault};
    } catch (const engine::Failure& failure) {
      return {Outcome::wrong, fmt::format("it compiles, but will not run: {}", failure.what())};
    }
  }

 private:
  /// The first `live` inputs stay inputs, and the rest become constants.
  compiler::AlignedBytes compile(compiler::Options options, std::size_t live) const {
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const std::string& name = ports_[index].name;
      if (index >= live) {
        options.constants.emplace(name, inputs_[index]);
      } else if (options.constants.count(name) == 0) {
        options.shapes.emplace(name, inputs_[index].shape);
      }
    }
    return compiler::compile_graph(compiler::import_file(model_, options), options).plan;
  }

  std::string fault_of(engine::Session& session, Tolerance tolerance) const {
    const Plan& plan = session.plan();
    std::deque<Array> rounded;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      if (const Result<std::size_t> place = plan.find_input(ports_[index].name)) {
        const TensorInfo port = plan.input(*place);
        const Array& given = inputs_[index];
        session.set_input(port.name, engine::stands_for(port, given.type)
                                         ? rounded.emplace_back(engine::quantised(given, port))
                                         : given);
      }
    }
    session.run();
    if (plan.output_count() != expected_.size()) {
      return fmt::format("it has {} outputs, expected {}", plan.output_count(), expected_.size());
    }
    for (std::size_t index = 0; index < expected_.size(); ++index) {
      const TensorInfo port = plan.output(index);
      Array got = session.output(index);
      if (engine::stands_for(port, expected_[index].type)) {
        got = engine::dequantised(got, port);
      }
      const std::string fault = difference(got, expected_[index], tolerance);
      if (!fault.empty()) {
        return fmt::format("output {}: {}", compiler::quote(port.name), fault);
      }
    }
    return {};
  }

  fs::path model_;
  std::vector<compiler::PortDescription> ports_;
  std::vector<Array> inputs_;
  std::vector<Array> expected_;
};

Verdict judge_case(const fs::path& folder, const VerifyArguments& arguments) {
  const fs::path model = find_in(folder, model_files);
  try {
    const compiler::Options options = to_request(arguments.flags, model).options;
    Verdict verdict{Outcome::refused, "it has no test_data_set_0/output_0.pb"};
    for (const fs::path& data_set : folders_with(folder, {"output_0.pb"})) {
      verdict = Trial(model, data_set).judge(options, arguments);
      if (verdict.outcome != Outcome::pass) {
        break;
      }
    }
    return verdict;
  } catch (const Refusal& refusal) {
    return {Outcome::refused, refusal.what()};
  }
}

void print_verdict(const fs::path& folder, const Verdict& verdict) {
  constexpr const char* words[] = {"pass", "refused", "wrong"};
  std::string reason = verdict.reason;
  std::replace(reason.begin(), reason.end(), '\n', ' ');
  fmt::print("{:8}{}{}{}\n", words[static_cast<std::size_t>(verdict.outcome)],
             printable(folder.string()), reason.empty() ? "" : ": ", printable(reason));
}

}  // namespace

void verify(const VerifyArguments& arguments) {
  const fs::path root = arguments.folder;
  const bool is_case = !find_in(root, model_files).empty();
  const std::vector<fs::path> cases = is_case ? std::vector{root} : folders_with(root, model_files);
  if (cases.empty()) {
    refuse("{}: there is no model.onnx or model.tflite in it or in its folders", root.string());
  }

  std::map<Outcome, std::size_t> totals;
  Verdict verdict;
  for (const fs::path& folder : cases) {
    verdict = judge_case(folder, arguments);
    print_verdict(is_case ? folder : folder.filename(), verdict);
    ++totals[verdict.outcome];
  }
  fmt::print("{} pass, {} refused, {} wrong, of {}\n", totals[Outcome::pass],
             totals[Outcome::refused], totals[Outcome::wrong], cases.size());
  if (const std::size_t failed = cases.size() - totals[Outcome::pass]; failed != 0) {
    refuse("{}: {}", root.string(),
           is_case ? verdict.reason : fmt::format("{} of its cases did not pass", failed));
  }
}

}  // namespace ingot::cli
