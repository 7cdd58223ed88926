#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "compiler/import/model.hpp"

namespace ingot::compiler::importer {

/// What the user should know about how a file was read. Nodes of one operator that get the same
/// text share a line.
class Notes {
 public:
  explicit Notes(bool strict) : strict_(strict) {}

  void add(const std::string& text, const NodeDef* node = nullptr);
  /// For a file that breaks the standard but has one meaning. Refuses it if strict.
  void repair(const std::string& text, const NodeDef* node = nullptr);

  std::vector<std::string> lines() const;

 private:
  struct Note {
    std::string text;
    std::vector<const NodeDef*> nodes;
  };

  bool strict_;
  std::vector<Note> notes_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace ingot::compiler::importer
