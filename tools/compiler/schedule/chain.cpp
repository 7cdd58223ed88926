#include "compiler/schedule/chain.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "ingot/detail/format/schedule.hpp"

namespace ingot::compiler {
namespace {

Fraction operator*(Fraction a, Fraction b) {
  const std::int64_t common = std::gcd(a.top * b.top, a.bottom * b.bottom);
  return {a.top * b.top / common, a.bottom * b.bottom / common};
}

Fraction nearest_power_of_two(std::int64_t top, std::int64_t bottom) {
  Fraction power;
  while (3 * power.top * bottom < 2 * top) {
    power.top *= 2;
  }
  while (3 * power.bottom * top < 2 * bottom) {
    power.bottom *= 2;
  }
  return power;
}

/// No later member takes fewer rows at once than a turn brings. A camera's step wants many, to fill
/// its vectors, so it waits out several turns.
Fraction opening_rate(const Step& step, std::int64_t wanted_rows) {
  const bool fits_frame = step.takes_frame() && step.kind() != schema::Op::ReadRows;
  return {fits_frame ? std::min<std::int64_t>(wanted_rows, 2)
                     : round_up(wanted_rows, step.row_multiple),
          1};
}

bool share_elements(const Access& a, const Access& b) {
  if (a.buffer != b.buffer || a.end() <= b.origin || b.end() <= a.origin) {
    return false;
  }
  const bool are_side_by_side = have_same_rows(a, b) && a.pixel_stride == b.pixel_stride &&
                                (a.first_channel + a.channels <= b.first_channel ||
                                 b.first_channel + b.channels <= a.first_channel);
  return !are_side_by_side;
}

bool touches(const std::vector<Access>& accesses, const Access& other) {
  return std::any_of(accesses.begin(), accesses.end(),
                     [&](const Access& access) { return share_elements(access, other); });
}

}  // namespace

bool have_same_rows(const Access& a, const Access& b) {
  return a.origin == b.origin && a.height == b.height && a.row_bytes() == b.row_bytes();
}

Range Chain::Member::rows_of(std::int64_t band) const {
  const auto boundary = [&](std::int64_t index) {
    return static_cast<std::uint32_t>(
        std::clamp<std::int64_t>(index * schedule.rows() - schedule.lag(), 0, step->rows()));
  };
  return {boundary(band), boundary(band + 1)};
}

std::int64_t Chain::Member::rows_done(std::int64_t turns) const {
  return detail::rows_done(schedule, turns, step->rows());
}

std::int64_t Chain::turns() const {
  std::int64_t turns = 0;
  for (const Member& member : members_) {
    turns = std::max(turns, member.turn_with(member.step->rows()) + 1);
  }
  return turns;
}

/// False if the step depends on a member other than row by row.
bool Chain::find_feeds(const Step& step, std::vector<Feed>& found) const {
  for (std::size_t writer = 0; writer < members_.size(); ++writer) {
    const Step& earlier = *members_[writer].step;
    if (earlier.may_fail && step.changes_state) {
      return false;
    }
    for (const Access& output : step.outputs) {
      if (touches(earlier.inputs, output) || touches(earlier.outputs, output)) {
        return false;
      }
    }
    for (std::size_t output = 0; output < earlier.outputs.size(); ++output) {
      for (std::size_t input = 0; input < step.inputs.size(); ++input) {
        if (!share_elements(earlier.outputs[output], step.inputs[input])) {
          continue;
        }
        if (earlier.sweep() == Sweep::input_rows ||
            !have_same_rows(earlier.outputs[output], step.inputs[input])) {
          return false;
        }
        found.push_back({writer, output, members_.size(), input});
      }
    }
  }
  return true;
}

Fraction Chain::rate_of(const Step& step, const std::vector<Feed>& feeds) const {
  if (feeds.empty()) {
    return members_.back().rate * nearest_power_of_two(step.rows(), members_.back().step->rows());
  }
  const Feed& feed = *std::min_element(
      feeds.begin(), feeds.end(), [](const Feed& a, const Feed& b) { return a.input < b.input; });
  return members_[feed.writer].rate * (feed.input == 0 ? step.scale : Fraction());
}

std::int64_t Chain::earliest_start(const Member& reader, const Feed& feed) const {
  std::int64_t start = 0;
  for (std::int64_t band = 0; band < reader.bands(); ++band) {
    const Range needed = reader.step->reads(feed.input, reader.rows_of(band));
    if (!needed.empty()) {
      start = std::max(
          start, members_[feed.writer].turn_with(needed.end) - band * reader.schedule.period());
    }
  }
  return start;
}

/// A shorter first band can let a step start a whole period sooner.
void Chain::choose_start(Member& member, const std::vector<Feed>& feeds) const {
  const std::uint32_t rows = member.schedule.rows();
  const std::uint32_t period = member.schedule.period();
  constexpr std::int64_t most_lag = 32;
  std::int64_t least_delay = std::numeric_limits<std::int64_t>::max();
  Member trial = member;
  for (std::int64_t lag = 0; lag < std::min<std::int64_t>(rows, most_lag);
       lag += member.step->row_multiple) {
    trial.schedule = schema::Schedule(rows, lag, 0, period);
    std::int64_t start = 0;
    for (const Feed& feed : feeds) {
      start = std::max(start, earliest_start(trial, feed));
    }
    if (const std::int64_t delay = start * rows + lag * period; delay < least_delay) {
      least_delay = delay;
      member.schedule = schema::Schedule(rows, lag, start, period);
    }
  }
}

void Chain::add_demand(const Feed& feed) {
  const Member& writer = members_[feed.writer];
  const Member& reader = members_[feed.reader];
  Demand& demand = demands_[writer.step->outputs[feed.output].buffer];
  demand.rows = std::max<std::int64_t>(demand.rows, writer.schedule.rows());
  for (std::int64_t band = 0; band < reader.bands(); ++band) {
    const Range needed = reader.step->reads(feed.input, reader.rows_of(band));
    if (!needed.empty()) {
      const std::int64_t turn = reader.turn_of(band);
      demand.rows = std::max(demand.rows, writer.rows_done(turn + 1) - needed.begin);
      demand.is_transient = demand.is_transient && needed.begin >= writer.rows_done(turn);
    }
  }
}

bool Chain::extend(std::int64_t wanted_rows) {
  std::vector<Feed> feeds;
  if (end() == program_->steps.size() || members_.size() == detail::max_chain_steps) {
    return false;
  }
  const Step& step = program_->steps[end()];
  if (!has_rows(step) || !find_feeds(step, feeds)) {
    return false;
  }
  Member member{&step};
  member.rate = members_.empty() ? opening_rate(step, wanted_rows) : rate_of(step, feeds);
  constexpr std::int64_t largest_term = detail::max_chain_turns;
  if (std::max(member.rate.top / step.rows(), member.rate.bottom) > largest_term) {
    return false;
  }
  // Taking rows in smaller bands than they come in saves memory only where rows grow.
  for (const Feed& feed : feeds) {
    if (feed.input == 0 && step.outputs[0].row_bytes() <= step.inputs[0].row_bytes()) {
      wanted_rows = std::max(wanted_rows, members_[feed.writer].schedule.period() *
                                              member.rate.top / member.rate.bottom);
    }
  }
  const std::int64_t rows = round_up(wanted_rows, std::lcm(member.rate.top, step.row_multiple));
  const std::int64_t period = rows / member.rate.top * member.rate.bottom;
  if (period > largest_term || rows > 4 * step.rows()) {
    return false;
  }
  member.schedule = schema::Schedule(rows, 0, 0, period);
  choose_start(member, feeds);
  if (member.turn_with(step.rows()) >= detail::max_chain_turns) {
    return false;
  }
  members_.push_back(member);
  for (const Feed& feed : feeds) {
    add_demand(feeds_.emplace_back(feed));
  }
  return true;
}

void Chain::delay_sources() {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    std::int64_t delay = turns() - 1 - members_[index].turn_with(members_[index].step->rows());
    bool is_read = false;
    for (const Feed& feed : feeds_) {
      const Member& reader = members_[feed.reader];
      if (feed.reader == index) {
        delay = 0;
      } else if (feed.writer == index) {
        is_read = true;
        delay = std::min(delay, reader.schedule.start() - earliest_start(reader, feed));
      }
    }
    schema::Schedule& schedule = members_[index].schedule;
    schedule = schema::Schedule(schedule.rows(), schedule.lag(),
                                schedule.start() + (is_read ? delay : 0), schedule.period());
  }
  demands_.clear();
  for (const Feed& feed : feeds_) {
    add_demand(feed);
  }
}

}  // namespace ingot::compiler
