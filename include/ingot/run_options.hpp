// The callbacks that a run may use.
//
//     struct Watchdog {
//       void operator()(std::size_t step);
//     } watchdog;
//     const ingot::RunOptions options{{}, {}, watchdog};
//
// They refer to function objects, which must outlive the run. The interpreter calls each on the
// thread that called `run`. None may use that interpreter or its arena, but to fill a request.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/span.hpp"

namespace ingot {

/// A reference to a function object, which must outlive it. It may be empty.
template <class... Arguments>
class Callback {
 public:
  INGOT_PER_BUILD Callback() = default;

  template <class Function,
            class = std::enable_if_t<!std::is_same_v<std::remove_const_t<Function>, Callback>>>
  INGOT_PER_BUILD Callback(Function& function)
      : object_(&function), call_([](const void* object, Arguments... arguments) {
          (*static_cast<Function*>(const_cast<void*>(object)))(arguments...);
        }) {}

  INGOT_PER_BUILD explicit operator bool() const { return call_ != nullptr; }
  INGOT_PER_BUILD void operator()(Arguments... arguments) const { call_(object_, arguments...); }

 private:
  const void* object_ = nullptr;
  void (*call_)(const void*, Arguments...) = nullptr;
};

/// One band of a step's rows, by index.
using Task = Callback<std::size_t>;

/// Consecutive rows of an input that the interpreter needs now. They are asked for once, in order;
/// but the planes of a camera's frame take turns. Row r starts at byte r x `TensorInfo::row_bytes`.
struct RowRequest {
  std::size_t input;
  std::size_t first_row;
  std::size_t rows;
  Span<std::byte> destination;
};

/// How far a run in slices has got; see run.hpp.
enum class Progress : std::uint8_t {
  done,        ///< The outputs are ready.
  paused,      ///< The slice has done its work.
  needs_rows,  ///< All the rows that were pushed are used up, and the frame has more.
};

/// What a caller may lend to one run.
struct RunOptions {
  /// Calls `task(0)` to `task(count - 1)`, on any threads, and returns when all have returned.
  /// Without one, a plan compiled with --threads runs on the calling thread.
  Callback<std::size_t /*count*/, Task> executor;
  /// Fills the request. Needed by a plan compiled with --camera-rows.
  Callback<const RowRequest&> read_rows;
  /// Called with a step's index after each piece of its work, for profiling.
  Callback<std::size_t> after_step;
};

}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
