#include "fuzz/trial.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <fstream>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "ingot/detail/base/digest.hpp"
#include "ingot/detail/format/schema.hpp"
#include "ingot/detail/run/resting_arena.hpp"
#include "ingot/detail/run/state_guard.hpp"
#include "ingot/run.hpp"
#include "ingot/thread_pool.hpp"

namespace ingot::fuzz {
namespace {

using compiler::AlignedBytes;
using Executor = decltype(RunOptions::executor);

/// A sound plan may ask for gigabytes, which would only slow the search.
bool is_small(const Plan& plan) {
  constexpr std::uint64_t most_bytes = 1U << 18U;
  std::uint64_t bytes = plan.arena_bytes();
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    bytes += plan.input(index).bytes;
  }
  return bytes <= most_bytes;
}

/// Zeros, which are valid as indices, or else noise.
std::vector<AlignedBytes> inputs_for(const Plan& plan, std::uint32_t seed) {
  std::vector<AlignedBytes> inputs;
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    AlignedBytes& values = inputs.emplace_back(plan.input(index).bytes);
    if (seed % 2 == 0) {
      std::generate(values.begin(), values.end(), [noise = seed]() mutable {
        noise = noise * 1664525U + 1013904223U;
        return static_cast<std::byte>(noise >> 24U);
      });
    }
  }
  return inputs;
}

class Trial {
 public:
  Trial(const Plan& plan, std::uint32_t seed)
      : plan_(plan), arena_(plan.arena_bytes()), inputs_(inputs_for(plan, seed)) {}

  /// The first run learns the order in which steps take turns, which later ones are fenced by.
  bool run(const std::string& instruction_set, Executor executor) {
    const std::unique_ptr<engine::Engine> engine = engine::make_engine(instruction_set);
    if (!engine->open(plan_, arena_)) {
      return false;
    }
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const TensorInfo info = plan_.input(index);
      const TensorView values{info.type, info.shape, inputs_[index].data(), info.bytes};
      // An input that comes in rows refuses, and so may one whose name is taken.
      static_cast<void>(engine->set_input(info.name, values));
    }
    const auto read_rows = [this](const RowRequest& request) {
      const std::size_t start = request.first_row * plan_.input(request.input).row_bytes;
      std::memcpy(request.destination.data(), inputs_.at(request.input).data() + start,
                  request.destination.size());
    };
    std::vector<std::size_t> turns;
    const auto after_step = [&](std::size_t step) {
      turns.push_back(step);
      fence(turns.size());
    };
    fence(0);
    // An index in the input may be out of range.
    static_cast<void>(engine->run({executor, read_rows, after_step}));
    ASAN_UNPOISON_MEMORY_REGION(arena_.data(), arena_.size());
    turns_ = std::move(turns);
    for (std::size_t index = 0; index < plan_.output_count(); ++index) {
      const Span<const std::byte> output = engine->output_bytes(index);
      copy_.assign(output.begin(), output.end());
    }
    return true;
  }

 private:
  void fence(std::size_t turn) {
    if (turn >= turns_.size()) {
      ASAN_UNPOISON_MEMORY_REGION(arena_.data(), arena_.size());
      return;
    }
    ASAN_POISON_MEMORY_REGION(arena_.data(), arena_.size());
    const detail::schema::Step& step = *detail::root_of(plan_).steps()->Get(turns_[turn]);
    for (const detail::schema::Operand* input : *step.inputs()) {
      if (input->space() == detail::schema::Space::Arena) {
        allow(input->offset(), detail::bytes_spanned(*input));
      }
    }
    for (const detail::schema::Operand* output : *step.outputs()) {
      allow(output->offset(), detail::bytes_spanned(*output));
    }
    if (step.bound() != 0) {
      allow(step.count(), sizeof(std::int64_t));
    }
    if (step.scratch() != nullptr) {
      allow(step.scratch()->offset(), step.scratch()->bytes() * plan_.threads());
    }
    allow_state();
  }

  /// A run reads the state and its seal before the first step, and after one that fails.
  void allow_state() {
    const detail::schema::Plan& root = detail::root_of(plan_);
    if (detail::state_count(root) == 0) {
      return;
    }
    for (const detail::schema::Port* port : *root.inputs()) {
      if (detail::is_state(*port)) {
        allow(port->offset(), detail::bytes_of(*port));
      }
    }
    const detail::Memory memory{{{arena_.data(), UINT32_MAX}}};
    const detail::RestingArena resting(root, memory, detail::digest_of);
    const detail::Range seal = resting.idle_bytes(sizeof(detail::StateGuard::Seal));
    allow(seal.begin, seal.size());
  }

  /// The sanitizer must go on guarding what lies past the arena.
  void allow(std::size_t offset, std::size_t bytes) {
    const std::size_t begin = std::min(offset, arena_.size());
    ASAN_UNPOISON_MEMORY_REGION(arena_.data() + begin, std::min(bytes, arena_.size() - begin));
  }

  Plan plan_;
  AlignedBytes arena_;
  std::vector<AlignedBytes> inputs_;
  std::vector<std::size_t> turns_;
  std::vector<std::byte> copy_;
};

