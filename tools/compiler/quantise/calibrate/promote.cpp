#include "compiler/quantise/calibrate/promote.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/quantise/calibrate/cost.hpp"
#include "compiler/quantise/calibrate/in_order.hpp"
#include "compiler/quantise/calibrate/progress.hpp"
#include "compiler/quantise/passes.hpp"

namespace ingot::compiler {
namespace {

/// A decibel. The last of an error takes many promotions, so this much of it is let be.
constexpr double leeway = 1.26;

Candidates worst_first(Candidates candidates) {
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.error > b.error; });
  return candidates;
}

std::int64_t integer_macs(const Calibrated& model, const Precisions& precisions) {
  const Roles roles = model.roles(precisions);
  std::int64_t macs = 0;
  for (std::size_t index = 0; index < model.graph.nodes.size(); ++index) {
    macs += roles.is_integer[index] ? macs_of(model.graph, model.graph.nodes[index]) : 0;
  }
  return macs;
}

}  // namespace

Promoter::Promoter(const Calibrated& model, const Judge& judge, const Calibration& calibration,
                   const Precisions& least)
    : model_(model),
      judge_(judge),
      calibration_(calibration),
      chosen_(tried(least, {}, judge.trial_count())),
      unpromoted_(chosen_.verdict) {}

void Promoter::promote(const Tolerances& tolerances) {
  if (chosen_.verdict.error <= tolerances.in_8_bits) {
    return;
  }
  Precisions from = chosen_.precisions;
  Choice wide = tried(from, candidates_for_16_bits(model_, from), judge_.trial_count());
  Candidates floats;
  if (wide.verdict.error > tolerances.without_float) {
    if (std::optional<Choice> mixed = resort_to_float(wide, tolerances.without_float / leeway)) {
      floats = std::move(mixed->promoted);
      from = with_promoted(from, floats);
      wide = {mixed->precisions, mixed->verdict, candidates_for_16_bits(model_, from)};
    }
  }
  const double least = wide.verdict.error;
  const double near_least = least > tolerances.without_float
                                ? least * leeway
                                : std::min(least * leeway, tolerances.without_float);
  wide.promoted = ranked(std::move(wide.promoted), "probing 8-bit tensors");
  if (const Candidates cheap = cheap_ones(wide.promoted); floats.empty() && !cheap.empty()) {
    // A model that is all but fine in 8 bits keeps its speed.
    const Choice mended = tried(from, cheap, judge_.trial_count());
    if (mended.verdict.error * leeway <= tolerances.in_8_bits) {
      chosen_ = fewest(from, mended, std::max(tolerances.aim, mended.verdict.error * leeway),
                       "choosing 16-bit tensors");
      return;
    }
  }
  chosen_ = fewest(from, wide, std::max(tolerances.aim, near_least), "choosing 16-bit tensors");
  chosen_.promoted.insert(chosen_.promoted.end(), floats.begin(), floats.end());
}

std::optional<Promoter::Choice> Promoter::resort_to_float(const Choice& wide,
                                                          double tolerance) const {
  const Choice all =
      tried(wide.precisions,
            ranked(candidates_for_float(model_, wide.precisions), "probing weights and 16 bits"),
            judge_.trial_count());
  tolerance = std::max(tolerance, all.verdict.error * leeway);
  Choice choice = fewest(wide.precisions, all, tolerance, "choosing float layers");
  const bool is_integer_still =
      10 * integer_macs(model_, choice.precisions) >= integer_macs(model_, wide.precisions);
  return is_integer_still && !choice.promoted.empty() ? std::optional(std::move(choice))
                                                      : std::nullopt;
}

std::size_t Promoter::affordable_trials(std::int64_t work, std::size_t graphs) const {
  return std::clamp<std::size_t>(work / work_of(model_.graph) / std::max<std::size_t>(graphs, 1), 1,
                                 judge_.trial_count());
}

Candidates Promoter::ranked(Candidates candidates, std::string_view stage) const {
  constexpr std::int64_t most_work = 50'000'000'000;
  const std::size_t trials = affordable_trials(most_work, candidates.size());
  // A little for each, so that few are taken rather than many tiny ones.
  const std::int64_t least_work = work_of(model_.graph) / 500 + 1;
  Progress progress(calibration_, stage, candidates.size());
  run_in_order(
      candidates.size(),
      [&](std::size_t index) {
        return [&, index] {
          return judge_.judge(model_.probed(candidates[index].probe, judge_.watched()), trials);
        };
      },
      [&](std::size_t index, const Verdict& verdict) {
        Candidate& candidate = candidates[index];
        candidate.error = verdict.error;
        candidate.promotion.decibels = decibels_of(verdict.error);
        candidate.work += least_work;
        progress.advance();
      });
  std::stable_sort(
      candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
        return a.error / static_cast<double>(a.work) > b.error / static_cast<double>(b.work);
      });
  return candidates;
}

