#pragma once

// Tells whether the inputs that --state carries are still as their own net left them. Nets know
// nothing of one another, and the arena has no bytes to spare, so there are three kinds of
// evidence:
//
// - A digest of the state, which the interpreter keeps.
// - A seal of that digest and of a ticket, which each opening draws, in bytes that are idle between
//   runs. By it an interpreter accepts what a copy of itself has done.
// - Once the caller has asked where the state lies, and so may write it, a digest of the witnesses:
//   the bytes around the inputs. Another net changes these too, and the caller does not.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/base/digest.hpp"
#include "ingot/detail/run/resting_arena.hpp"

namespace ingot::INGOT_DETAIL {

class StateGuard {
 public:
  using Seal = std::uint32_t;

  /// Clears the state. `place` is where the new interpreter lies.
  void open(const RestingArena& arena, const void* place) {
    has_state_ = state_count(arena.plan()) != 0;
    if (!has_state_) {
      return;
    }
    const Range idle = arena.idle_bytes(sizeof(Seal));
    has_seal_ = !idle.empty();
    seal_offset_ = idle.begin;
    // Any seal that is there already makes this ticket differ from that of the net which left it.
    ticket_ = fold(mix(reinterpret_cast<std::uintptr_t>(place), stored_seal(arena)));
    arena.clear_witnesses();
    reset(arena);
  }

  void reset(const RestingArena& arena) {
    arena.clear_state();
    lost_ = 0;
    finish(arena);
    is_blank_ = true;
  }

  bool is_intact(const RestingArena& arena) const {
    return !has_state_ || (lost_ == 0 && !is_suspended_ && is_undisturbed(arena));
  }

  /// Takes the state as it now is for this net's own.
  void seal(const RestingArena& arena) {
    if (!has_state_) {
      return;
    }
    digest_ = arena.state_digest();
    is_blank_ = false;
    if (has_seal_) {
      const Seal seal = seal_of(digest_);
      std::memcpy(arena.at(seal_offset_), &seal, sizeof seal);
    }
    if (is_lent_) {
      witnesses_ = arena.witness_digest();
    }
  }

  /// From here to `finish` or `abandon`, a run in slices has the state, and no other run may.
  void suspend(const RestingArena& arena) {
    seal(arena);
    is_suspended_ = true;
  }
  bool is_suspended() const { return is_suspended_; }

  void finish(const RestingArena& arena) {
    is_suspended_ = false;
    seal(arena);
  }

  /// The state stays lost if the run had begun to update it.
  void abandon(const RestingArena& arena) {
    if (is_suspended() && (!has_state_ || arena.state_digest() == digest_)) {
      finish(arena);
    }
  }

  /// The caller is about to learn where some state lies.
  void lend(const RestingArena& arena) {
    if (is_undisturbed(arena)) {
      witnesses_ = arena.witness_digest();
    }
    is_lent_ = true;
  }

  /// Replaces the whole of the state input of that index.
  void write(const RestingArena& arena, std::size_t index, Span<std::byte> place,
             const void* values) {
    // The last bit stands for all further states, and only `reset` clears it.
    constexpr std::uint32_t last = 31;
    if (is_suspended() || !is_undisturbed(arena)) {
      const std::uint32_t count = state_count(arena.plan());
      lost_ = count > last ? ~std::uint32_t{0} : (std::uint32_t{1} << count) - 1;
    }
    if (const std::uint32_t bit = states_before(arena.plan(), index); bit < last) {
      lost_ &= ~(std::uint32_t{1} << bit);
    }
    std::memmove(place.data(), values, place.size());
    finish(arena);
  }

 private:
  static Seal fold(std::size_t digest) {
    return static_cast<Seal>(digest >> 8 * (sizeof digest - sizeof(Seal)));
  }

  Seal seal_of(std::size_t digest) const { return fold(mix(ticket_, digest)); }

  Seal stored_seal(const RestingArena& arena) const {
    Seal seal = 0;
    if (has_seal_) {
      std::memcpy(&seal, arena.at(seal_offset_), sizeof seal);
    }
    return seal;
  }

  bool is_undisturbed(const RestingArena& arena) const {
    const std::size_t digest = arena.state_digest();
    // Blank state proves nothing if the caller may have written it, since opening a net blanks it.
    if (digest == digest_ && !(is_lent_ && is_blank_)) {
      return true;
    }
    return (is_lent_ && arena.witness_digest() == witnesses_) ||
           (digest != digest_ && has_seal_ && stored_seal(arena) == seal_of(digest));
  }

  std::size_t digest_ = 0;
  std::size_t witnesses_ = 0;
  Seal ticket_ = 0;
  std::uint32_t seal_offset_ = 0;
  /// A bit for each state that was overwritten, and that the caller has not replaced since.
  std::uint32_t lost_ = 0;
  bool has_state_ = false;
  bool has_seal_ = false;
  bool is_lent_ = false;
  bool is_blank_ = false;
  bool is_suspended_ = false;
};

/// In place of `StateGuard` where no plan can have state, so that none of it is linked.
struct NoState {
  void open(const RestingArena& /*arena*/, const void* /*place*/) {}
  void reset(const RestingArena& /*arena*/) {}
  bool is_intact(const RestingArena& /*arena*/) const { return true; }
  void seal(const RestingArena& /*arena*/) {}
  void suspend(const RestingArena& /*arena*/) {}
  bool is_suspended() const { return true; }
  void finish(const RestingArena& /*arena*/) {}
  void abandon(const RestingArena& /*arena*/) {}
  void lend(const RestingArena& /*arena*/) {}
  void write(const RestingArena& /*arena*/, std::size_t /*index*/, Span<std::byte> /*place*/,
             const void* /*values*/) {}
};

INGOT_NOINLINE inline Error unexpected_state() {
  return Error(ErrorCode::missing_kernel)
         << "the plan has state, but these kernels were exported for a plan without";
}

INGOT_NOINLINE inline Status lost_state() {
  return Error(ErrorCode::lost_state)
         << "the state was overwritten, as by another net in this arena or by an unfinished run; "
            "compile with --state-apart, or reset the state";
}

}  // namespace ingot::INGOT_DETAIL
