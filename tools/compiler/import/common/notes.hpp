#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::compiler::importer {

/// What the user should know about how a file was read. Nodes of one operator that get the same
/// text share a line.
class Notes {
 public:
  /// The node that a note is about.
  struct Subject {
    /// A node in a loop or a function comes by more than once, and this tells it from others.
    const void* identity;
    std::string_view operator_name;
    std::string label;
  };

  explicit Notes(bool strict) : strict_(strict) {}

  void add(const std::string& text, const std::optional<Subject>& subject = {});
  /// For a file that breaks the standard but has one meaning. Refuses it if strict.
  void repair(const std::string& text, const std::optional<Subject>& subject = {});

  std::vector<std::string> lines() const;

 private:
  struct Note {
    std::string text;
    std::string first_label;
    std::set<const void*> nodes;
  };

  bool strict_;
  std::vector<Note> notes_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace ingot::compiler::importer