/// In regions that the sanitizer keeps apart, and in slices, with any frame pushed in pieces. Few
/// kinds of step are enough, since none knows of either.
void run_as_on_a_board(const AlignedBytes& bytes, const Plan& plan) {
  using Few = Kernels<Kernel::Copy, Kernel::Unary, Kernel::Binary, Kernel::Convert, Kernel::Lookup,
                      Kernel::ReadRows, Kernel::CameraRows>;
  std::deque<AlignedBytes> blocks;
  std::vector<Region> regions;
  for (std::size_t index = 0; index < plan.region_count(); ++index) {
    regions.push_back({plan.region(index).name, blocks.emplace_back(plan.region(index).bytes)});
  }
  Result<Interpreter<Few>> net = Interpreter<Few>::open_in_regions(bytes, regions);
  if (!net) {
    return;
  }
  const AlignedBytes piece(6);
  constexpr std::size_t work = 50;
  Run run(*net);
  Result<Progress> progress = run.resume(work);
  while (progress && *progress != Progress::done) {
    progress = *progress == Progress::paused ? run.resume(work) : run.push_rows(piece, work);
  }
}

}  // namespace

AlignedBytes read_plan(const std::filesystem::path& path) {
  AlignedBytes plan(static_cast<std::size_t>(file_size(path)));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(plan.data()), static_cast<std::streamsize>(plan.size()));
  return plan;
}

bool try_plan(const AlignedBytes& bytes) {
  const Result<Plan> plan = Plan::open(bytes);
  if (!plan || !is_small(*plan)) {
    return false;
  }
  // Each part has its own thread's scratch, but they take turns so that a finding repeats.
  const auto in_turn = [](std::size_t count, Task task) {
    while (count != 0) {
      task(--count);
    }
  };
  static const std::vector<std::string> instruction_sets = engine::instruction_sets();
  run_as_on_a_board(bytes, *plan);
  Trial trial(*plan, detail::checksum(bytes) >> 8U);
  return trial.run(instruction_sets.back(), in_turn) &&
         std::all_of(instruction_sets.begin(), instruction_sets.end(),
                     [&](const std::string& name) { return trial.run(name, in_turn); });
}

bool run_on_threads(const AlignedBytes& bytes) {
  const Result<Plan> plan = Plan::open(bytes);
  if (!plan) {
    return false;
  }
  const std::vector<std::string> instruction_sets = engine::instruction_sets();
  ThreadPool pool(plan->threads());
  Trial trial(*plan, /*seed=*/1);
  return std::all_of(instruction_sets.begin(), instruction_sets.end(),
                     [&](const std::string& name) { return trial.run(name, pool); });
}

}  // namespace ingot::fuzz
