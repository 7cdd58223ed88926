#include "compiler/import/onnx/file/tensor_reader.hpp"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "compiler/import/common/files.hpp"
#include "compiler/import/import.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {
namespace {

/// The low `width` bytes of each value. Like ONNX's raw data, every host is little-endian.
template <class Field>
Bytes narrowed(const Field& values, std::size_t width) {
  if (width > sizeof(values[0])) {
    refuse("its values are stored in the field for another type");
  }
  Bytes bytes(static_cast<std::size_t>(values.size()) * width);
  std::byte* next = bytes.data();
  for (const auto& value : values) {
    std::memcpy(next, &value, width);
    next += width;
  }
  return bytes;
}

Bytes typed_field_bytes(const onnx::TensorProto& proto, std::size_t width) {
  if (proto.data_type() == onnx::TensorProto::FLOAT) {
    return narrowed(proto.float_data(), width);
  }
  if (proto.data_type() == onnx::TensorProto::DOUBLE) {
    return narrowed(proto.double_data(), width);
  }
  if (proto.int64_data_size() > 0) {
    return narrowed(proto.int64_data(), width);
  }
  return proto.int32_data_size() > 0 ? narrowed(proto.int32_data(), width)
                                     : narrowed(proto.uint64_data(), width);
}

std::int64_t parse_count(const onnx::StringStringEntryProto& entry) {
  const std::string& text = entry.value();
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 0) {
    refuse("its external {} is {}, which is no count of bytes", entry.key(), quote(text));
  }
  return count;
}

/// A bfloat16 is the upper half of a float32.
Bytes widen_bfloat16(const Bytes& halves) {
  Bytes bytes(2 * halves.size());
  for (std::size_t index = 0; index < halves.size(); index += 2) {
    std::copy_n(&halves[index], 2, &bytes[2 * index + 2]);
  }
  return bytes;
}

/// Narrow integers share bytes, with the first in the lowest bits.
Bytes widen_integers(const Bytes& packed, std::int64_t count, const ElementType& element) {
  const auto bits = static_cast<std::size_t>(element.narrow_bits);
  Bytes bytes(static_cast<std::size_t>(count));
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const int field =
        std::to_integer<int>(packed[index * bits / 8] >> index * bits % 8) % element.levels();
    bytes[index] =
        static_cast<std::byte>(field > element.highest() ? field - element.levels() : field);
  }
  return bytes;
}

template <class Proto, class Decode>
std::shared_ptr<StoredTensor> take_tensor(Proto& proto, const std::string& name, Decode decode) {
  auto tensor = std::make_shared<StoredTensor>(StoredTensor{name});
  try {
    tensor->array = decode();
  } catch (const Refusal& refusal) {
    tensor->fault = refusal.what();
  }
  Proto().Swap(&proto);  // Clear() would keep the memory.
  return tensor;
}

}  // namespace

std::shared_ptr<StoredTensor> TensorReader::take(onnx::TensorProto& proto) {
  const bool is_text = proto.data_type() == onnx::TensorProto::STRING;
  const int code = proto.data_type();
  auto tensor = take_tensor(proto, proto.name(), [&] { return decode(proto); });
  tensor->narrow_bits = size_of(tensor->array.type) == 1 ? element_type(code).narrow_bits : 0;
  tensor->is_text = is_text;
  tensor->stored_bytes = static_cast<std::int64_t>(tensor->array.bytes.size());
  return tensor;
}

std::shared_ptr<StoredTensor> TensorReader::take(onnx::SparseTensorProto& proto) {
  const auto stored_bytes = static_cast<std::int64_t>(proto.ByteSizeLong());
  auto tensor = take_tensor(proto, proto.values().name(), [&] { return densify(proto); });
  tensor->stored_bytes = stored_bytes;
  return tensor;
}

