// PyTorch's audio libraries export an STFT as a convolution whose filters are a window times
// cosines, or times sines, or the one half and the other. Those are known here by their values.

#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fourier.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/rewriter.hpp"
#include "ingot/detail/format/fft.hpp"

namespace ingot::compiler {
namespace {

/// Below this, wide vectors make the product as quick.
constexpr std::int64_t shortest_recognised = 200;

/// The filters of a node that has the shape of one or both halves of a real transform.
struct FilterBank {
  const float* weights = nullptr;
  std::int64_t filters = 0;
  std::int64_t size = 0;
  /// Whether each filter is a column, as in a MatMul.
  bool is_turned = false;
  /// Present if the filters slide along a signal.
  const WindowAxis* axis = nullptr;

  std::int64_t bins() const { return size / 2 + 1; }
  float at(std::int64_t filter, std::int64_t tap) const {
    return weights[is_turned ? tap * filters + filter : filter * size + tap];
  }
};

std::optional<FilterBank> bank_of(const Graph& graph, const Node& node) {
  const auto* conv = node.as<op::Conv>();
  const auto* product = node.as<op::MatMul>();
  if (conv == nullptr && (product == nullptr || product->is_distance)) {
    return {};
  }
  const Tensor& signal = graph[node.inputs[0]];
  const Tensor& matrix = graph[node.inputs[1]];
  if (signal.type != Type::Float32 || matrix.data == nullptr) {
    return {};
  }
  FilterBank bank{view_as<float>(*matrix.data).data()};
  bank.is_turned = product != nullptr;
  bank.filters = bank.is_turned ? matrix.shape.back() : matrix.shape.front();
  bank.size = matrix.count() / bank.filters;
  if (conv != nullptr) {
    if (conv->groups != 1 || conv->planar || !conv->border.empty() || node.inputs.size() > 3 ||
        conv->activation.kind != ActivationKind::None) {
      return {};
    }
    const Window& window = conv->window;
    const bool is_across = window.y.is_identity();
    bank.axis = window.is_pointwise() ? nullptr : (is_across ? &window.x : &window.y);
    if (bank.axis != nullptr &&
        (bank.axis->dilation != 1 || signal.shape[3] != 1 ||
         !(is_across || (window.x.is_identity() && signal.shape[2] == 1)))) {
      return {};
    }
  }
  const bool fits = bank.size >= shortest_recognised &&
                    (bank.axis != nullptr || bank.size == signal.shape.back()) &&
                    detail::is_fft_size(static_cast<std::uint32_t>(bank.size)) &&
                    (bank.filters == bank.bins() || bank.filters == 2 * bank.bins());
  return fits ? std::optional(bank) : std::nullopt;
}

/// The real or the imaginary parts of a spectrum, perhaps negated.
struct SpectrumPart {
  bool is_imaginary = false;
  bool is_negated = false;
};

/// Whether the filters from `first` on give that part, up to the rounding of their weights.
bool gives_part(const FilterBank& bank, std::int64_t first, const std::vector<float>& window,
                SpectrumPart part) {
  constexpr double rounding = 4e-7;
  std::vector<double> wave;
  double largest = 0;
  for (std::int64_t tap = 0; tap < bank.size; ++tap) {
    const Phasor turn = phasor(-tap, bank.size);
    wave.push_back((part.is_imaginary ? turn.imaginary : turn.real) * (part.is_negated ? -1 : 1));
    largest = std::max<double>(largest, std::abs(window[tap]));
  }
  for (std::int64_t bin = 0; bin < bank.bins(); ++bin) {
    for (std::int64_t tap = 0; tap < bank.size; ++tap) {
      const double error = bank.at(first + bin, tap) - window[tap] * wave[bin * tap % bank.size];
      if (!(std::abs(error) < rounding * largest)) {
        return false;
      }
    }
  }
  return true;
}

/// One for each half of the filters; fewer if the window does not explain them all.
std::vector<SpectrumPart> parts_of(const FilterBank& bank, const std::vector<float>& window) {
  std::vector<SpectrumPart> parts;
  for (std::int64_t first = 0; first < bank.filters; first += bank.bins()) {
    for (const SpectrumPart part : {SpectrumPart{false}, {true, false}, {true, true}}) {
      if (gives_part(bank, first, window, part)) {
        parts.push_back(part);
        break;
      }
    }
  }
  return parts;
}

/// By their size. A window is the filter of frequency 0 among cosines; sines do not show theirs.
std::map<std::int64_t, std::vector<std::vector<float>>> windows_in(const Graph& graph) {
  constexpr std::size_t most_of_a_size = 8;
  std::map<std::int64_t, std::vector<std::vector<float>>> windows;
  for (const Node& node : graph.nodes) {
    const std::optional<FilterBank> bank = bank_of(graph, node);
    for (std::int64_t first = 0; bank && first < bank->filters; first += bank->bins()) {
      std::vector<float> window;
      for (std::int64_t tap = 0; tap < bank->size; ++tap) {
        window.push_back(bank->at(first, tap));
      }
      if (gives_part(*bank, first, window, {}) && windows[bank->size].size() < most_of_a_size) {
        windows[bank->size].push_back(window);
      }
    }
  }
  return windows;
}

/// [..., bins, 2] -> those parts, one after the other.
Value arranged(Value spectrum, const std::vector<SpectrumPart>& parts) {
  if (parts.size() == 2 && !parts[0].is_imaginary && parts[1].is_imaginary &&
      !parts[1].is_negated) {
    return move_axis(spectrum, -1, -2);
  }
  Values halves;
  for (const SpectrumPart part : parts) {
    const Value half = slice(spectrum, -1, part.is_imaginary ? 1 : 0, 1);
    halves.push_back(part.is_negated ? unary(UnaryFunction::Negate, half) : half);
  }
  return concat(halves, -2);
}

Value as_transform(const Producer& node, const FilterBank& bank, const std::vector<float>& window,
                   const std::vector<SpectrumPart>& parts) {
  Builder& builder = node.input().builder();
  op::Fft fft{bank.size, bank.bins()};
  Value signal = node.input();
  if (bank.axis == nullptr) {
    signal = reshape(signal, {signal.count() / bank.size, bank.size, 1});
  } else {
    const std::int64_t samples = signal.size(node.as<op::Conv>()->window.y.is_identity() ? 2 : 1);
    signal = pad(reshape(signal, {signal.count() / samples, samples, 1}), {0, bank.axis->before, 0},
                 {0, bank.axis->after, 0}, scalar_like(signal, 0));
    fft.hop = bank.axis->stride;
  }
  const Value spectrum = builder.add(fft, {signal, builder.constant({bank.size}, window)});
  const Value result = reshape(arranged(spectrum, parts), node.output().shape());
  return node.as<op::Conv>() != nullptr ? result + node.input(2) : result;
}

}  // namespace

void recognise_transforms(Graph& graph) {
  auto windows = windows_in(graph);
  if (windows.empty()) {
    return;
  }
  Rewriter::apply(graph, [&](Rewriter& /*rewriter*/, const Producer& node) {
    const std::optional<FilterBank> bank = bank_of(graph, node.node());
    if (!bank) {
      return Value();
    }
    for (const std::vector<float>& window : windows[bank->size]) {
      const std::vector<SpectrumPart> parts = parts_of(*bank, window);
      if (static_cast<std::int64_t>(parts.size()) * bank->bins() == bank->filters) {
        return as_transform(node, *bank, window, parts);
      }
    }
    return Value();
  });
}

}  // namespace ingot::compiler
