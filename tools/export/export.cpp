#include "export/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "compiler/refusal.hpp"
#include "compiler/target.hpp"
#include "export/fleet.hpp"
#include "export/identifiers.hpp"
#include "export/kernels.hpp"
#include "export/plans.hpp"
#include "export/regions.hpp"
#include "ingot/detail/catalogue/lookup.hpp"
#include "ingot/detail/catalogue/variants.hpp"
#include "ingot/plan.hpp"

namespace ingot::exporter {
namespace {

/// Which builds of the interpreter have tuned kernels for a plan's packing.
struct TunedBuilds {
  /// For the preprocessor, in the macros of kernels/isa.hpp.
  std::string condition;
  /// A compiler's flags that make it true; empty if none do.
  std::string_view flags;
};

TunedBuilds tuned_builds(const Plan& plan) {
  namespace catalogue = detail::catalogue;
  const auto& steps = *detail::root_of(plan).steps();
  if (std::none_of(steps.begin(), steps.end(), [](const detail::schema::Step* step) {
        return catalogue::has_packed_weights(*step);
      })) {
    return {"1"};
  }
  const catalogue::Target* target = catalogue::find(catalogue::targets, plan.target());
  if (target != nullptr &&
      std::any_of(steps.begin(), steps.end(), [](const detail::schema::Step* step) {
        return detail::computes_in_float16(step->op_type());
      })) {
    return {"defined(INGOT_FP16)", target->flags};
  }
  const std::string_view macro =
      target == nullptr
          ? ""
          : catalogue::find(catalogue::instruction_sets, target->instruction_set)->macro;
  return macro.empty() ? TunedBuilds{"0"}
                       : TunedBuilds{fmt::format("defined({})", macro), target->flags};
}

/// "UInt8" for "uint8".
std::string enumerator_of(Type type) {
  const std::string name = name_of(type);
  const std::size_t capitals = name.front() == 'u' ? 2 : 1;
  return upper(name.substr(0, capitals)) + name.substr(capitals);
}

std::string_view enumerator_of(Source source) {
  constexpr std::string_view names[] = {"Arena", "External", "Rows", "State"};
  return names[static_cast<std::size_t>(source)];
}

std::string element_type(Type type) {
  switch (type) {
    case Type::Float32:
      return "float";
    case Type::Float64:
      return "double";
    case Type::Float16:
      return "std::byte";
    case Type::Bool:
      return "bool";
    default:
      return fmt::format("std::{}_t", name_of(type));
  }
}

std::string describe(const TensorInfo& info) {
  constexpr std::string_view sources[] = {"", ", external", ", in rows", ", state"};
  const std::string quantisation =
      info.scale == 0 ? "" : fmt::format(", scale {}, zero point {}", info.scale, info.zero_point);
  return fmt::format("{} {} [{}]{}{}", comment_text(info.name),
                     info.camera ? name_of(*info.camera) : name_of(info.type),
                     fmt::join(info.shape, ", "), quantisation,
                     sources[static_cast<std::size_t>(info.source)]);
}

bool is_overwritten(const TensorInfo& input) {
  return input.source == Source::Arena && !input.preserved && input.bytes != 0;
}

/// The lines that name a plan's inputs and outputs, in both languages.
class PortLines {
 public:
  explicit PortLines(const std::string& model) : model_(model), prefix_(upper(model)) {}

  void add(const TensorInfo& info, std::size_t index, bool is_input, int counted_axis = -1) {
    const std::string role = is_input ? "input" : "output";
    const std::string identifier = identifiers_.claim(info.name, role);
    if (!std::isfinite(info.scale)) {
      compiler::refuse("the plan is damaged: {} has no finite scale", compiler::quote(info.name));
    }
    const std::size_t size = info.bytes / (info.type == Type::Float16 ? 1 : size_of(info.type));
    std::string comment = describe(info);
    if (is_input && is_overwritten(info)) {
      comment += "; a run may overwrite it, so fill it before every run";
      overwritten_.push_back(comment_text(info.name));
    }
    if (counted_axis >= 0) {
      comment += fmt::format(", at most; each run decides the size of axis {}", counted_axis);
    }
    has_state = has_state || info.source == Source::State;
    cpp += fmt::format(
        "/// {}\ninline constexpr ingot::{}<{}> {}{{{}, {}, {:.8e}F, {}, {{{}, {}}}}};\n", comment,
        is_input ? "Input" : "Output", element_type(info.type), identifier, index, size, info.scale,
        info.zero_point, string_literal(info.name), info.name.size());
    c += fmt::format("/* {} */\n#define {}_{}_{} {}\n", comment, prefix_, upper(role),
                     upper(identifier), index);
    (is_input ? inputs : outputs) += fmt::format(
        "\n        {{::{}::{}.name, ingot::Type::{}, ingot::Source::{}{}}},", model_, identifier,
        enumerator_of(info.type), enumerator_of(info.source),
        info.camera ? fmt::format(", ingot::PixelFormat::{}", name_of(*info.camera)) : "");
  }

