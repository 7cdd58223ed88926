// Lowers an ensemble of decision trees, whose links take 16 bits each where they fit.

#include <algorithm>

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

flatbuffers::Offset<schema::Indices> write_indices(Writer& writer,
                                                   const std::vector<std::uint32_t>& wide) {
  if (std::any_of(wide.begin(), wide.end(), [](std::uint32_t each) { return each > UINT16_MAX; })) {
    return schema::CreateIndicesDirect(writer, nullptr, &wide);
  }
  const std::vector<std::uint16_t> narrow(wide.begin(), wide.end());
  return schema::CreateIndicesDirect(writer, &narrow);
}

flatbuffers::Offset<schema::Forest> write_forest(Writer& writer, const op::TreeEnsemble& trees) {
  const auto roots = write_indices(writer, trees.roots);
  const auto branches = write_indices(writer, trees.branches);
  const auto terms = write_indices(writer, trees.terms);
  return schema::CreateForest(writer, roots, branches, terms, trees.scoring.reduction,
                              trees.scoring.is_paired);
}

}  // namespace

void lower_node(Lowering& lowering, const op::TreeEnsemble& trees) {
  constexpr double cycles_per_visit = 20;
  const auto accesses = [&](const std::vector<TensorId>& ids) {
    std::vector<Access> all(ids.size());
    std::transform(ids.begin(), ids.end(), all.begin(),
                   [&](TensorId id) { return lowering.access(id); });
    return all;
  };
  Step& step =
      lowering.add_step(accesses(lowering.node().inputs), accesses(lowering.node().outputs));
  const auto visits = static_cast<double>(step.inputs[0].height * trees.most_visits);
  step.cycles = [visits](std::int64_t /*rows*/) { return call_cycles + cycles_per_visit * visits; };
  if (step.inputs[0].type == Type::Float64) {
    step.parameters = [trees](Writer& writer) {
      return schema::CreateFloat64TreeEnsemble(writer, write_forest(writer, trees));
    };
  } else {
    step.parameters = [trees](Writer& writer) {
      return schema::CreateTreeEnsemble(writer, write_forest(writer, trees));
    };
  }
}

}  // namespace ingot::compiler
