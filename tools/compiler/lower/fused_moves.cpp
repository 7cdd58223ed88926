#include "compiler/lower/fused_moves.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/graph/expressions.hpp"
#include "compiler/lower/choose_fused.hpp"

namespace ingot::compiler {
namespace {

/// What a slice takes of a piece. False if that is nothing.
bool cut_piece(Piece& piece, const op::Slice& slice) {
  for (std::size_t axis = 0; axis < piece.shape.size(); ++axis) {
    const std::int64_t step = slice.shape[axis] == 1 ? 1 : slice.steps[axis];
    const std::int64_t ahead = piece.start[axis] - slice.starts[axis];
    const auto taken_before = [&](std::int64_t offset) {
      return std::min(divide_up(std::max<std::int64_t>(offset, 0), step), slice.shape[axis]);
    };
    const std::int64_t first = taken_before(ahead);
    const std::int64_t end = taken_before(ahead + piece.shape[axis]);
    if (first == end) {
      return false;
    }
    piece.from.first += (first * step - ahead) * piece.from.strides[axis];
    piece.from.strides[axis] *= step;
    piece.start[axis] = first;
    piece.shape[axis] = end - first;
  }
  return true;
}

/// The same piece, where its tensor has gained or lost axes of size 1.
Piece with_unit_axes(const Piece& piece, const Shape& from, const Shape& to) {
  Piece result{Shape(to.size(), 0), Shape(to.size(), 1), piece.from};
  result.from.strides.assign(to.size(), 0);
  for (std::size_t axis = 0, source = 0; axis < to.size(); ++axis) {
    if (to[axis] == 1) {
      continue;
    }
    while (from[source] == 1) {
      ++source;
    }
    result.start[axis] = piece.start[source];
    result.shape[axis] = piece.shape[source];
    result.from.strides[axis] = piece.from.strides[source++];
  }
  return result;
}

}  // namespace

Walk Pieces::place(const Piece& piece, Walk whole) {
  whole.first = std::inner_product(piece.start.begin(), piece.start.end(), whole.strides.begin(),
                                   whole.first);
  return whole;
}

Pieces FusedMoves::pieces_of(TensorId id) {
  if (const auto found = fused_.find(id); found != fused_.end()) {
    return found->second;
  }
  const Shape& shape = lowering_.shape(id);
  return {shape, {{Shape(shape.size(), 0), shape, lowering_.walk(id)}}};
}

Pieces FusedMoves::pieces_of_node() {
  const Node& node = lowering_.node();
  Pieces result{lowering_.shape(lowering_.output())};
  std::int64_t joined = 0;
  for (std::size_t index = 0; index < node.inputs.size(); ++index) {
    Pieces input = pieces_of(node.inputs[index]);
    if (node.as<op::Reshape>() != nullptr && !differ_by_unit_axes(input.shape, result.shape)) {
      return input;
    }
    for (Piece& piece : input.all) {
      bool is_wanted = true;
      if (const auto* transposition = node.as<op::Transpose>()) {
        for (Shape* values : {&piece.start, &piece.shape, &piece.from.strides}) {
          *values = permuted(*values, transposition->perm);
        }
      } else if (const auto* part = node.as<op::Slice>()) {
        is_wanted = cut_piece(piece, *part);
      } else if (const auto* join = node.as<op::Concat>()) {
        piece.start[join->axis] += joined;
        is_wanted = !lowering_.is_in_place(index);
      } else {
        piece = with_unit_axes(piece, input.shape, result.shape);
      }
      if (is_wanted) {
        result.all.push_back(std::move(piece));
      }
    }
    joined += node.as<op::Concat>() == nullptr ? 0 : input.shape[node.as<op::Concat>()->axis];
  }
  return result;
}

bool FusedMoves::lower_node() {
  // Beyond that, a tensor is stored after all, so that the work stays in proportion to the graph.
  constexpr std::size_t most_pieces = 32;
  const Node& node = lowering_.node();
  const TensorId output = lowering_.output();
  const bool reads_fused = std::any_of(node.inputs.begin(), node.inputs.end(),
                                       [&](TensorId id) { return is_fused(id); });
  if (!reads_fused && (!lowering_.is_fused(output) || node.as<op::Reshape>() != nullptr)) {
    return false;
  }
  Pieces pieces = pieces_of_node();
  if (lowering_.is_fused(output) && pieces.all.size() <= most_pieces) {
    fused_.emplace(output, std::move(pieces));
    return true;
  }
  for (const Piece& piece : pieces.all) {
    copy(lowering_, piece.shape, piece.from, Pieces::place(piece, lowering_.walk(output)));
  }
  return true;
}

}  // namespace ingot::compiler
