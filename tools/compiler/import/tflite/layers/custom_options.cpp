#include "compiler/import/tflite/layers/custom_options.hpp"

#include <flatbuffers/flexbuffers.h>

namespace ingot::compiler::importer::tflite {

CustomOptions::CustomOptions(const Layer& layer) {
  const Span<const std::byte> stored = layer.custom_options();
  if (stored.empty()) {
    return;
  }
  layer.call().reserve_table({length(stored)});
  const Bytes aligned(stored.begin(), stored.end());
  const auto* first = reinterpret_cast<const std::uint8_t*>(aligned.data());
  std::vector<std::uint8_t> visited;
  if (!::flexbuffers::VerifyBuffer(first, aligned.size(), &visited) ||
      !::flexbuffers::GetRoot(first, aligned.size()).IsMap()) {
    refuse("its options are damaged");
  }
  const ::flexbuffers::Map options = ::flexbuffers::GetRoot(first, aligned.size()).AsMap();
  const ::flexbuffers::TypedVector names = options.Keys();
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (const ::flexbuffers::Reference value = options.Values()[index];
        value.IsNumeric() || value.IsBool()) {
      numbers_[names[index].AsKey()] = value.AsDouble();
    }
  }
}

double CustomOptions::number(const std::string& name, std::optional<double> fallback) const {
  const auto found = numbers_.find(name);
  if (found == numbers_.end() && !fallback) {
    refuse("the required option {} is missing", quote(name));
  }
  return found == numbers_.end() ? *fallback : found->second;
}

std::int64_t CustomOptions::count(const std::string& name, std::optional<double> fallback) const {
  const double given = number(name, fallback);
  if (!(given >= 1 && given <= static_cast<double>(limits::extent))) {
    refuse("its option {} is {}, but must be from 1 to {}", quote(name), given, limits::extent);
  }
  return static_cast<std::int64_t>(given);
}

}  // namespace ingot::compiler::importer::tflite
