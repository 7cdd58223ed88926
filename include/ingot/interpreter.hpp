// Runs a plan in an arena that the caller provides.
//
//     ingot::Status detect(const ingot::Plan& plan, ingot::Span<std::byte> arena,
//                          void (*fill)(ingot::Span<float> image)) {
//       auto net = ingot::Interpreter<>::open(plan, arena);
//       if (!net) { return net.error(); }
//       auto image = net->input<float>("image", {1, 3, 240, 320});
//       if (!image) { return image.error(); }
//       fill(*image);
//       return net->run();
//     }
//
// - The arena has at least `Plan::arena_bytes`, aligned to `arena_alignment`. It and the plan's
//   bytes must outlive the interpreter.
// - Once a plan has opened, no run touches other memory than those two, its external inputs and a
//   bounded stack, whatever the plan and the inputs hold.
// - A run leaves its inputs as they were, and its outputs last until the next run; but see
//   `TensorInfo::preserved`. After a run that failed, the outputs mean nothing.
// - Where an output's length depends on the data, its span has the last run's length, which may be
//   0. Ask for it after each run.
// - Nets may take turns in one arena, where each overwrites the others' tensors. A run whose state
//   has been overwritten is refused. With --state-apart, that lies in a region of its own.
// - An interpreter and its arena serve one thread at a time. Copies share the arena and the state.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "ingot/detail/kernels/advice.hpp"
#include "ingot/detail/run/bind.hpp"
#include "ingot/detail/run/lend.hpp"
#include "ingot/detail/run/state_guard.hpp"
#include "ingot/kernels.hpp"
#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"

#if defined(INGOT_ADVISES) && defined(INGOT_PORTABLE_CURE)
#define INGOT_ADVICE "Ingot's plans will run on slow portable kernels; " INGOT_PORTABLE_CURE
#pragma message(INGOT_ADVICE)
#undef INGOT_ADVICE
#endif

namespace ingot::INGOT_DETAIL {
template <class Net, class Ports>
class CInterface;
class PausedRun;
}  // namespace ingot::INGOT_DETAIL

