#include "compiler/stream/track.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "compiler/graph/expressions.hpp"

namespace ingot::compiler::streaming {

Track::Track(const Timeline& timeline, std::int64_t rows)
    : timeline_(timeline),
      zones_{{{0, timeline.steady.begin}, timeline.steady, {timeline.steady.end, rows}}} {}

void Track::need(Rows rows) {
  for (std::size_t zone = 0; zone < zones_.size(); ++zone) {
    needed_[zone] = hull(needed_[zone], overlap(rows, zones_[zone]));
  }
}

Rows Track::fresh() const {
  const Rows steady = needed_[1];
  return overlap(steady, {steady.end - timeline_.hop, steady.end});
}

std::vector<Rows> Track::to_compute() const {
  std::vector<Rows> ranges;
  for (const Rows rows : {needed_[0], fresh(), needed_[2]}) {
    if (rows.empty()) {
      continue;
    }
    if (!ranges.empty() && ranges.back().end == rows.begin) {
      ranges.back().end = rows.end;
    } else {
      ranges.push_back(rows);
    }
  }
  return ranges;
}

void Track::add(Rows rows, Value values) {
  pieces_.push_back({rows, values});
}

void Track::remember(const std::string& name, Array before) {
  const Rows steady = needed_[1];
  const std::int64_t kept = steady.size() - timeline_.hop;
  const Value newest = read(fresh());
  Builder& builder = newest.builder();
  const Tensor& first =
      slice(builder.constant(std::move(before)), axis(), steady.end - kept, kept).stored().tensor();
  const Value state = builder.state(name, {first.type, first.shape, *first.data});
  const Value window = concat({state, newest}, axis());
  builder.update(state, slice(window, axis(), timeline_.hop, kept));
  add(steady, window);
}

Value Track::read(Rows rows) const {
  Values parts;
  while (!rows.empty()) {
    // Of the pieces that hold the next row, the one that goes furthest; on a tie, the first.
    const auto reach = [&](const Piece& piece) {
      return piece.rows.holds(rows.begin) ? std::min(piece.rows.end, rows.end) : 0;
    };
    const Piece& piece =
        *std::max_element(pieces_.begin(), pieces_.end(),
                          [&](const Piece& a, const Piece& b) { return reach(a) < reach(b); });
    parts.push_back(
        slice(piece.values, axis(), rows.begin - piece.rows.begin, reach(piece) - rows.begin));
    rows.begin = reach(piece);
  }
  return concat(parts, axis());
}

}  // namespace ingot::compiler::streaming
