#pragma once

// Names from a model as C and C++ source. Whatever bytes they hold, they stay text.

#include <set>
#include <string>
#include <string_view>

namespace ingot::exporter {

/// A name for a namespace, a prefix of C functions, and a header that hides none of the system's.
/// A name that is fit for all three already is kept.
std::string model_identifier(std::string_view name);

/// Hands out the identifiers of one namespace: lower case, never a keyword, and never twice.
class Identifiers {
 public:
  /// `role` stands in for a name without letters, and goes before one that starts with a digit.
  std::string claim(std::string_view name, std::string_view role);

 private:
  std::set<std::string> taken_;
};

/// For a macro.
std::string upper(std::string text);

/// The name in double quotes, in printable ASCII that can neither end a comment nor continue one.
std::string comment_text(std::string_view name);

/// A literal of exactly the name's bytes, in printable ASCII.
std::string string_literal(std::string_view name);

}  // namespace ingot::exporter
