#pragma once

// The C interface of a run in slices, which `ingot export` gives its C names.

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "ingot/detail/exported/c_interface.hpp"
#include "ingot/detail/run/paused_run.hpp"

namespace ingot::INGOT_DETAIL {

static_assert(INGOT_NEEDS_ROWS == static_cast<int>(Progress::needs_rows));
static_assert(sizeof(PausedRun) <= sizeof(ingot_run::paused) &&
              std::is_trivially_copyable_v<PausedRun>);

/// `Interface` is a `CInterface`.
template <class Interface>
class CSlices {
 public:
  static ingot_status resume(ingot_net& net, ingot_run& run, std::size_t work,
                             const ingot_hooks* hooks) {
    return advance(net, run, hooks, [&](PausedRun& paused, auto& opened, const auto& options) {
      return paused.resume(opened, work, options);
    });
  }

  static ingot_status push_rows(ingot_net& net, ingot_run& run, const void* rows, std::size_t bytes,
                                std::size_t work, const ingot_hooks* hooks) {
    return advance(net, run, hooks, [&](PausedRun& paused, auto& opened, const auto& options) {
      return paused.push_rows(opened, {static_cast<const std::byte*>(rows), bytes}, work, options);
    });
  }

  static void cancel(ingot_net& net, ingot_run& run) {
    advance(net, run, nullptr, [](PausedRun& paused, auto& opened, const auto& /*options*/) {
      paused.cancel(opened);
      return Result<Progress>(Progress::done);
    });
    run = {};
  }

 private:
  template <class Call>
  static ingot_status advance(ingot_net& net, ingot_run& run, const ingot_hooks* hooks, Call call) {
    return Interface::run_by(net, hooks, [&](auto& opened, const RunOptions& options) -> Status {
      PausedRun paused;
      std::memcpy(static_cast<void*>(&paused), run.paused, sizeof paused);
      const Result<Progress> progress = call(paused, opened, options);
      std::memcpy(run.paused, &paused, sizeof paused);
      if (progress || !paused.is_under_way()) {
        run.progress = static_cast<std::int32_t>(progress ? *progress : Progress::done);
      }
      return progress.error();
    });
  }
};

}  // namespace ingot::INGOT_DETAIL
