#pragma once

// Optional, and the one header here that allocates: an executor on std::thread.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "ingot/run_options.hpp"

namespace ingot {

/// Runs the bands of a plan compiled with --threads, for one caller at a time.
///
///     ingot::ThreadPool pool(net->plan().threads());
///     ingot::RunOptions options;
///     options.executor = pool;
///
/// A band lasts microseconds, so workers spin between bands; they sleep once a run is over.
class ThreadPool {
 public:
  /// `threads` counts the caller's own.
  explicit ThreadPool(std::size_t threads) : size_(std::max<std::size_t>(threads, 1)) {
    for (std::size_t index = 1; index < size_; ++index) {
      workers_.emplace_back([this, index] { work(index); });
    }
  }

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    task_ = {};
    start_round();
    for (std::thread& worker : workers_) {
      worker.join();
    }
  }

  void operator()(std::size_t count, Task task) {
    task_ = task;
    count_ = count;
    busy_.store(size_ - 1, std::memory_order_relaxed);
    start_round();
    run_share(0);
    while (!spin_until([this] { return busy_.load(std::memory_order_acquire) == 0; })) {
    }
  }

 private:
  /// Gives up after a millisecond. It yields now and then, in case threads outnumber cores.
  template <class Condition>
  static bool spin_until(Condition condition) {
    constexpr std::uint32_t polls_per_yield = 4096;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    for (std::uint32_t polls = 1; !condition(); ++polls) {
      if (polls % polls_per_yield == 0) {
        if (std::chrono::steady_clock::now() > deadline) {
          return false;
        }
        std::this_thread::yield();
      }
    }
    return true;
  }

  void start_round() {
    ++round_;
    if (sleepers_ != 0) {
      const std::lock_guard<std::mutex> lock(mutex_);
      wake_.notify_all();
    }
  }

  /// A thread always takes the same bands, so that their rows stay in its cache.
  void run_share(std::size_t thread) const {
    for (std::size_t index = thread; index < count_; index += size_) {
      task_(index);
    }
  }

  void work(std::size_t thread) {
    for (std::size_t seen = 0;; ++seen) {
      const auto has_work = [&] { return round_ != seen; };
      if (!spin_until(has_work)) {
        std::unique_lock<std::mutex> lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, has_work);
        --sleepers_;
      }
      if (!task_) {
        return;
      }
      run_share(thread);
      busy_.fetch_sub(1, std::memory_order_release);
    }
  }

  std::size_t size_;
  Task task_;
  std::size_t count_ = 0;
  std::atomic<std::size_t> round_{0};
  std::atomic<std::size_t> busy_{0};
  std::atomic<std::size_t> sleepers_{0};
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> workers_;
};

}  // namespace ingot
