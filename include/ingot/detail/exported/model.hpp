#pragma once

// What the header from `ingot export` is made of.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "ingot/detail/exported/linked.hpp"
#include "ingot/detail/kernels/advice.hpp"

namespace ingot::INGOT_DETAIL {

/// Kernels that are compiled in a source file of their own, which defines these two functions. An
/// image that never calls the first links no verifier.
template <const internal::Routines& (*find)(), const internal::Runner& (*find_linked)(),
          bool takes_any_counts>
struct KernelsApart {
  static constexpr bool has_counts = takes_any_counts;

  static const internal::Routines& routines() { return find(); }
  static const internal::Runner& runner() { return find_linked(); }
  static const char* instruction_set() { return runner().instruction_set; }
};

/// `Linked` runs the plan of `Owner` as it is. `Any` verifies and runs every other.
template <class Any, class Linked, class Owner, bool has_state>
struct ExportedKernels {
  static constexpr bool keeps_state = has_state;
  static constexpr bool has_counts = Any::has_counts;
  using LinkedPlan = internal::LinkedPlan<Owner>;

  INGOT_INLINE static const internal::Routines& routines() { return Any::routines(); }
  INGOT_INLINE static const internal::Runner& linked_runner() { return Linked::runner(); }
  static const char* instruction_set() { return Linked::instruction_set(); }
};

/// What a program that was written for an exported header takes for granted of a tensor.
struct ExportedPort {
  std::string_view name;
  Type type;
  Source source;
  std::optional<PixelFormat> camera = {};
};
using ExportedPorts = std::initializer_list<ExportedPort>;

inline Status check_ports(const Ports& ports, std::string_view role, ExportedPorts exported) {
  const auto describe_port = [](Error& error, const ExportedPort& port) -> Error& {
    constexpr const char* sources[] = {"", ", external", ", in rows", ", state"};
    return error << "'" << quotable(port.name, 60) << "' ("
                 << (port.camera ? name_of(*port.camera) : name_of(port.type))
                 << sources[static_cast<std::size_t>(port.source)] << ")";
  };
  Error error(ErrorCode::wrong_tensor);
  if (ports.size() != exported.size()) {
    return error << "the plan's number of " << role << "s is " << ports.size()
                 << ", but this program was built for " << exported.size();
  }
  std::size_t index = 0;
  for (const ExportedPort& wanted : exported) {
    const schema::Port& port = port_at(ports, index);
    const ExportedPort found{text_of(port.name()), port.type(), port.source(), camera_of(port)};
    if (found.name != wanted.name || found.type != wanted.type || found.source != wanted.source ||
        found.camera != wanted.camera) {
      describe_port(error << "the plan's " << role << " " << index << " is ", found);
      return describe_port(error << ", but this program was built for ", wanted);
    }
    ++index;
  }
  return {};
}

inline Status check_ports(const Plan& plan, ExportedPorts inputs, ExportedPorts outputs) {
  const Status status = check_ports(*root_of(plan).inputs(), "input", inputs);
  return status ? check_ports(*root_of(plan).outputs(), "output", outputs) : status;
}

}  // namespace ingot::INGOT_DETAIL
