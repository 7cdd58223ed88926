#include <algorithm>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/fourier.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/optimise/patterns.hpp"
#include "ingot/detail/catalogue/signal.hpp"

namespace ingot::compiler {
namespace {

/// The constant by which each frame's samples are multiplied, if that is all that the node does.
Value window_of(const Producer& node) {
  if (!node.is(BinaryFunction::Multiply) || !node.input(1).is_constant() ||
      node.input().shape() != node.output().shape()) {
    return {};
  }
  const Value window = node.input(1);
  const std::int64_t size = node.output().size(-2);
  return window.rank() >= 2 && window.size(-2) == size && window.count() == size
             ? reshape(window, {size})
             : Value();
}

/// If the node cuts its input's last axis but one into evenly spaced frames, as many as fit, the
/// samples from one to the next; otherwise 0.
std::int64_t hop_of(const Producer& node) {
  const auto* gather = node.as<op::Gather>();
  if (gather == nullptr || gather->elements || gather->axis != node.input().rank() - 2 ||
      !node.input(1).is_constant() || node.input(1).rank() != 2 || node.input(1).size(0) < 2) {
    return 0;
  }
  const std::int64_t size = node.input(1).size(1);
  const Shape picks = node.input(1).integers();
  const std::int64_t hop = picks[size];
  for (std::int64_t at = 0; at < node.input(1).count(); ++at) {
    if (picks[at] != at / size * hop + at % size) {
      return 0;
    }
  }
  const std::int64_t spare = node.input().size(-2) - 1 - picks.back();
  return spare >= 0 && spare < hop ? hop : 0;
}

bool is_product_quicker(const op::Fft& fft, std::int64_t parts, const Target& target) {
  const detail::FftShape shape{static_cast<std::uint32_t>(fft.size),
                               static_cast<std::uint32_t>(fft.bins), parts == 1};
  const auto macs = static_cast<double>(fft.size * parts * fft.bins * 2);
  return macs / target.peak_macs < catalogue::fft_cycles(shape, float_lanes(target));
}

Value fuse_frames(Rewriter& rewriter, const Producer& node, const Target& target) {
  const auto* found = node.as<op::Fft>();
  if (found == nullptr || found->hop != 0 || found->power || node.inputs().size() != 1) {
    return {};
  }
  op::Fft fft = *found;
  Values inputs{node.input()};
  if (is_product_quicker(fft, inputs[0].size(-1), target)) {
    return fourier_product(inputs[0], fft.bins, fft.inverse);
  }
  const Producer product = rewriter.sole_producer(inputs[0]);
  if (const Value window = window_of(product)) {
    inputs = {product.input(), window};
  }
  const Producer framing = rewriter.producer(inputs[0]);
  fft.hop = hop_of(framing);
  inputs[0] = fft.hop != 0 ? framing.input() : inputs[0];
  return rewriter.builder().add(fft, inputs);
}

/// Of a transform's [..., 2], however its other axes have been moved: [..., 1].
Value power_of(Rewriter& rewriter, Value spectrum) {
  constexpr int most_moves = 4;
  std::vector<Producer> moves;
  Producer source = rewriter.producer(spectrum);
  for (; source.as<op::Fft>() == nullptr; source = rewriter.producer(source.input())) {
    const auto* turn = source.as<op::Transpose>();
    const bool keeps_pairs = turn != nullptr ? turn->perm.back() == source.input().rank() - 1
                                             : source.as<op::Reshape>() != nullptr;
    if (!keeps_pairs || source.output().rank() == 0 || source.output().size(-1) != 2 ||
        moves.size() == most_moves) {
      return {};
    }
    moves.push_back(source);
  }
  op::Fft fft = *source.as<op::Fft>();
  if (std::exchange(fft.power, true)) {
    return {};
  }
  Value power = redo(source, fft, source.inputs());
  for (auto move = moves.rbegin(); move != moves.rend(); ++move) {
    Shape shape = move->output().shape();
    shape.back() = 1;
    const auto* turn = move->as<op::Transpose>();
    power = turn != nullptr ? transpose(power, turn->perm) : reshape(power, shape);
  }
  return power;
}

/// What `x` is the square of, if anything.
Value squared_value(Rewriter& rewriter, Value x) {
  const Producer node = rewriter.producer(x);
  return node.is(BinaryFunction::Multiply) && node.input(0).id() == node.input(1).id()
             ? node.input()
             : Value();
}

/// If `x` is the square of one half of each pair of some tensor, the node that takes that half.
Producer squared_part(Rewriter& rewriter, Value x) {
  const Value part = squared_value(rewriter, x);
  Producer node = part ? rewriter.producer(part) : Producer();
  node = node.as<op::Reshape>() != nullptr ? rewriter.producer(node.input()) : node;
  const auto* cut = node.as<op::Slice>();
  if (cut == nullptr || cut->shape.empty() || node.input().size(-1) != 2 ||
      cut->shape.back() != 1 || 2 * part.count() != node.input().count()) {
    return {};
  }
  const auto is_zero = [](std::int64_t start) { return start == 0; };
  return std::all_of(cut->starts.begin(), cut->starts.end() - 1, is_zero) ? node : Producer();
}

Value fuse_power(Rewriter& rewriter, const Producer& node) {
  Value spectrum;
  if (const auto* sum = node.as<op::Reduce>()) {
    const int rank = node.input().rank();
    if (sum->reduction == Reduction::Sum && sum->first == rank - 1 && sum->last == rank) {
      spectrum = squared_value(rewriter, node.input());
    }
  } else if (node.is(BinaryFunction::Add) && node.input(0).shape() == node.input(1).shape()) {
    const Producer a = squared_part(rewriter, node.input(0));
    const Producer b = squared_part(rewriter, node.input(1));
    if (a && b && a.input().id() == b.input().id() &&
        a.as<op::Slice>()->starts != b.as<op::Slice>()->starts) {
      spectrum = a.input();
    }
  }
  const Value power = spectrum ? power_of(rewriter, spectrum) : Value();
  return power ? reshape(power, node.output().shape()) : Value();
}

std::ptrdiff_t count_transforms(const Graph& graph) {
  return std::count_if(graph.nodes.begin(), graph.nodes.end(),
                       [](const Node& node) { return node.as<op::Fft>() != nullptr; });
}

}  // namespace

void fuse_transforms(Graph& graph, const Target& target) {
  if (count_transforms(graph) == 0) {
    return;
  }
  Rewriter::apply(graph, [&](Rewriter& rewriter, const Producer& node) {
    return fuse_frames(rewriter, node, target);
  });
  // A spectrum whose phase is needed too would be computed twice.
  Graph fused = graph;
  Rewriter::apply(fused, fuse_power);
  if (count_transforms(fused) <= count_transforms(graph)) {
    graph = std::move(fused);
  }
}

}  // namespace ingot::compiler
