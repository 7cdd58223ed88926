// Optional, and the one header here that allocates: an executor on POSIX threads.
//
//     ingot::ThreadPool pool(2);  // as many as the plan's `threads()`
//     const ingot::RunOptions options{pool, {}, {}};
//
// A pool serves one run at a time, and must outlive it. It allocates only when it is constructed.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <pthread.h>
#include <sched.h>
#include <time.h>

#include <cstddef>
#include <cstdint>

#include "ingot/run_options.hpp"

namespace ingot {
// Source files with different -m flags would share the inline code of std::thread and std::atomic,
// and with it atomic instructions that an older core lacks. So it uses neither.
inline namespace INGOT_BUILD {

/// Runs the bands of a plan compiled with --threads.
/// A band lasts microseconds, so workers spin between bands; they sleep once a run is over.
class ThreadPool {
 public:
  /// `threads` counts the caller's own.
  explicit ThreadPool(std::size_t threads) : workers_(new Worker[threads]) {
    for (; size_ < threads; ++size_) {
      Worker& worker = workers_[size_];
      worker.pool = this;
      worker.index = size_;
      if (pthread_create(&worker.thread, nullptr, start, &worker) != 0) {
        break;
      }
    }
  }

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    task_ = {};
    start_round();
    for (std::size_t index = 1; index < size_; ++index) {
      pthread_join(workers_[index].thread, nullptr);
    }
    delete[] workers_;
    pthread_cond_destroy(&wake_);
    pthread_mutex_destroy(&mutex_);
  }

  /// Fewer than were asked for if the system would start no more; they then share all the bands.
  std::size_t threads() const { return size_; }

  void operator()(std::size_t count, Task task) {
    task_ = task;
    count_ = count;
    __atomic_store_n(&busy_, size_ - 1, __ATOMIC_RELAXED);
    start_round();
    run_share(0);
    while (!spin_until([this] { return __atomic_load_n(&busy_, __ATOMIC_ACQUIRE) == 0; })) {
    }
  }

 private:
  struct Worker {
    ThreadPool* pool;
    std::size_t index;
    pthread_t thread;
  };

  static void* start(void* argument) {
    const Worker& worker = *static_cast<const Worker*>(argument);
    worker.pool->work(worker.index);
    return nullptr;
  }

  static std::int64_t microseconds() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return std::int64_t{now.tv_sec} * 1000000 + now.tv_nsec / 1000;
  }

  /// Gives up after a millisecond. It yields now and then, in case threads outnumber cores.
  template <class Condition>
  static bool spin_until(Condition condition) {
    constexpr std::uint32_t polls_per_yield = 4096;
    const std::int64_t deadline = microseconds() + 1000;
    for (std::uint32_t polls = 1; !condition(); ++polls) {
      if (polls % polls_per_yield == 0) {
        if (microseconds() > deadline) {
          return false;
        }
        sched_yield();
      }
    }
    return true;
  }

  void start_round() {
    __atomic_fetch_add(&round_, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&sleepers_, __ATOMIC_SEQ_CST) != 0) {
      pthread_mutex_lock(&mutex_);
      pthread_cond_broadcast(&wake_);
      pthread_mutex_unlock(&mutex_);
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
      const auto has_work = [&] { return __atomic_load_n(&round_, __ATOMIC_SEQ_CST) != seen; };
      if (!spin_until(has_work)) {
        pthread_mutex_lock(&mutex_);
        __atomic_fetch_add(&sleepers_, 1, __ATOMIC_SEQ_CST);
        while (!has_work()) {
          pthread_cond_wait(&wake_, &mutex_);
        }
        __atomic_fetch_sub(&sleepers_, 1, __ATOMIC_SEQ_CST);
        pthread_mutex_unlock(&mutex_);
      }
      if (!task_) {
        return;
      }
      run_share(thread);
      __atomic_fetch_sub(&busy_, 1, __ATOMIC_RELEASE);
    }
  }

  /// The first stands for the caller, and is not used.
  Worker* workers_;
  std::size_t size_ = 1;
  Task task_;
  std::size_t count_ = 0;
  std::size_t round_ = 0;
  std::size_t busy_ = 0;
  std::size_t sleepers_ = 0;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wake_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace INGOT_BUILD
}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
