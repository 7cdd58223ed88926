#include "cli/board_profile.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "cli/text.hpp"
#include "files/file.hpp"
#include "ingot/detail/exported/profile.hpp"

namespace ingot::cli {
namespace {

/// Such as "step 3 1200;". One that is garbled has no kind.
struct ProfileRecord {
  std::string_view kind;
  std::vector<std::uint64_t> numbers;

  bool is(std::string_view wanted, std::size_t count) const {
    return kind == wanted && numbers.size() == count;
  }
};

/// Reads the record that a text starts with.
ProfileRecord record_in(std::string_view text) {
  constexpr std::size_t longest = 80;
  const std::size_t length = text.substr(0, longest).find(';');
  if (length == std::string_view::npos) {
    return {};
  }
  text = text.substr(0, length);
  ProfileRecord record{text.substr(0, text.find(' '))};
  const char* const end = text.data() + text.size();
  for (const char* at = text.data() + record.kind.size(); at != end;) {
    const auto [next, error] = std::from_chars(at + 1, end, record.numbers.emplace_back());
    if (*at != ' ' || error != std::errc()) {
      return {};
    }
    at = next;
  }
  return record;
}

/// Follows a log's records, of which any may be missing or belong to another plan.
class ProfileReader {
 public:
  explicit ProfileReader(const engine::Session& session)
      : checksum_(detail::stored_checksum(session.plan_bytes())),
        steps_(session.plan().step_count()) {}

  void take(const ProfileRecord& record) {
    if (record.is("begin", 3)) {
      begin(record);
    } else if (!open_) {
      weaker_fault_ = weaker_fault_.empty() ? "its profile lacks its first line" : weaker_fault_;
    } else if (record.is("step", 2) && record.numbers[0] == open_->step_cycles.size() &&
               record.numbers[0] < steps_) {
      open_->step_cycles.push_back(record.numbers[1]);
      fold(record);
    } else if (record.is("end", 1) && open_->step_cycles.size() == steps_) {
      end(record.numbers[0]);
    } else {
      drop(open_->step_cycles.size() == steps_
               ? "has a damaged last line"
               : fmt::format("is cut short or damaged at step {} of {}", open_->step_cycles.size(),
                             steps_));
    }
  }

  BoardProfile result(const std::string& path) {
    cut_short();
    if (whole_ && !fault_.empty()) {
      print_message(
          "note", fmt::format("{}: the last profile {}, so an earlier one is shown", path, fault_));
    } else if (!fault_.empty()) {
      compiler::refuse("{}: its profile {}", path, fault_);
    } else if (!whole_) {
      compiler::refuse("{}: {}", path,
                       weaker_fault_.empty()
                           ? "it holds no profile\n  try: capture what NAME_write_profile writes"
                           : weaker_fault_);
    }
    return *whole_;
  }

 private:
  void begin(const ProfileRecord& record) {
    cut_short();
    if (record.numbers[0] != checksum_ || record.numbers[1] != steps_) {
      weaker_fault_ = fmt::format(
          "its profile is of another plan, with checksum {} and {} steps, where this one has {} "
          "and "
          "{}\n  try: inspect the plan that the firmware was exported from",
          record.numbers[0], record.numbers[1], checksum_, steps_);
      return;
    }
    open_ = BoardProfile{record.numbers[2]};
    check_ = 0;
    fold(record);
  }

  void end(std::uint64_t check) {
    const std::uint64_t runs = open_->runs;
    if (check != check_ || runs == 0) {
      drop(check != check_ ? "is damaged: its numbers do not match the check on its last line"
                           : "has no runs: none was profiled, or the last one failed");
      return;
    }
    for (std::uint64_t& cycles : open_->step_cycles) {
      cycles = (cycles + runs / 2) / runs;
      open_->cycles += cycles;
    }
    if (open_->cycles == 0 && steps_ != 0) {
      drop("has no cycles: the counter did not run");
      return;
    }
    whole_ = open_;
    drop("");
  }

  void fold(const ProfileRecord& record) {
    for (const std::uint64_t number : record.numbers) {
      check_ = detail::fold_into_check(check_, number);
    }
  }

  void cut_short() {
    if (open_) {
      drop(fmt::format("is cut short, after {} of {} steps", open_->step_cycles.size(), steps_));
    }
  }

  void drop(const std::string& fault) {
    fault_ = fault;
    open_.reset();
  }

  std::uint32_t checksum_;
  std::size_t steps_;
  /// The one that is being read, whose cycles are still sums.
  std::optional<BoardProfile> open_;
  std::uint32_t check_ = 0;
  std::optional<BoardProfile> whole_;
  /// Of the last profile of this plan.
  std::string fault_;
  /// What there is to say if no profile of this plan has begun.
  std::string weaker_fault_;
};

}  // namespace

BoardProfile read_board_profile(const std::string& path, const engine::Session& session) {
  const compiler::AlignedBytes bytes = files::read_file(path);
  std::string log(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  // PowerShell writes UTF-16, which is then ASCII.
  log.erase(std::remove(log.begin(), log.end(), '\0'), log.end());
  ProfileReader reader(session);
  for (std::size_t at = 0; (at = log.find(detail::profile_tag, at)) != std::string::npos;) {
    at += detail::profile_tag.size();
    reader.take(record_in(std::string_view(log).substr(at)));
  }
  return reader.result(path);
}

}  // namespace ingot::cli
