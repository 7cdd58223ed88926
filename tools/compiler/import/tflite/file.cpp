#include "compiler/import/tflite/file.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "compiler/import/onnx/model.hpp"
#include "compiler/limits.hpp"

namespace ingot::compiler::importer::tflite {

File::File(Bytes bytes) : bytes_(std::move(bytes)) {
  constexpr std::uint32_t deepest = 16;
  constexpr std::uint32_t tables_per_node = 16;
  detail::flatbuffers::Verifier verifier(
      reinterpret_cast<const std::uint8_t*>(bytes_.data()),
      static_cast<std::size_t>(std::min(size(), limits::file_bytes - 1)), deepest,
      limits::file_nodes * tables_per_node);
  if (!schema::VerifyModelBuffer(verifier)) {
    refuse(
        "the file begins as a TFLite model does, but is damaged or truncated\n"
        "  try: copying or downloading it again, in binary mode");
  }
  constexpr std::uint32_t known_version = 3;
  if (model().version() != known_version) {
    refuse("the file has version {} of TFLite's schema, but only {} is supported",
           model().version(), known_version);
  }
}

Span<const std::byte> File::located(const List<std::uint8_t>* within, std::uint64_t offset,
                                    std::uint64_t size) const {
  if (offset <= 1) {
    return {within == nullptr ? nullptr : reinterpret_cast<const std::byte*>(within->Data()),
            count_of(within)};
  }
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    refuse(
        "the file is truncated: it has {} bytes, but refers to {} from byte {} on\n"
        "  try: copying or downloading it again",
        bytes_.size(), size, offset);
  }
  return {bytes_.data() + offset, static_cast<std::size_t>(size)};
}

Span<const std::byte> File::data_of(const schema::Tensor& tensor) const {
  if (tensor.buffer() == 0) {  // The format reserves it for tensors that have no data.
    return {};
  }
  const schema::Buffer& buffer = entry_of(model().buffers(), tensor.buffer(), "buffer");
  return located(buffer.data(), buffer.offset(), buffer.size());
}

Span<const std::byte> File::custom_options_of(const schema::Operator& node) const {
  return located(node.custom_options(), node.custom_offset(), node.custom_size());
}

std::string type_name(const schema::Tensor& tensor) {
  std::string name = EnumNameTensorType(tensor.type());
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return name.empty() ? fmt::format("number {}", static_cast<int>(tensor.type())) : name;
}

std::optional<Type> type_of(const schema::Tensor& tensor) {
  return type_named(type_name(tensor));
}

Encoding encoding_of(const schema::Tensor& tensor) {
  const schema::Quantisation* stored = tensor.quantisation();
  if (stored == nullptr || type_name(tensor).find("int") == std::string::npos) {
    return {};
  }
  const auto refuse_because = [&](std::string_view cause) {
    refuse("tensor {} has {}", quote(text_of(tensor.name())), cause);
  };
  if (stored->scheme() != 0) {
    refuse_because("custom or blockwise quantisation, which is not supported");
  }
  Encoding encoding{numbers_of<float>(stored->scale()), numbers_of(stored->zero_point()),
                    stored->axis()};
  if (!encoding || encoding.scales == std::vector{0.0F}) {
    return {};
  }
  if (encoding.zero_points.size() <= 1) {
    const std::int64_t shared = encoding.zero_points.empty() ? 0 : encoding.zero_points[0];
    encoding.zero_points.assign(encoding.scales.size(), shared);
  }
  if (encoding.zero_points.size() != encoding.scales.size()) {
    refuse_because("unequal numbers of scales and zero points");
  }
  const Type type = type_of(tensor).value_or(Type::Int8);
  const ElementType element{size_of(type) <= 2 ? type : Type::Int16};
  for (std::size_t index = 0; index < encoding.scales.size(); ++index) {
    if (const float scale = encoding.scales[index]; !std::isfinite(scale) || scale < 0) {
      refuse_because(fmt::format("the scale {}", scale));
    }
    if (const std::int64_t zero = encoding.zero_points[index];
        zero < element.lowest() || zero > element.highest()) {
      refuse_because(fmt::format("the zero point {}, which is out of range", zero));
    }
  }
  return encoding;
}

}  // namespace ingot::compiler::importer::tflite
