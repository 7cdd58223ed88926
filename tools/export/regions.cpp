#include "export/regions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "export/identifiers.hpp"

namespace ingot::exporter {

void add_region_fields(const std::vector<Plan>& plans, Fields& fields) {
  std::map<std::string_view, std::size_t> needs;
  for (const Plan& plan : plans) {
    for (std::size_t index = 0; index < plan.region_count(); ++index) {
      const RegionInfo region = plan.region(index);
      needs[region.name] = std::max(needs[region.name], region.bytes);
    }
  }
  std::string c;
  std::string cpp;
  Identifiers identifiers;
  for (const auto& [name, bytes] : needs) {
    const std::string identifier = identifiers.claim(name, "region");
    c += fmt::format("#define {}_REGION_{}_BYTES {} /* {} */\n", fields.at("NAME"),
                     upper(identifier), bytes, comment_text(name));
    cpp += fmt::format("  static constexpr std::size_t {} = {};  // {}\n", identifier, bytes,
                       comment_text(name));
  }
  const bool has_any = !needs.empty();
  fields["c_regions"] = has_any ? "/* Or the same in these regions. */\n" + c : "";
  fields["cpp_regions"] =
      has_any ? "/// Or the same in these regions.\nstruct RegionBytes {\n" + cpp + "};\n" : "";
}

}  // namespace ingot::exporter