Bytes TensorReader::stored_bytes(const onnx::TensorProto& proto, std::int64_t count,
                                 std::size_t width) {
  if (!proto.raw_data().empty()) {
    const auto* first = reinterpret_cast<const std::byte*>(proto.raw_data().data());
    return Bytes(first, first + proto.raw_data().size());
  }
  if (proto.data_location() != onnx::TensorProto::EXTERNAL) {
    return typed_field_bytes(proto, width);
  }
  const std::int64_t needed = count * static_cast<std::int64_t>(width);
  std::string location;
  std::int64_t offset = 0;
  for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
    if (entry.key() == "location") {
      location = entry.value();
    } else if (entry.key() == "offset") {
      offset = parse_count(entry);
    } else if (entry.key() == "length" && parse_count(entry) != needed && parse_count(entry) != 0) {
      refuse("its shape needs {} bytes, but its external length is {}", needed, entry.value());
    }
  }
  return external_.read(location, offset, needed);
}

Array TensorReader::decode(const onnx::TensorProto& proto) {
  const bool is_bfloat16 = proto.data_type() == onnx::TensorProto::BFLOAT16;
  const ElementType element = is_bfloat16 ? ElementType() : element_type(proto.data_type());
  Array array{element.type, Shape(proto.dims().begin(), proto.dims().end())};
  check_shape(array.shape);
  const std::int64_t elements = element_count(array.shape);
  const std::int64_t count =
      element.narrow_bits == 0 ? elements : (elements * element.narrow_bits + 7) / 8;
  const std::size_t width = is_bfloat16 ? 2 : size_of(array.type);
  array.bytes = stored_bytes(proto, count, width);
  if (array.bytes.size() != static_cast<std::size_t>(count) * width) {
    refuse("its shape {} of {} needs {} bytes of data, but the file holds {}",
           to_string(array.shape), name_of_code(proto.data_type()),
           static_cast<std::size_t>(count) * width, array.bytes.size());
  }
  if (is_bfloat16) {
    array.bytes = widen_bfloat16(array.bytes);
  } else if (element.narrow_bits != 0) {
    array.bytes = widen_integers(array.bytes, elements, element);
  } else if (array.type == Type::Bool) {
    for (std::byte& value : array.bytes) {
      value = std::min(value, std::byte{1});
    }
  }
  return array;
}

Array TensorReader::densify(const onnx::SparseTensorProto& proto) {
  const Array values = decode(proto.values());
  const Array indices = decode(proto.indices());
  Array dense{values.type, Shape(proto.dims().begin(), proto.dims().end())};
  check_shape(dense.shape);
  const std::size_t width = size_of(dense.type);
  const std::int64_t bytes = element_count(dense.shape) * static_cast<std::int64_t>(width);
  sparse_bytes_ += bytes;
  if (sparse_bytes_ > limits::sparse_bytes) {
    refuse("sparse tensors would take more than the limit of {} bytes", limits::sparse_bytes);
  }
  // Indices are flat positions, or rows of coordinates.
  const Shape bounds = indices.shape.size() == 2 ? dense.shape : Shape{element_count(dense.shape)};
  const std::size_t count = values.bytes.size() / width;
  const auto coordinates = view_as<std::int64_t>(indices.bytes);
  if (indices.type != Type::Int64 || coordinates.size() != count * bounds.size()) {
    refuse("its {} indices {} do not fit {} values", name_of(indices.type),
           to_string(indices.shape), count);
  }
  dense.bytes.resize(static_cast<std::size_t>(bytes));
  for (std::size_t index = 0; index < count; ++index) {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
      const std::int64_t coordinate = coordinates[index * bounds.size() + axis];
      if (coordinate < 0 || coordinate >= bounds[axis]) {
        refuse("the index {} lies outside its shape {}", coordinate, to_string(dense.shape));
      }
      position = position * bounds[axis] + coordinate;
    }
    std::copy_n(&values.bytes[index * width], width,
                &dense.bytes[static_cast<std::size_t>(position) * width]);
  }
  return dense;
}

}  // namespace ingot::compiler::importer

namespace ingot::compiler {

Array read_tensor_file(const std::filesystem::path& path) {
  std::ifstream file = importer::open_file(path);
  onnx::TensorProto proto;
  if (!proto.ParseFromIstream(&file) || !proto.has_data_type()) {
    refuse("this is not an ONNX tensor");
  }
  return importer::TensorReader(importer::ExternalData(path)).decode(proto);
}

}  // namespace ingot::compiler
