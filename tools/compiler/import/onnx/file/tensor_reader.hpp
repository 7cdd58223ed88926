#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "compiler/import/onnx/file/external_data.hpp"
#include "compiler/import/onnx/model.hpp"

namespace onnx {
class SparseTensorProto;
class TensorProto;
}  // namespace onnx

namespace ingot::compiler::importer {

/// Decodes every way that ONNX stores a tensor, and frees the message's copy of the values.
class TensorReader {
 public:
  explicit TensorReader(ExternalData external) : external_(std::move(external)) {}

  std::shared_ptr<StoredTensor> take(onnx::TensorProto& proto);
  std::shared_ptr<StoredTensor> take(onnx::SparseTensorProto& proto);
  /// Refuses at once what `take` records as a fault.
  Array decode(const onnx::TensorProto& proto);

 private:
  Bytes stored_bytes(const onnx::TensorProto& proto, std::int64_t count, std::size_t width);
  Array densify(const onnx::SparseTensorProto& proto);

  ExternalData external_;
  std::int64_t sparse_bytes_ = 0;
};

}  // namespace ingot::compiler::importer
