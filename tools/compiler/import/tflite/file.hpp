#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/array.hpp"
#include "compiler/refusal.hpp"
#include "ingot/detail/format/flatbuffers.hpp"
#include "tflite_generated.h"

namespace ingot::compiler::importer::tflite {

template <class T>
using List = detail::flatbuffers::Vector<T>;

/// A list that a file leaves out is empty.
template <class T>
std::size_t count_of(const List<T>* list) {
  return list == nullptr ? 0 : list->size();
}

/// Files do not always align lists of 64-bit numbers.
template <class To = std::int64_t, class From>
std::vector<To> numbers_of(const List<From>* list) {
  std::vector<From> stored(count_of(list));
  if (!stored.empty()) {
    std::memcpy(stored.data(), list->Data(), stored.size() * sizeof(From));
  }
  return {stored.begin(), stored.end()};
}

inline std::string text_of(const detail::flatbuffers::String* text) {
  return text == nullptr ? "" : text->str();
}

template <class T>
const T& entry_of(const List<detail::flatbuffers::Offset<T>>* list, std::int64_t index,
                  std::string_view what) {
  if (index < 0 || index >= static_cast<std::int64_t>(count_of(list))) {
    refuse("the file is damaged: it refers to {} {}, but has {}", what, index, count_of(list));
  }
  return *list->Get(static_cast<std::uint32_t>(index));
}

/// The bytes of a file whose FlatBuffer has been verified.
class File {
 public:
  explicit File(Bytes bytes);

  const schema::Model& model() const { return *schema::GetModel(bytes_.data()); }
  std::int64_t size() const { return static_cast<std::int64_t>(bytes_.size()); }

  Span<const std::byte> data_of(const schema::Tensor& tensor) const;
  Span<const std::byte> custom_options_of(const schema::Operator& node) const;

 private:
  Span<const std::byte> located(const List<std::uint8_t>* within, std::uint64_t offset,
                                std::uint64_t size) const;

  Bytes bytes_;
};

/// "float32", "int4", "resource" and so on.
std::string type_name(const schema::Tensor& tensor);
/// Absent unless a plan has that very type.
std::optional<Type> type_of(const schema::Tensor& tensor);

/// The reals that a tensor's integers stand for.
struct Encoding {
  /// None, one, or one for each position of the axis; and as many zero points.
  std::vector<float> scales;
  Shape zero_points;
  std::int64_t axis = 0;

  explicit operator bool() const { return !scales.empty(); }
  bool operator==(const Encoding& other) const {
    return scales == other.scales && zero_points == other.zero_points;
  }
};

/// Refuses scales and zero points that are no such thing.
Encoding encoding_of(const schema::Tensor& tensor);

}  // namespace ingot::compiler::importer::tflite