Promoter::Choice Promoter::tried(const Precisions& from, Candidates promoted,
                                 std::size_t trials) const {
  Precisions precisions = with_promoted(from, promoted);
  Graph graph = model_.rounded(precisions, judge_.watched());
  make_integer(graph);
  return {std::move(precisions), judge_.judge(std::move(graph), trials), std::move(promoted)};
}

Promoter::Choice Promoter::fewest(const Precisions& from, const Choice& all, double tolerance,
                                  std::string_view stage) const {
  constexpr std::int64_t most_work = 30'000'000'000;
  constexpr std::size_t removals = 3;
  const Candidates& ranking = all.promoted;
  const std::size_t attempts = std::ilogb(ranking.size() + 1) + 1 + removals;
  // A large model's outputs are many numbers, so a few samples can steer the search.
  const std::size_t trials = affordable_trials(most_work, attempts);
  const auto first = [&](std::size_t count) {
    return Candidates(ranking.begin(), ranking.begin() + static_cast<std::ptrdiff_t>(count));
  };
  Choice best = all;
  Progress progress(calibration_, stage, attempts + 1);
  const auto accepts = [&](Candidates promoted) {
    Choice choice = tried(from, std::move(promoted), trials);
    progress.advance();
    const bool is_good = choice.verdict.error <= tolerance;
    if (is_good) {
      best = std::move(choice);
    }
    return is_good;
  };
  for (std::size_t too_few = 0; too_few < best.promoted.size();) {
    if (const std::size_t count = (too_few + best.promoted.size()) / 2; !accepts(first(count))) {
      too_few = count + 1;
    }
  }
  std::size_t enough = best.promoted.size();
  // The last one taken may have spared so much that lesser ones before it are needless.
  for (std::size_t attempt = 0; attempt < removals; ++attempt) {
    Candidates kept =
        without_slight(best.promoted, (tolerance - best.verdict.error) / (1U << attempt));
    if (kept.size() == best.promoted.size() || accepts(std::move(kept))) {
      break;
    }
  }
  if (trials < judge_.trial_count()) {
    best = tried(from, std::move(best.promoted), judge_.trial_count());
    for (std::size_t more = enough / 8 + 1; best.verdict.error > tolerance; more *= 2) {
      enough += more;
      best = enough < ranking.size() ? tried(from, first(enough), judge_.trial_count()) : all;
    }
  }
  progress.finish();
  return best;
}

Candidates Promoter::cheap_ones(const Candidates& ranking) const {
  std::int64_t left = work_of(model_.graph) / 25;
  Candidates cheap;
  for (const Candidate& candidate : ranking) {
    if (candidate.work <= left) {
      left -= candidate.work;
      cheap.push_back(candidate);
    }
  }
  return cheap;
}

Candidates Promoter::without_slight(const Candidates& promoted, double slack) {
  Candidates kept;
  for (auto each = promoted.rbegin(); each != promoted.rend(); ++each) {
    if (each->error < slack) {
      slack -= each->error;
    } else {
      kept.insert(kept.begin(), *each);
    }
  }
  return kept;
}

std::vector<Promotion> Promoter::promotions() const {
  std::vector<Promotion> promotions;
  for (const Candidate& candidate : worst_first(chosen_.promoted)) {
    // A layer's sums and its activation are two tensors of one name.
    const Promotion& next = candidate.promotion;
    const auto same = std::find_if(promotions.begin(), promotions.end(), [&](const Promotion& one) {
      return one.name == next.name && one.type == next.type;
    });
    if (same == promotions.end()) {
      promotions.push_back(next);
    } else {
      same->bytes += next.bytes;
    }
  }
  return promotions;
}

std::vector<std::string> Promoter::culprits() const {
  Candidates candidates = candidates_for_16_bits(model_, precisions());
  const Candidates others = candidates_for_float(model_, precisions());
  candidates.insert(candidates.end(), others.begin(), others.end());
  std::vector<std::string> names;
  for (const Candidate& candidate :
       worst_first(ranked(std::move(candidates), "finding the cause"))) {
    if (const std::string& name = candidate.promotion.name;
        std::find(names.begin(), names.end(), name) == names.end()) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace ingot::compiler
