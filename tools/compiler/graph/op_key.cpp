#include "compiler/graph/op_key.hpp"

#include <array>
#include <cstddef>
#include <type_traits>

namespace ingot::compiler {
namespace {

/// Converts to any member, so that members can be counted by initialising them.
struct AnyMember {
  template <class T>
  operator T() const;
};

template <class T, class... Members>
constexpr auto count_members(int /*preferred*/)
    -> decltype(T{Members()..., AnyMember()}, std::size_t());

template <class T, class... Members>
constexpr std::size_t count_members(long /*fallback*/) {
  return sizeof...(Members);
}

template <class T, class... Members>
constexpr auto count_members(int /*preferred*/)
    -> decltype(T{Members()..., AnyMember()}, std::size_t()) {
  return count_members<T, Members..., AnyMember>(0);
}

/// It visits every member of a structure by position, so that a new one cannot be forgotten.
struct KeyWriter {
  std::string key;

  template <class T>
  void add(const std::vector<T>& values) {
    add(values.size());
    for (const T& value : values) {
      add(value);
    }
  }

  template <class T, std::size_t size>
  void add(const std::array<T, size>& values) {
    for (const T& value : values) {
      add(value);
    }
  }

  void add(const op::EachRow& each) {
    add(each.op.index());
    std::visit([&](const auto& parameters) { add(parameters); }, each.op);
  }

  template <class T>
  void add(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      key.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (constexpr std::size_t count = count_members<T>(0); count == 1) {
      const auto& [a] = value;
      add_all(a);
    } else if constexpr (count == 2) {
      const auto& [a, b] = value;
      add_all(a, b);
    } else if constexpr (count == 3) {
      const auto& [a, b, c] = value;
      add_all(a, b, c);
    } else if constexpr (count == 4) {
      const auto& [a, b, c, d] = value;
      add_all(a, b, c, d);
    } else if constexpr (count == 5) {
      const auto& [a, b, c, d, e] = value;
      add_all(a, b, c, d, e);
    } else if constexpr (!std::is_empty_v<T>) {
      const auto& [a, b, c, d, e, f] = value;
      add_all(a, b, c, d, e, f);
    }
  }

  template <class... Members>
  void add_all(const Members&... members) {
    (add(members), ...);
  }
};

}  // namespace

std::string key_of(const Op& op) {
  KeyWriter writer;
  writer.add(op.index());
  std::visit([&](const auto& parameters) { writer.add(parameters); }, op);
  return writer.key;
}

}  // namespace ingot::compiler
