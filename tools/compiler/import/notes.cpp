#include "compiler/import/notes.hpp"

#include <set>

#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

void Notes::add(const std::string& text, const NodeDef* node) {
  const std::string key = node != nullptr ? node->type + ": " + text : text;
  const auto [entry, is_new] = positions_.emplace(key, notes_.size());
  if (is_new) {
    notes_.push_back({text, {}});
  }
  if (node != nullptr) {
    notes_[entry->second].nodes.push_back(node);
  }
}

void Notes::repair(const std::string& text, const NodeDef* node) {
  if (strict_) {
    refuse("--strict forbids this repair: {}", text);
  }
  add(text, node);
}

std::vector<std::string> Notes::lines() const {
  std::vector<std::string> lines;
  for (const Note& note : notes_) {
    // A node in a loop or a function comes by more than once.
    const std::size_t count = std::set<const NodeDef*>(note.nodes.begin(), note.nodes.end()).size();
    if (count == 0) {
      lines.push_back(note.text);
    } else {
      lines.push_back(fmt::format("{}{}: {}", note.nodes.front()->label(),
                                  count > 1 ? fmt::format(" and {} more", count - 1) : "",
                                  note.text));
    }
  }
  return lines;
}

}  // namespace ingot::compiler::importer
