// A recurrent node has two outputs and a rule replaces one, so the Quantise nodes that read it are
// found first, and then each is replaced by an output of one integer node.

#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// What one unit of a value within the step is worth.
constexpr double cell_unit = 0x1p-16;
/// The largest magnitude of each term of a gate's sum, and of a first state.
constexpr double largest_term = 4096;
/// That leaves the weights 9 bits of a hidden state's fraction, for an error some 55 dB below it.
constexpr int most_hidden_shift = 7;

Quantisation spanning_16_bits(double magnitude) {
  return {std::max(static_cast<float>(magnitude / INT16_MAX), static_cast<float>(cell_unit)), 0,
          Type::Int16};
}

/// The largest magnitude that such values have.
double real_reach(Quantisation meaning) {
  return double{meaning.scale} *
         std::max(meaning.highest() - meaning.zero_point, meaning.zero_point - meaning.lowest());
}

std::optional<Quantised> cell_input(Rewriter& rewriter, Value x) {
  std::optional<Quantised> form;
  if (!x.is_constant()) {
    form = quantised_form(rewriter, x);
  } else if (const float largest = largest_magnitude(x.floats()); std::isfinite(largest)) {
    form = Quantised{quantise(x, spanning_16_bits(largest)), spanning_16_bits(largest)};
  }
  return form && real_reach(form->meaning) < largest_term ? form : std::nullopt;
}

/// The recurrent weights, with a row for each column of the gates.
struct WholeColumns {
  std::vector<std::int8_t> weights;
  std::vector<double> steps;
  /// The largest sum of one column's magnitudes.
  std::int64_t heaviest = 0;
};

std::optional<WholeColumns> whole_columns(Value matrix) {
  const std::vector<float> values = transpose(matrix, {1, 0}).floats();
  const auto size = static_cast<std::size_t>(matrix.size(0));
  WholeColumns columns;
  for (std::size_t first = 0; first < values.size(); first += size) {
    const Span<const float> column(&values[first], size);
    const std::optional<int> count = count_steps(column);
    if (!count) {
      return std::nullopt;
    }
    const double step = *count == 0 ? 0 : double{largest_magnitude(column)} / *count;
    std::int64_t total = 0;
    for (const float weight : column) {
      const std::int64_t whole = step == 0 ? 0 : std::llround(weight / step);
      if (whole < INT8_MIN || whole > INT8_MAX) {
        return std::nullopt;
      }
      columns.weights.push_back(static_cast<std::int8_t>(whole));
      total += std::abs(whole);
    }
    columns.steps.push_back(step);
    columns.heaviest = std::max(columns.heaviest, total);
  }
  return columns;
}

/// Takes the most bits of the hidden state with which no sum overflows. The step itself brings the
/// state within 1.
bool fit_products(op::Int16Recurrent& layer, const WholeColumns& columns) {
  for (layer.hidden_shift = 1; layer.hidden_shift <= most_hidden_shift; ++layer.hidden_shift) {
    layer.products.factors = columns.steps;
    for (double& factor : layer.products.factors) {
      factor = std::ldexp(factor, layer.hidden_shift);
    }
    const std::int64_t one = std::llround(1 / cell_unit) >> layer.hidden_shift;
    if (one * columns.heaviest <= largest_sum(layer.products)) {
      return true;
    }
  }
  return false;
}

Value candidate_bias(Value bias) {
  if (!bias.is_constant() || !(largest_magnitude(bias.floats()) <= largest_term)) {
    return {};
  }
  return convert(unary(UnaryFunction::Round, bias / cell_unit), Type::Int32);
}

/// Its outputs, which have those meanings; none if the node has to stay float.
Values integer_recurrence(Rewriter& rewriter, const Producer& node,
                          const std::vector<Quantisation>& meanings) {
  op::Int16Recurrent layer{*node.as<op::Recurrent>()};
  const std::optional<WholeColumns> columns =
      node.input(1).is_constant() ? whole_columns(node.input(1)) : std::nullopt;
  if (!columns || !fit_products(layer, *columns)) {
    return {};
  }
  Builder& builder = rewriter.builder();
  builder.set_name(node.node().name);
  Values inputs = node.inputs();
  inputs[1] = builder.constant({inputs[1].size(1), inputs[1].size(0)}, columns->weights);
  for (const std::size_t index : {0, 2, 3}) {
    if (index == 3 && layer.how.cell != Cell::Lstm) {
      break;
    }
    const std::optional<Quantised> form = cell_input(rewriter, inputs[index]);
    if (!form) {
      return {};
    }
    inputs[index] = form->bytes;
    layer.inputs.push_back({{form->meaning.scale / cell_unit}, form->meaning.zero_point});
  }
  if (layer.how.cell == Cell::GruLinearBeforeReset) {
    inputs[3] = candidate_bias(inputs[3]);
  }
  for (const Quantisation to : meanings) {
    layer.outputs.push_back(
        {{cell_unit / to.scale}, to.zero_point, to.lowest(), to.highest(), to.type});
  }
  const bool is_storable =
      std::all_of(layer.outputs.begin(), layer.outputs.end(),
                  [](const Requantisation& output) { return largest_sum(output) > 0; });
  return is_storable && inputs.back() ? builder.add_all(layer, inputs) : Values();
}

class RecurrenceSelector {
 public:
  explicit RecurrenceSelector(const Graph& graph) {
    for (const Node& node : graph.nodes) {
      const auto* rounding = node.as<op::Quantise>();
      for (const TensorId input : node.inputs) {
        note_reader(input,
                    rounding != nullptr && !rounding->planar ? rounding->to : Quantisation());
      }
    }
    for (const Port& output : graph.outputs) {
      note_reader(output.tensor, {});
    }
  }

  Value operator()(Rewriter& rewriter, const Producer& node) {
    const auto* rounding = node.as<op::Quantise>();
    const Producer source = rounding == nullptr ? Producer() : rewriter.producer(node.input());
    if (source.as<op::Recurrent>() == nullptr) {
      return {};
    }
    std::vector<Quantisation> meanings;
    for (const TensorId output : source.node().outputs) {
      // An output that nothing reads may mean anything.
      meanings.push_back(meanings_.emplace(output, spanning_16_bits(1)).first->second);
      if (meanings.back().scale == 0) {
        return {};
      }
    }
    const auto [made, is_new] = made_.try_emplace(source.output().id());
    if (is_new) {
      made->second = integer_recurrence(rewriter, source, meanings);
    }
    if (made->second.empty()) {
      return {};
    }
    const std::size_t index = node.input().id() == source.output().id() ? 0 : 1;
    const Value result = made->second[index];
    return meanings[index] == rounding->to
               ? result
               : quantise(dequantise(result, meanings[index]), rounding->to);
  }

 private:
  /// Readers that differ share a meaning that holds all their ranges. One that is no Quantise
  /// leaves none.
  void note_reader(TensorId id, Quantisation to) {
    Quantisation& meaning = meanings_.emplace(id, to).first->second;
    if (meaning.scale != 0 && !(meaning == to)) {
      meaning =
          to.scale == 0 ? to : spanning_16_bits(std::max(real_reach(meaning), real_reach(to)));
    }
  }

  std::map<TensorId, Quantisation> meanings_;
  /// By the float node's first output.
  std::map<TensorId, Values> made_;
};

}  // namespace

void select_integer_recurrences(Graph& graph) {
  Rewriter::apply(graph, RecurrenceSelector(graph));
}

}  // namespace ingot::compiler
