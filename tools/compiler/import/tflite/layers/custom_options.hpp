#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/import/tflite/layer.hpp"

namespace ingot::compiler::importer::tflite {

/// The numbers in the FlexBuffer that a custom operator has for its options.
class CustomOptions {
 public:
  explicit CustomOptions(const Layer& layer);

  /// Those without a fallback are required.
  double number(const std::string& name, std::optional<double> fallback = {}) const;
  /// A whole number from 1 up.
  std::int64_t count(const std::string& name, std::optional<double> fallback = {}) const;

 private:
  std::map<std::string, double> numbers_;
};

}  // namespace ingot::compiler::importer::tflite
