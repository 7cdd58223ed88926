#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/graph/builder.hpp"
#include "compiler/stream/timeline.hpp"

namespace ingot::compiler::streaming {

/// The rows of a sliding tensor that one run reads, and where it finds them. Edges are computed in
/// every run. A steady row is computed once, and then kept in state for as long as it is read.
///
/// First every reader calls `need`; then `add` is given the rows `to_compute`, and any that it
/// keeps are remembered; then `read` has all that was needed.
class Track {
 public:
  Track(const Timeline& timeline, std::int64_t rows);

  int axis() const { return timeline_.axis; }

  void need(Rows rows);
  /// In order, and none touches the next.
  std::vector<Rows> to_compute() const;
  void add(Rows rows, Value values);
  bool keeps_rows() const { return needed_[1].size() > timeline_.hop; }
  /// Adds the state for them, as if the run before the first had had these values in its window.
  void remember(const std::string& name, Array before);
  Value read(Rows rows) const;

 private:
  struct Piece {
    Rows rows;
    Value values;
  };

  /// The steady rows that no earlier run has computed.
  Rows fresh() const;

  Timeline timeline_;
  /// The leading edge, the steady rows and the trailing edge.
  std::array<Rows, 3> zones_;
  std::array<Rows, 3> needed_;
  std::vector<Piece> pieces_;
};

}  // namespace ingot::compiler::streaming
