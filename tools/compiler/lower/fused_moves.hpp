#pragma once

// Models cut their state into slices, and join those again for its next value. Such a move is fused
// into its readers: its result is never stored, but known as pieces of tensors that are. So each
// element is copied once, from where it lies to where it is needed, or not at all.

#include <map>
#include <vector>

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {

/// A block of a tensor, and where its elements lie.
struct Piece {
  Shape start;
  Shape shape;
  Walk from;
};

struct Pieces {
  /// The tensor's, or for a state's next value any shape of as many elements.
  Shape shape;
  std::vector<Piece> all;

  /// Where a piece belongs in a tensor of that shape.
  static Walk place(const Piece& piece, Walk whole);
};

class FusedMoves {
 public:
  explicit FusedMoves(Lowering& lowering) : lowering_(lowering) {}

  /// Lowers the current node and returns true, if it is fused or reads one that is.
  bool lower_node();
  bool is_fused(TensorId id) const { return fused_.count(id) != 0; }
  /// A stored tensor is one piece.
  Pieces pieces_of(TensorId id);

 private:
  Pieces pieces_of_node();

  Lowering& lowering_;
  std::map<TensorId, Pieces> fused_;
};

}  // namespace ingot::compiler