namespace ingot {
inline namespace INGOT_BUILD {
inline namespace INGOT_ISA {

/// It owns nothing, allocates nothing, and is cheap to copy. kernels.hpp has the lists of kernels.
template <class KernelList = AllKernels>
class Interpreter {
  template <class Bytes>
  static constexpr bool is_linked = std::is_same_v<Bytes, typename KernelList::LinkedPlan>;
  static constexpr bool has_counts = KernelList::has_counts;

 public:
  /// Only to assign to: any other use stops the program.
  Interpreter() = default;

  /// Verifies every step against the arena, and clears any state.
  static Result<Interpreter> open(const Plan& plan, Span<std::byte> arena) {
    return open_verified(plan, arena);
  }

  /// The same, after what `Plan::open` does. It links only what verifies these kernels' steps.
  static Result<Interpreter> open(Span<const std::byte> plan, Span<std::byte> arena,
                                  Checksum checksum = Checksum::verify) {
    const Result<Plan> opened = routines().open(plan, checksum);
    if (!opened) {
      return opened.error();
    }
    return open(*opened, arena);
  }

  /// Opens the `plan` of the exported header whose `Kernels` these are. `ingot export` has verified
  /// it, so this checks only the arena, and links only the kernel variants that the plan takes.
  /// With `Checksum::verify`, it is opened as any other bytes are.
  template <class Bytes, class = std::enable_if_t<is_linked<Bytes>>>
  INGOT_INLINE static Result<Interpreter> open(const Bytes& plan, Span<std::byte> arena,
                                               Checksum checksum) {
    return checksum == Checksum::skip ? open(plan, arena)
                                      : open(Span<const std::byte>(plan), arena, checksum);
  }
  template <class Bytes, class = std::enable_if_t<is_linked<Bytes>>>
  static Result<Interpreter> open(const Bytes& plan, Span<std::byte> arena) {
    return open_linked(plan, arena);
  }

  /// As `open`, with the regions that the plan was compiled for in place of one arena.
  static Result<Interpreter> open_in_regions(Span<const std::byte> plan, Span<const Region> regions,
                                             Checksum checksum = Checksum::verify) {
    const Result<Plan> opened = routines().open(plan, checksum);
    if (!opened) {
      return opened.error();
    }
    return open_verified(*opened, regions);
  }
  template <class Bytes, class = std::enable_if_t<is_linked<Bytes>>>
  static Result<Interpreter> open_in_regions(const Bytes& plan, Span<const Region> regions) {
    return open_linked(plan, regions);
  }

  const Plan& plan() const { return plan_; }

  /// Where to write an input, or read an output; empty if it is not in the arena.
  Span<std::byte> input_bytes(std::size_t index) {
    const Span<std::byte> place = bytes(*root().inputs(), index);
    if (!place.empty() && detail::port_at(*root().inputs(), index).source() == Source::State) {
      state_.lend(resting());
    }
    return place;
  }
  Span<const std::byte> output_bytes(std::size_t index) const {
    const Span<const std::byte> place = bytes(*root().outputs(), index);
    if constexpr (KernelList::has_counts) {
      return {place.data(), output_info(index).bytes};
    }
    return place;
  }

  /// As `Plan::output`, but with the last run's shape and bytes where they depend on the data. That
  /// shape lies in the arena, and lasts as long as the output's values do.
  TensorInfo output_info(std::size_t index) const {
    if constexpr (KernelList::has_counts) {
      return detail::true_info_of(*root().outputs(), index, [this](std::uint32_t offset) {
        return detail::address_of(memory_, offset);
      });
    }
    return plan_.output(index);
  }

  /// The same by exported name; it stops the program if the arena has no such tensor of that type.
  template <class T>
  Span<T> input(Input<T> which) {
    return elements<T>(
        input_bytes(detail::locate(*root().inputs(), which.index, which.name, exported_type<T>())));
  }
  template <class T>
  Span<const T> output(Output<T> which) const {
    return elements<const T>(output_bytes(
        detail::locate(*root().outputs(), which.index, which.name, exported_type<T>())));
  }

  /// Where to write the input of that name, if it has that type and, where given, that shape.
  template <class T>
  Result<Span<T>> input(std::string_view name, Shape shape = {}) {
    const Result<std::size_t> index = plan_.find_input(name);
    if (!index) {
      return index.error();
    }
    const TensorInfo info = plan_.input(*index);
    const TensorView wanted{type_of<T>(), shape.empty() ? info.shape : shape, nullptr, info.bytes};
    if (const Status status = detail::check_input(info, wanted); !status) {
      return status.error();
    }
    if (!detail::in_arena(info.source)) {
      return detail::mismatch("input", info, "it is not in the arena");
    }
    return elements<T>(input_bytes(*index));
  }

  template <class T>
  Result<Span<const T>> output(std::string_view name) const {
    const Result<std::size_t> index = plan_.find_output(name);
    if (!index) {
      return index.error();
    }
    if (const TensorInfo info = plan_.output(*index); info.type != type_of<T>()) {
      return detail::mismatch("output", info, "was asked for as ", name_of(type_of<T>()));
    }
    return elements<const T>(output_bytes(*index));
  }

  /// Checks the values against the input, and copies them in. An external input is bound instead.
  Status set_input(std::string_view name, const TensorView& values) {
    const Result<std::size_t> index = plan_.find_input(name);
    if (!index) {
      return index.error();
    }
    const TensorInfo info = plan_.input(*index);
    if (Status status = detail::check_input(info, values); !status) {
      return status;
    }
    if (!detail::in_arena(info.source)) {
      return bind_input(name, {static_cast<const std::byte*>(values.data), values.bytes});
    }
    const Span<std::byte> place = bytes(*root().inputs(), *index);
    if (!place.empty() && info.source == Source::State) {
      state_.write(resting(), *index, place, values.data);
    } else if (!place.empty()) {
      std::memmove(place.data(), values.data, place.size());
    }
    return {};
  }

  /// Points an external input at the caller's memory, which runs read and never write. Rows start
  /// `row_stride` bytes apart; 0 means that they are packed.
  Status bind_input(std::string_view name, Span<const std::byte> memory,
                    std::size_t row_stride = 0) {
    const Result<std::size_t> index = plan_.find_input(name);
    if (!index) {
      return index.error();
    }
    return detail::bind(*root().inputs(), *index, memory, row_stride, memory_);
  }

  /// Gives a frame to an input compiled with --camera, if it has the plan's format and size. With
  /// --external-input, runs read its planes where they lie; otherwise they are copied now.
  Status set_frame(std::string_view name, const Frame& frame) {
    const Result<std::size_t> index = plan_.find_input(name);
    if (!index) {
      return index.error();
    }
    return detail::set_frame(root(), *index, frame, memory_);
  }

  /// Gives the inputs that are carried from one run to the next their first values again.
  void reset_state() { state_.reset(resting()); }

  /// Fails if an input was not supplied, the state is lost, an index in the data is out of range,
  /// a length passes its bound, or half precision overflows.
  Status run(const RunOptions& options = {}) {
    const bool is_intact = state_.is_intact(resting());
    Status status = is_intact ? runner_->run(plan_, memory_, options) : detail::lost_state();
    if (is_intact) {
      state_.seal(resting());
    }
    return status;
  }

  /// The instruction set of the kernels, such as "avx2" or "portable".
  static const char* instruction_set() { return KernelList::instruction_set(); }

  /// Whether a step runs on a portable kernel, as this build's do not take its packing or scratch.
  bool falls_back(std::size_t step) const {
    return step < plan_.step_count() && runner_->falls_back(plan_, step);
  }

  /// Whether any step runs portably: for that reason, or because the build has no other kernels.
  bool falls_back() const {
    for (std::size_t step = 0; step < plan_.step_count(); ++step) {
      if (falls_back(step)) {
        return true;
      }
    }
    return std::strcmp(instruction_set(), "portable") == 0;
  }

 private:
  template <class, class>
  friend class detail::CInterface;
  friend class detail::PausedRun;

  INGOT_INLINE static const internal::Routines& routines() { return KernelList::routines(); }

  /// `Ram` is an arena, or a list of regions.
  template <class Ram>
  static Result<Interpreter> open_verified(const Plan& plan, Ram ram) {
    Result<Interpreter> opened = Interpreter();
    if (!KernelList::keeps_state && detail::state_count(detail::root_of(plan)) != 0) {
      opened = detail::unexpected_state();
    } else if (Error error; !opened->verify_and_attach(plan, ram, error)) {
      opened = error;
    }
    return opened;
  }

  template <class Bytes, class Ram>
  static Result<Interpreter> open_linked(const Bytes& plan, Ram ram) {
    Result<Interpreter> opened = Interpreter();
    if (Error error; !opened->attach_linked(plan, ram, error)) {
      opened = error;
    }
    return opened;
  }

  template <class Ram>
  bool verify_and_attach(const Plan& plan, Ram ram, Error& error) {
    if (!detail::lend(detail::root_of(plan), ram, memory_, error) ||
        !routines().verify(plan, error)) {
      return false;
    }
    attach(plan, *routines().runner);
    return true;
  }

  template <class Bytes, class Ram>
  bool attach_linked(const Bytes& bytes, Ram ram, Error& error) {
    const Plan plan = detail::trusted_plan(bytes.data());
    if (!detail::lend(detail::root_of(plan), ram, memory_, error)) {
      return false;
    }
    attach(plan, KernelList::linked_runner());
    return true;
  }

  void attach(const Plan& plan, const internal::Runner& runner) {
    plan_ = plan;
    runner_ = &runner;
    state_.open(resting(), this);
  }

  const detail::schema::Plan& root() const { return detail::root_of(plan_); }
  detail::RestingArena resting() const { return {root(), memory_, runner_->digest}; }

  Span<std::byte> bytes(const detail::Ports& ports, std::size_t index) const {
    if (index >= ports.size() || !detail::in_arena(detail::port_at(ports, index).source())) {
      return {};
    }
    const detail::schema::Port& port = detail::port_at(ports, index);
    return {detail::address_of(memory_, port.offset()), detail::bytes_of(port)};
  }

  /// C++17 has no type for float16, so an exported header has bytes for it.
  template <class T>
  static constexpr Type exported_type() {
    if constexpr (std::is_same_v<T, std::byte>) {
      return Type::Float16;
    } else {
      return type_of<T>();
    }
  }

  template <class T, class Byte>
  static Span<T> elements(Span<Byte> place) {
    return {reinterpret_cast<T*>(place.data()), place.size() / sizeof(T)};
  }

  Plan plan_;
  const internal::Runner* runner_ = nullptr;
  detail::Memory memory_{};
  std::conditional_t<KernelList::keeps_state, detail::StateGuard, detail::NoState> state_;
};

}  // namespace INGOT_ISA
}  // namespace INGOT_BUILD
}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
