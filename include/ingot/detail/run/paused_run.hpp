#pragma once

// All that is kept of a run between its slices, and the checks that it may go on.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/digest.hpp"
#include "ingot/detail/run/execute.hpp"
#include "ingot/detail/run/slices.hpp"
#include "ingot/detail/run/state_guard.hpp"

namespace ingot::INGOT_DETAIL {

/// A digest of a few hundred words of each block: all of its first 512 bytes, and then words that
/// lie a 64th of their offset apart. Any net fills a block from its start, so that another's
/// tensors, which are seldom so small, do not fit between them.
inline std::size_t sample_of(const schema::Plan& plan, const Memory& memory) {
  std::size_t digest = 1;
  for (std::uint32_t begin = 0; begin < plan.arena_bytes();) {
    const std::uint32_t bytes = end_of_block(plan, memory, begin) - begin;
    const std::byte* const block = address_of(memory, begin);
    constexpr std::uint32_t word = word_bytes;
    for (std::uint32_t at = 0; at + word <= bytes; at += std::max(at / 64 / word * word, word)) {
      digest = mix(digest, word_at(block + at));
    }
    begin += bytes;
  }
  return digest;
}

/// All zeros is a run that has not begun. `Net` is an `Interpreter`.
class PausedRun {
 public:
  bool is_under_way() const { return plan_ != nullptr; }

  template <class Net>
  Result<Progress> resume(Net& net, std::size_t work, RunOptions options) {
    const schema::Plan& plan = net.root();
    const bool pushes = is_under_way() ? frame_bytes_ != 0 : !options.read_rows && has_rows(plan);
    if (const Status status = is_under_way() ? check_untouched(net) : begin(net, pushes); !status) {
      return status.error();
    }
    const auto in_place_already = [](const RowRequest& /*request*/) {};
    if (pushes) {
      options.read_rows = in_place_already;
    }
    Result<Progress> progress = Progress::done;
    if (const std::size_t missing = first_unsupplied(*plan.inputs(), net.memory_, options);
        missing != plan.inputs()->size()) {
      progress = unsupplied<false>(*plan.inputs(), missing).error();
    } else {
      progress =
          Slice{net.plan_, *net.runner_, net.memory_, options, pushes ? &rows_ : nullptr, work}
              .advance(cursor_);
    }
    // A sensor delivers its last rows whether or not they are cropped.
    if (progress && *progress == Progress::done && !rows_.drop_until(frame_bytes_)) {
      progress = Progress::needs_rows;
    }
    if (!progress) {
      cancel(net);
    } else if (*progress == Progress::done) {
      net.state_.finish(net.resting());
      *this = {};
    } else {
      sample_ = sample_of(plan, net.memory_);
    }
    return progress;
  }

  template <class Net>
  Result<Progress> push_rows(Net& net, Span<const std::byte> bytes, std::size_t work,
                             RunOptions options) {
    if (!has_rows(net.root()) || (is_under_way() && frame_bytes_ == 0)) {
      return Error(ErrorCode::wrong_tensor)
             << "rows can be pushed only to a plan with --camera-rows, in a run without read_rows";
    }
    if (rows_.has_more()) {
      return Error(ErrorCode::wrong_tensor)
             << "the last rows are not used up; resume the run until it needs rows";
    }
    if (const schema::Port* frame = pushable_input(net.root());
        frame != nullptr && bytes.size() > bytes_of(*frame) - rows_.position()) {
      return Error(ErrorCode::wrong_tensor)
             << "the frame has " << bytes_of(*frame) << " bytes, but "
             << rows_.position() + bytes.size() << " were pushed";
    }
    rows_.push(bytes);
    options.read_rows = {};
    return resume(net, work, options);
  }

  template <class Net>
  void cancel(Net& net) {
    if (plan_ == &net.root()) {
      net.state_.abandon(net.resting());
    }
    *this = {};
  }

 private:
  static bool has_rows(const schema::Plan& plan) {
    return std::any_of(plan.inputs()->begin(), plan.inputs()->end(),
                       [](const schema::Port* input) { return input->source() == Source::Rows; });
  }

  template <class Net>
  Status begin(Net& net, bool pushes) {
    const schema::Port* frame = pushable_input(net.root());
    if (pushes && frame == nullptr) {
      *this = {};
      return Error(ErrorCode::wrong_tensor)
             << "the rows of several planes or inputs take turns, so they need read_rows";
    }
    if (!net.state_.is_intact(net.resting())) {
      *this = {};
      return lost_state();
    }
    net.state_.suspend(net.resting());
    plan_ = &net.root();
    frame_bytes_ = pushes ? bytes_of(*frame) : 0;
    return {};
  }

  template <class Net>
  Status check_untouched(Net& net) {
    if (plan_ == &net.root() && net.state_.is_suspended() &&
        sample_ == sample_of(*plan_, net.memory_)) {
      return {};
    }
    cancel(net);
    return Error(ErrorCode::lost_state)
           << "the arena changed while the run was paused, as by another net; finish or cancel a "
              "run before its RAM is used again";
  }

  const schema::Plan* plan_ = nullptr;
  Cursor cursor_;
  PushedRows rows_;
  /// 0 unless the frame is pushed.
  std::uint32_t frame_bytes_ = 0;
  std::size_t sample_ = 0;
};

}  // namespace ingot::INGOT_DETAIL
