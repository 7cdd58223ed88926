#include "compiler/import/common/notes.hpp"

#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

void Notes::add(const std::string& text, const std::optional<Subject>& subject) {
  const std::string key = subject ? fmt::format("{}: {}", subject->operator_name, text) : text;
  const auto [entry, is_new] = positions_.emplace(key, notes_.size());
  if (is_new) {
    notes_.push_back({text, subject ? subject->label : "", {}});
  }
  if (subject) {
    notes_[entry->second].nodes.insert(subject->identity);
  }
}

void Notes::repair(const std::string& text, const std::optional<Subject>& subject) {
  if (strict_) {
    refuse("--strict forbids this repair: {}", text);
  }
  add(text, subject);
}

std::vector<std::string> Notes::lines() const {
  std::vector<std::string> lines;
  for (const Note& note : notes_) {
    const std::size_t count = note.nodes.size();
    const std::string others = count > 1 ? fmt::format(" and {} more", count - 1) : "";
    lines.push_back(count == 0 ? note.text
                               : fmt::format("{}{}: {}", note.first_label, others, note.text));
  }
  return lines;
}

}  // namespace ingot::compiler::importer
