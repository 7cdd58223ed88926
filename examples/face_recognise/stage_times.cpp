#include "stage_times.hpp"

#include <fmt/format.h>

#include <utility>

namespace face_recognise {

void StageTimes::lap(Stage stage) {
  const auto now = std::chrono::steady_clock::now();
  of(stage) += now - std::exchange(last_, now);
}

void StageTimes::lap(Stage stage, const face_detect::Network::Times& before,
                     const face_detect::Network::Times& after, Stage filling, Stage running) {
  lap(stage);
  for (const auto& [part, time] : {std::pair(filling, after.filling - before.filling),
                                   std::pair(running, after.running - before.running)}) {
    of(stage) -= time;
    of(part) += time;
  }
}

void StageTimes::add(const StageTimes& other) {
  for (std::size_t stage = 0; stage < times_.size(); ++stage) {
    times_[stage] += other.times_[stage];
  }
}

void StageTimes::print(std::size_t frames) const {
  double total = 0;
  for (std::size_t stage = 0; stage < times_.size(); ++stage) {
    const double time = times_[stage].count() / static_cast<double>(frames);
    fmt::print("{} {:.2f}, ", names[stage], time);
    total += time;
  }
  fmt::print("in all {:.2f} ms\n", total);
}

}  // namespace face_recognise
