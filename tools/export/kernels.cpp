#include "export/kernels.hpp"

#include <fmt/format.h>

#include <map>

#include "ingot/detail/catalogue/usage.hpp"

namespace ingot::exporter {

Kinds kinds_of(const Plan& plan) {
  Kinds kinds;
  for (const detail::schema::Step* step : *detail::root_of(plan).steps()) {
    kinds.insert(step->op_type());
  }
  return kinds;
}

Kinds kinds_named(std::string_view name) {
  Kinds kinds;
  for (const detail::schema::Op kind : detail::schema::EnumValuesOp()) {
    if (kind != detail::schema::Op::NONE && (name == "all" || name == EnumNameOp(kind))) {
      kinds.insert(kind);
    }
  }
  return kinds;
}

std::string kernels_for_updates(const std::vector<Plan>& plans, Kinds room) {
  for (const Plan& plan : plans) {
    room.merge(kinds_of(plan));
  }
  std::string text;
  for (const detail::schema::Op kind : room) {
    text += fmt::format("{}\n    ingot::Kernel::{}", text.empty() ? "" : ",", EnumNameOp(kind));
  }
  return fmt::format("ingot::Kernels<{}>", text);
}

std::string linked_kernels(const std::vector<Plan>& plans, bool keeps_variants) {
  namespace catalogue = detail::catalogue;
  // Only a microcontroller's flash is worth compiling kernels twice for.
  const catalogue::Target* target = catalogue::find(catalogue::targets, plans.front().target());
  const bool is_small = target != nullptr && target->is_microcontroller();
  const bool prunes = is_small && !keeps_variants;
  detail::Variants features = detail::only_if(!is_small, detail::feature::long_messages);
  std::map<detail::schema::Op, detail::Variants> used;
  for (const Plan& plan : plans) {
    features |= catalogue::features_of(detail::root_of(plan));
    for (const detail::schema::Step* step : *detail::root_of(plan).steps()) {
      used[step->op_type()] |=
          prunes ? catalogue::variants_of(*step, *target) : detail::every_variant;
    }
  }
  std::string text = fmt::format("ingot::detail::LinkedKernels<\n    {}, /*features=*/{:#x}",
                                 prunes ? fmt::format(R"(ingot::detail::is_build_for("{}", "{}"))",
                                                      target->name, target->instruction_set)
                                        : "/*is_own_build=*/false",
                                 features);
  for (const auto& [kind, variants] : used) {
    text +=
        fmt::format(",\n    ingot::detail::Use<ingot::detail::schema::Op::{}{}>", EnumNameOp(kind),
                    variants == detail::every_variant ? "" : fmt::format(", {:#x}U", variants));
  }
  return text + ">";
}

}  // namespace ingot::exporter
