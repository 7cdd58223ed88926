#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "ingot/detail/execute.hpp"
#include "ingot/detail/kernel_table.hpp"
#include "ingot/detail/verify.hpp"
#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"

namespace ingot {
inline namespace INGOT_ISA {

/// The instruction set that this translation unit's kernels are built for.
inline constexpr const char* instruction_set = INGOT_ISA_NAME;

/// A kind of step, such as `Kernel::Conv`.
using Kernel = detail::schema::Op;

/// The kernels to link. `ingot export` writes the list that a plan needs.
template <Kernel... kinds>
using Kernels = detail::KernelList<kinds...>;
using AllKernels = detail::EveryKernel;

/// Runs a plan in an arena. It owns neither, allocates nothing, and is cheap to copy.
///
///     auto net = ingot::Interpreter<>::open(plan_bytes, arena);
///     if (!net) { return report(net.error()); }
///     auto image = net->input<float>("image", {1, 3, 240, 320});
///     ...
///     if (auto status = net->run(); !status) { return report(status.error()); }
///
/// A run may overwrite its inputs, and its outputs last until an input is next written.
template <class KernelList = AllKernels>
class Interpreter {
 public:
  Interpreter() = default;

  /// Verifies every step against the arena, and clears any state.
  static Result<Interpreter> open(const Plan& plan, Span<std::byte> arena) {
    Error error;
    if (!detail::verify(detail::root_of(plan), KernelList::table(), arena, arena_alignment,
                        error)) {
      return error;
    }
    Interpreter interpreter;
    interpreter.plan_ = plan;
    interpreter.memory_.arena = arena.data();
    interpreter.reset_state();
    return interpreter;
  }

  static Result<Interpreter> open(Span<const std::byte> plan, Span<std::byte> arena,
                                  Checksum checksum = Checksum::verify) {
    const Result<Plan> opened = Plan::open(plan, checksum);
    if (!opened) {
      return opened.error();
    }
    return open(*opened, arena);
  }

  const Plan& plan() const { return plan_; }

  /// Where to write an input, or read an output; empty if it is not in the arena.
  Span<std::byte> input_bytes(std::size_t index) { return bytes(*root().inputs(), index); }
  Span<const std::byte> output_bytes(std::size_t index) const {
    return bytes(*root().outputs(), index);
  }

  /// The same by exported name; empty if this plan has no such tensor of that type.
  template <class T>
  Span<T> input(Input<T> which) {
    return elements<T>(*root().inputs(), which.index);
  }
  template <class T>
  Span<const T> output(Output<T> which) const {
    return elements<const T>(*root().outputs(), which.index);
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
    return input(Input<T>{*index});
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
    return output(Output<T>{*index});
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
    if (values.bytes != 0) {
      std::memmove(input_bytes(*index).data(), values.data, values.bytes);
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

  /// Zeroes the inputs that --state carries from one run to the next.
  void reset_state() {
    for (const detail::schema::Port* port : *root().inputs()) {
      if (port->source() == Source::State && detail::bytes_of(*port) != 0) {
        std::memset(memory_.arena + port->offset(), port->zero_point(), detail::bytes_of(*port));
      }
    }
  }

  Status run(const RunOptions& options = {}) {
    return detail::execute(root(), KernelList::table(), memory_, options);
  }

  /// Whether a step's packing or scratch does not suit this build, so that it runs portably.
  bool falls_back(std::size_t step) const {
    return step < plan_.step_count() && detail::falls_back(root(), KernelList::table(), step);
  }

 private:
  const detail::schema::Plan& root() const { return detail::root_of(plan_); }

  Span<std::byte> bytes(const detail::Ports& ports, std::size_t index) const {
    if (index >= ports.size() || !detail::in_arena(detail::port_at(ports, index).source())) {
      return {};
    }
    const detail::schema::Port& port = detail::port_at(ports, index);
    return {memory_.arena + port.offset(), detail::bytes_of(port)};
  }

  template <class T>
  Span<T> elements(const detail::Ports& ports, std::size_t index) const {
    const Span<std::byte> found = bytes(ports, index);
    if constexpr (!std::is_same_v<const T, const std::byte>) {
      if (found.empty() || detail::port_at(ports, index).type() != type_of<T>()) {
        return {};
      }
    }
    return {reinterpret_cast<T*>(found.data()), found.size() / sizeof(T)};
  }

  Plan plan_;
  detail::Memory memory_;
};

}  // namespace INGOT_ISA
}  // namespace ingot