  /// What a run does to the inputs, in one line.
  std::string contract() const {
    if (overwritten_.empty()) {
      return "A run leaves its inputs as they were, and its outputs last until the next run.";
    }
    return fmt::format("A run may overwrite {}, and its outputs last until {} is next written.",
                       fmt::join(overwritten_, " and "),
                       overwritten_.size() == 1 ? "that input" : "one of those");
  }

  std::string cpp;
  std::string c;
  /// As `detail::ExportedPorts`.
  std::string inputs;
  std::string outputs;
  bool has_state = false;

 private:
  std::string model_;
  std::string prefix_;
  std::vector<std::string> overwritten_;
  Identifiers identifiers_;
};

}  // namespace

std::vector<File> model_files(const std::vector<Span<const std::byte>>& plan_bytes,
                              const std::string& name, const Kinds& room,
                              const Additions& additions) {
  std::vector<Plan> plans;
  std::vector<std::string> targets;
  std::size_t arena_bytes = 0;
  for (const Span<const std::byte> bytes : plan_bytes) {
    const Plan& added = plans.emplace_back(*Plan::open(bytes));
    targets.push_back(comment_text(added.target()));
    arena_bytes = std::max(arena_bytes, added.arena_bytes());
  }
  if (plans.size() > 1) {
    require_fleet(plans);
  }
  const Plan& plan = plans.front();
  PortLines ports(name);
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    TensorInfo input = plan.input(index);
    input.preserved = std::all_of(plans.begin(), plans.end(),
                                  [&](const Plan& each) { return each.input(index).preserved; });
    ports.add(input, index, true);
  }
  for (std::size_t index = 0; index < plan.output_count(); ++index) {
    ports.add(plan.output(index), index, false, plan.counted_axis(index));
  }
  TunedBuilds builds = tuned_builds(plan);
  for (std::size_t index = 1; index < plans.size(); ++index) {
    builds.condition += " || " + tuned_builds(plans[index]).condition;
  }
  Fields fields = {
      {"name", name},
      {"id", id_of(plan_bytes)},
      {"is_tuned", builds.condition},
      {"or_flags",
       builds.flags.empty() ? "" : fmt::format(" \\\n  \", or build with {}\"", builds.flags)},
      {"contract", ports.contract()},
      {"has_state", ports.has_state ? "true" : "false"},
      {"inputs", ports.inputs},
      {"outputs", ports.outputs},
      {"NAME", upper(name)},
      {"target", fmt::format("{}", fmt::join(targets, " or "))},
      {"kind", plans.size() == 1 ? "model" : "fleet"},
      {"arena_bytes", std::to_string(arena_bytes)},
      {"kernels", kernels_for_updates(plans, room)},
      {"linked_kernels", linked_kernels(plans, /*keeps_variants=*/!room.empty())},
      {"variants_revision", std::to_string(detail::variants_revision)},
      {"cpp_ports", ports.cpp},
      {"c_ports", ports.c},
      {"literals", literals_of(plan_bytes)},
      {"plan", declaration_of(plans)}};
  add_region_fields(plans, fields);
  add_fields(additions, plan_bytes, fields);
  std::vector<File> files = files_under("templates/model");
  for (File& file : files) {
    file = {name + file.path, fill(file.text, fields)};
  }
  return files;
}

std::vector<File> library_files(const Plan& plan) {
  std::vector<File> files = files_under("library/");
  if (!compiler::find_target(plan.target()).is_microcontroller()) {
    const std::vector<File> vector = files_under("vector/");
    files.insert(files.end(), vector.begin(), vector.end());
  }
  return files;
}

}  // namespace ingot::exporter
