#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "compiler/program/program.hpp"

namespace ingot::compiler {

/// Neighbouring steps that advance together, each as early as the rows that it reads allow.
class Chain {
 public:
  struct Member {
    const Step* step = nullptr;
    schema::Schedule schedule;
    /// Rows per turn.
    Fraction rate;

    std::int64_t bands() const { return divide_up(step->rows() + schedule.lag(), schedule.rows()); }
    std::int64_t turn_of(std::int64_t band) const {
      return schedule.start() + band * schedule.period();
    }
    Range rows_of(std::int64_t band) const;
    std::int64_t rows_done(std::int64_t turns) const;
    /// The turn in which it finishes so many rows.
    std::int64_t turn_with(std::int64_t rows) const {
      return turn_of((rows + schedule.lag() - 1) / schedule.rows());
    }
  };

  /// An output of one member that is an input of a later one.
  struct Feed {
    std::size_t writer = 0;
    std::size_t output = 0;
    std::size_t reader = 0;
    std::size_t input = 0;
  };

  /// What the members ask of a buffer that they write.
  struct Demand {
    /// The most rows that are written and still needed.
    std::int64_t rows = 0;
    /// Whether every row is used up in the turn that writes it.
    bool is_transient = true;
  };

  Chain(const Program& program, std::size_t first) : program_(&program), first_(first) {}

  /// Adds the next step, which will take about so many rows at once. False if it cannot join.
  bool extend(std::int64_t wanted_rows);
  /// Starts the members that read nothing from the chain as late as their readers allow.
  void delay_sources();

  const Program& program() const { return *program_; }
  std::size_t first() const { return first_; }
  /// One past the last step.
  std::size_t end() const { return first_ + members_.size(); }
  std::int64_t turns() const;
  const std::vector<Member>& members() const { return members_; }
  const std::vector<Feed>& feeds() const { return feeds_; }
  const std::map<BufferId, Demand>& demands() const { return demands_; }

 private:
  bool find_feeds(const Step& step, std::vector<Feed>& found) const;
  Fraction rate_of(const Step& step, const std::vector<Feed>& feeds) const;
  std::int64_t earliest_start(const Member& reader, const Feed& feed) const;
  void choose_start(Member& member, const std::vector<Feed>& feeds) const;
  void add_demand(const Feed& feed);

  const Program* program_;
  std::size_t first_;
  std::vector<Member> members_;
  std::vector<Feed> feeds_;
  std::map<BufferId, Demand> demands_;
};

/// Whether the step can be part of a chain.
inline bool has_rows(const Step& step) {
  return step.rows() > 1;
}

/// Whether two accesses see one buffer as the same rows.
bool have_same_rows(const Access& a, const Access& b);

}  // namespace ingot::compiler
