// What must hold of the list of families and the table of targets, whatever is added to them.

#include <doctest/doctest.h>

#include <string>
#include <tuple>
#include <vector>

#include "ingot/detail/catalogue/lookup.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL::catalogue {
namespace {

TEST_CASE("every target has an instruction set, and a family for float, int8 and int16") {
  for (const Target& target : targets) {
    INFO(std::string(target.name));
    CHECK(find(targets, target.name) == &target);
    CHECK(find(instruction_sets, target.instruction_set) != nullptr);
    CHECK(find_family(Type::Float32, target.instruction_set, target) != nullptr);
    CHECK(find_family(Type::Int8, target.instruction_set, target) != nullptr);
    CHECK(find_family(Type::Int16, target.instruction_set, target) != nullptr);
  }
}

TEST_CASE("every instruction set leads back to the portable one") {
  for (const InstructionSet& each : instruction_sets) {
    INFO(std::string(each.name));
    const InstructionSet* base = find(instruction_sets, each.base);
    CHECK((each.name == "portable" || (base != nullptr && base < &each)));
  }
}

TEST_CASE("no family is hidden by an earlier one") {
  for (const Family& family : families) {
    INFO(std::string(family.name));
    const Cores& cores = family.cores;
    const Target* target =
        cores.target.empty() ? &target_for(cores.instruction_set) : find(targets, cores.target);
    REQUIRE(target != nullptr);
    CHECK(find_family(family.type, cores.instruction_set, *target) == &family);
  }
}

TEST_CASE("this build has the families that its target is packed for") {
  const Target* target = find(targets, INGOT_BEST_TARGET);
  REQUIRE(target != nullptr);
  CHECK(target->instruction_set == target_for(INGOT_ISA_NAME).instruction_set);
  CHECK(find_family(Type::Float32, INGOT_ISA_NAME, *target)->name == FloatFamily::name);
  CHECK(find_family(Type::Int8, INGOT_ISA_NAME, *target)->name == Int8Family::name);
  CHECK(find_family(Type::Int16, INGOT_ISA_NAME, *target)->name == Int16Family::name);
}

struct AllCores {
  static constexpr Type type = Type::Float16;
  static constexpr Cores cores{"aarch64"};
};
struct OneCore {
  static constexpr Type type = Type::Float16;
  static constexpr Cores cores{"aarch64", "little"};
};

TEST_CASE("a core takes its own family, or else that of its instruction set or its base") {
  constexpr const std::tuple<OneCore, AllCores>* list = nullptr;
  CHECK(index_of_family(list, Type::Float16, "aarch64", "little") == 0);
  CHECK(index_of_family(list, Type::Float16, "aarch64", "big") == 1);
  CHECK(index_of_family(list, Type::Float16, "aarch64_dotprod", "big") == 1);
  CHECK(index_of_family(list, Type::Float16, "dsp", "little") == 2);
  CHECK(index_of_family(list, Type::Int16, "aarch64", "little") == 2);
}

std::vector<Layer> some_layers() {
  std::vector<Layer> layers;
  for (const std::uint32_t size : {1U, 3U, 5U}) {
    for (const std::uint32_t stride : {1U, 2U}) {
      for (const std::int64_t channels : {1, 3, 16, 70}) {
        const Axis axis(size, stride, 1, size / 2);
        const bool is_pointwise = size == 1 && stride == 1;
        layers.push_back({{axis, axis}, 1, channels, 20, 9, 33, false, is_pointwise});
        layers.push_back({{axis, axis}, 1, 1, channels, 9, 33, true, is_pointwise});
      }
    }
  }
  return layers;
}

TEST_CASE("a frugal tiling takes no more scratch and gives the same results, and rows cost time") {
  for (const Family& family : families) {
    const Target& target = target_for(family.cores.instruction_set);
    for (const Layer& layer : some_layers()) {
      INFO(std::string(family.name), ", depth ", layer.depth());
      const Tiling roomy = family.tiling(layer, target, {false, true});
      const Tiling frugal = family.tiling(layer, target, {true, true});
      CHECK(frugal.scratch_bytes <= roomy.scratch_bytes);
      CHECK(frugal.output_side == roomy.output_side);
      CHECK(family.tiling(layer, target, {}).output_side == 0);
      CHECK(family.cycles(layer, target, roomy, 1) <
            family.cycles(layer, target, roomy, layer.height));
    }
  }
}

}  // namespace
}  // namespace ingot::INGOT_DETAIL::catalogue
