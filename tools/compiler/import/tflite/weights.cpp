#include "compiler/import/tflite/weights.hpp"

#include <algorithm>

#include "compiler/graph/builder.hpp"
#include "compiler/graph/expressions.hpp"
#include "compiler/limits.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

using schema::TensorType;

/// The first element of each byte is in its lowest bits.
Array unpacked(Span<const std::byte> data, int bits, Type type) {
  Array bytes{type};
  for (const std::byte packed : data) {
    for (int shift = 0; shift < 8; shift += bits) {
      const int field = (std::to_integer<int>(packed) >> shift) & ((1 << bits) - 1);
      const bool is_negative = type == Type::Int8 && field >= 1 << (bits - 1);
      bytes.bytes.push_back(static_cast<std::byte>(is_negative ? field - (1 << bits) : field));
    }
  }
  return bytes;
}

/// The elements that the file holds, with no shape yet.
Array elements_of(const schema::Tensor& tensor, Span<const std::byte> data) {
  if (tensor.type() == TensorType::INT4 || tensor.type() == TensorType::INT2) {
    return unpacked(data, tensor.type() == TensorType::INT4 ? 4 : 2, Type::Int8);
  }
  if (tensor.type() == TensorType::UINT4) {
    return unpacked(data, 4, Type::UInt8);
  }
  if (tensor.type() == TensorType::BFLOAT16) {
    Array floats{Type::Float32, {}, Bytes(data.size() * 2)};
    for (std::size_t byte = 0; byte < data.size() / 2 * 2; ++byte) {
      floats.bytes[byte / 2 * 4 + 2 + byte % 2] = data[byte];
    }
    return floats;
  }
  const std::optional<Type> type = type_of(tensor);
  if (!type) {
    refuse("the element type {} is not supported", type_name(tensor));
  }
  Array array{*type, {}, {data.begin(), data.end()}};
  if (type == Type::Bool) {
    std::replace_if(
        array.bytes.begin(), array.bytes.end(),
        [](std::byte truth) { return truth != std::byte{0}; }, std::byte{1});
  }
  return array;
}

Shape indices_of(schema::Indices kind, const void* table) {
  switch (table == nullptr ? schema::Indices::NONE : kind) {
    case schema::Indices::IntIndices:
      return numbers_of(static_cast<const schema::IntIndices*>(table)->values());
    case schema::Indices::ShortIndices:
      return numbers_of(static_cast<const schema::ShortIndices*>(table)->values());
    case schema::Indices::ByteIndices:
      return numbers_of(static_cast<const schema::ByteIndices*>(table)->values());
    default:
      return {};
  }
}

void require_sound(bool is_sound) {
  if (!is_sound) {
    refuse("its sparse layout does not fit its shape and its data");
  }
}

/// Walks the levels of a sparse tensor, and puts each element in its place.
class Densifier {
 public:
  Densifier(const schema::Sparsity& sparsity, const Shape& shape) {
    const Shape order = numbers_of(sparsity.order());
    const Shape block_axes = numbers_of(sparsity.block_axes());
    const std::size_t count = shape.size() + block_axes.size();
    require_sound(count != 0 && count <= 2 * limits::rank && order.size() == count &&
                  count_of(sparsity.levels()) == count);
    const Axes every = identity_perm(static_cast<int>(count));
    require_sound(std::is_permutation(order.begin(), order.end(), every.begin()));

    Shape sizes = shape;
    Shape strides = strides_of(shape);
    for (const std::int64_t axis : block_axes) {
      const auto place = std::find(order.begin(), order.end(), sizes.size()) - order.begin();
      const std::int64_t block = entry_of(sparsity.levels(), place, "level").size();
      require_sound(axis >= 0 && axis < static_cast<std::int64_t>(shape.size()) && block > 0 &&
                    sizes[axis] % block == 0);
      sizes.push_back(block);
      strides.push_back(std::int64_t{strides[axis]});
      sizes[axis] /= block;
      strides[axis] *= block;
    }
    for (const schema::Level* level : *sparsity.levels()) {
      const std::int64_t axis = order[levels_.size()];
      levels_.push_back({level->is_sparse(), sizes[axis], strides[axis],
                         indices_of(level->segments_type(), level->segments()),
                         indices_of(level->indices_type(), level->indices())});
      // Otherwise rows could overlap, and be walked again and again.
      require_sound(std::is_sorted(levels_.back().segments.begin(), levels_.back().segments.end()));
    }
  }

  /// `row` counts the positions of the levels above, and `place` is where that one begins.
  void fill(const Array& values, Bytes& dense, std::size_t depth = 0, std::int64_t row = 0,
            std::int64_t place = 0) const {
    if (depth == levels_.size()) {
      const std::size_t width = size_of(values.type);
      require_sound(static_cast<std::size_t>(row) < values.bytes.size() / width);
      std::memcpy(&dense[place * width], &values.bytes[row * width], width);
      return;
    }
    const Level& level = levels_[depth];
    if (!level.is_sparse) {
      for (std::int64_t index = 0; index < level.size; ++index) {
        fill(values, dense, depth + 1, row * level.size + index, place + index * level.stride);
      }
      return;
    }
    require_sound(static_cast<std::size_t>(row) + 1 < level.segments.size());
    for (std::int64_t entry = level.segments[row]; entry < level.segments[row + 1]; ++entry) {
      require_sound(static_cast<std::size_t>(entry) < level.indices.size());
      const std::int64_t index = level.indices[entry];
      require_sound(index >= 0 && index < level.size);
      fill(values, dense, depth + 1, entry, place + index * level.stride);
    }
  }

 private:
  struct Level {
    bool is_sparse;
    std::int64_t size;
    std::int64_t stride;
    Shape segments;
    Shape indices;
  };

  std::vector<Level> levels_;
};

}  // namespace

std::size_t index_count(const schema::Level& level) {
  return indices_of(level.segments_type(), level.segments()).size() +
         indices_of(level.indices_type(), level.indices()).size();
}

Array decode_weights(const schema::Tensor& tensor, Span<const std::byte> data) {
  Array array = elements_of(tensor, data);
  array.shape = numbers_of(tensor.shape());
  Builder::check_size(array.type, array.shape);
  const std::size_t needed = element_count(array.shape) * size_of(array.type);
  if (tensor.sparsity() != nullptr && needed != 0) {
    Bytes dense(needed);
    Densifier(*tensor.sparsity(), array.shape).fill(array, dense);
    array.bytes = std::move(dense);
  }
  if (array.bytes.size() < needed) {
    refuse("it is {} {}, but has only {} bytes of data", type_name(tensor), to_string(array.shape),
           data.size());
  }
  array.bytes.resize(needed);
  return array;
}

}  // namespace ingot::compiler::importer::tflite
