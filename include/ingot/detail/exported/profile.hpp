#pragma once

// What `ingot export --profile` adds: each step's cycles by the caller's counter, and their text,
// which tools/cli/board_profile.cpp reads. A `Profile` has `runs`, and `cycles` for each step.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ingot/c_types.h"
#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"

namespace ingot::INGOT_DETAIL {

/// Starts each record of the text, so that it is found among a log's other lines.
inline constexpr std::string_view profile_tag = "ingot-profile ";

/// The checksum that a plan stores after its size and its FlatBuffer.
inline std::uint32_t stored_checksum(Span<const std::byte> plan) {
  return word_at(plan.data() + word_bytes + word_at(plan.data()));
}

/// Takes one more number into the check that ends a profile's text.
inline std::uint32_t fold_into_check(std::uint32_t check, std::uint64_t number) {
  const std::uint32_t words[] = {check, static_cast<std::uint32_t>(number),
                                 static_cast<std::uint32_t>(number >> 32U)};
  return checksum({reinterpret_cast<const std::byte*>(words), sizeof words});
}

/// Counts cycles in stretches, each shorter than the counter's period.
class Stretches {
 public:
  explicit Stretches(const ingot_counter& counter) : counter_(counter) {}

  void start() { started_ = counter_.read(counter_.context); }

  std::uint32_t stop() const {
    const std::uint32_t now = counter_.read(counter_.context);
    return now - started_ + (now < started_ ? counter_.period : 0);
  }

 private:
  ingot_counter counter_;
  std::uint32_t started_ = 0;
};

/// `Net` is an `Interpreter`, and `linked` the plan that `Profile` was exported for.
template <class Net, class Profile>
Status run_profiled(Net& net, Span<const std::byte> linked, const ingot_counter& counter,
                    Profile& profile, const RunOptions& options) {
  const auto root = reinterpret_cast<std::uintptr_t>(&root_of(net.plan()));
  if (root - reinterpret_cast<std::uintptr_t>(linked.data()) >= linked.size()) {
    return Error(ErrorCode::damaged_plan) << "only the plan that is linked in can be profiled";
  }
  Stretches stretches(counter);
  // Which step asked for rows is known only once it ends.
  std::uint64_t before_rows = 0;
  const auto read_rows = [&](const RowRequest& request) {
    before_rows += stretches.stop();
    options.read_rows(request);
    stretches.start();
  };
  const auto after_step = [&](std::size_t step) {
    const std::uint32_t cycles = stretches.stop();
    profile.cycles[step] += before_rows + cycles;
    before_rows = 0;
    if (options.after_step) {
      options.after_step(step);
    }
    stretches.start();
  };
  RunOptions counting = options;
  counting.after_step = after_step;
  if (options.read_rows) {
    counting.read_rows = read_rows;
  }
  stretches.start();
  Status status = net.run(counting);
  ++profile.runs;
  if (!status) {
    // A part of a run would spoil the means.
    profile.runs = 0;
    for (std::uint64_t& cycles : profile.cycles) {
      cycles = 0;
    }
  }
  return status;
}

/// Writes records such as "ingot-profile step 3 1200;", a line each.
class ProfileWriter {
 public:
  explicit ProfileWriter(Callback<char> put) : put_(put) {}

  void record(std::string_view kind, Span<const std::uint64_t> numbers) {
    write(profile_tag);
    write(kind);
    for (const std::uint64_t number : numbers) {
      put_(' ');
      write(number);
      check_ = fold_into_check(check_, number);
    }
    write(";\r\n");
  }

  void end() { record("end", {check_}); }

 private:
  void write(std::string_view text) const {
    for (const char letter : text) {
      put_(letter);
    }
  }

  void write(std::uint64_t number) const {
    char digits[20];
    std::size_t first = sizeof digits;
    for (; first == sizeof digits || number != 0; number /= 10) {
      digits[--first] = static_cast<char>('0' + number % 10);
    }
    write({digits + first, sizeof digits - first});
  }

  Callback<char> put_;
  std::uint32_t check_ = 0;
};

template <class Profile>
void write_profile(const Profile& profile, Span<const std::byte> linked, Callback<char> put) {
  const std::size_t steps = schema::GetSizePrefixedPlan(linked.data())->steps()->size();
  ProfileWriter writer(put);
  writer.record("begin", {stored_checksum(linked), steps, profile.runs});
  for (std::size_t step = 0; step < steps; ++step) {
    writer.record("step", {step, profile.cycles[step]});
  }
  writer.end();
}

}  // namespace ingot::INGOT_DETAIL
