#include "export/plans.hpp"

#include <fmt/format.h>

#include <string_view>

#include "export/identifiers.hpp"
#include "ingot/detail/exported/profile.hpp"

namespace ingot::exporter {
namespace {

/// "literal", and then "literal_1" and so on.
std::string literal_name(std::size_t index) {
  return index == 0 ? "literal" : fmt::format("literal_{}", index);
}

}  // namespace

std::string literal_of(Span<const std::byte> bytes) {
  constexpr std::size_t per_line = 23;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "    \"";
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (index != 0 && index % per_line == 0) {
      text += "\"\n    \"";
    }
    const auto value = static_cast<std::size_t>(bytes[index]);
    text += {'\\', 'x', digits[value / 16], digits[value % 16]};
  }
  return text + '"';
}

std::string literals_of(const std::vector<Span<const std::byte>>& plans) {
  std::string text;
  for (std::size_t index = 0; index < plans.size(); ++index) {
    text += fmt::format("alignas(ingot::arena_alignment) inline constexpr char {}[] =\n{};\n",
                        literal_name(index), literal_of(plans[index]));
  }
  return text;
}

std::string declarations_in_section(const std::vector<Span<const std::byte>>& plans,
                                    std::string_view section) {
  std::string text;
  for (std::size_t index = 0; index < plans.size(); ++index) {
    text += fmt::format(
        "alignas(ingot::arena_alignment) [[gnu::section({})]] extern const char {}[{}];\n",
        string_literal(section), literal_name(index), plans[index].size() + 1);
  }
  return text;
}

// They are weak, as two libraries of one program may have the same plan.
std::string declared_literals_of(const std::vector<Span<const std::byte>>& plans) {
  std::string text;
  for (std::size_t index = 0; index < plans.size(); ++index) {
    text +=
        fmt::format("alignas(ingot::arena_alignment) [[gnu::weak]] extern const char {}[] =\n{};\n",
                    literal_name(index), literal_of(plans[index]));
  }
  return text;
}

std::string declaration_of(const std::vector<Plan>& plans) {
  if (plans.size() == 1) {
    return "/// The plan's bytes, which stay in flash.\n"
           "inline constexpr ingot::internal::LinkedPlan<Ports> plan(detail::literal);";
  }
  std::string text = "namespace detail {\nconstexpr ingot::detail::FleetPlan plans[] = {\n";
  for (std::size_t index = 0; index < plans.size(); ++index) {
    text += fmt::format("    {{{}, ingot::internal::LiteralBytes({})}},\n",
                        string_literal(plans[index].target()), literal_name(index));
  }
  return text +
         "};\n}  // namespace detail\n\n/// The bytes of the plan that suits this processor.\n"
         "constexpr ingot::detail::Fleet<Kernels> plan(detail::plans);";
}

std::string id_of(const std::vector<Span<const std::byte>>& plans) {
  std::string id;
  for (const Span<const std::byte> plan : plans) {
    id += fmt::format("{:08x}", detail::stored_checksum(plan));
  }
  return id;
}

}  // namespace ingot::exporter
