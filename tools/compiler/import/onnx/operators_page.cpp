#include "compiler/import/onnx/lengths/dispatch.hpp"
#include "compiler/import/onnx/registry.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

std::string opsets_of(const Operator& entry) {
  return entry.opsets.last == newest_opset
             ? fmt::format("{}+", entry.opsets.first)
             : fmt::format("{} to {}", entry.opsets.first, entry.opsets.last);
}

}  // namespace

std::string operators_page() {
  std::string page = fmt::format(R"(# Operators

Ingot reads opsets 1 to {} of ONNX, and the operators of other domains that are listed here.
This page is generated from the importer's tables: see
[adding an operator](adding-an-operator.md).

- A plan holds float32, float64, bool, and integers of 8 to 64 bits. float16 models, and float64
  ones under `--float32`, compute in float32 behind inputs and outputs of their declared type.
  bfloat16 weights are widened, and so are integers of 2 or 4 bits, which cannot be inputs. Text is
  refused.
- *Known* means known when compiling: a weight, an input fixed by `--constant`, or anything
  computed from those and from shapes.
- *Counted* operators take inputs whose [length depends on the data](lengths.md). A *bounded* size
  is one of those lengths.
- *Unrolled* means that the plan grows with the number of steps.
- An operator is also read outside its opsets, as a [repair](repairs.md).
)",
                                 newest_opset);
  for (const Family& family : families()) {
    page +=
        fmt::format("\n## {}\n\n| Operator | Opsets | Counted | Conditions |\n|---|---|---|---|\n",
                    family.title);
    for (const Operator& entry : family.operators) {
      page += fmt::format("| {} | {} | {} | {} |\n", entry.name, opsets_of(entry),
                          takes_counted_inputs(entry.name) ? "Yes" : "", entry.remark);
    }
  }
  return page;
}

}  // namespace ingot::compiler::importer
