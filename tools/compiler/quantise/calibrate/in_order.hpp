#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <future>
#include <thread>

namespace ingot::compiler {

/// Runs the tasks that `prepare(index)` gives, a few at a time, and calls `take(index, result)` for
/// each. Both are called on this thread and in order, so no result depends on the host's cores.
template <class Prepare, class Take>
void run_in_order(std::size_t count, Prepare prepare, Take take) {
  // Each task holds a whole run's tensors.
  constexpr unsigned most_threads = 4;
  const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, most_threads);
  std::deque<std::future<decltype(prepare(count)())>> running;
  for (std::size_t done = 0; done < count; ++done) {
    while (running.size() < threads && done + running.size() < count) {
      running.push_back(std::async(std::launch::async, prepare(done + running.size())));
    }
    take(done, running.front().get());
    running.pop_front();
  }
}

}  // namespace ingot::compiler
