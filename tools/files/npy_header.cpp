#include "files/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::files {
namespace {

using compiler::quote;
using compiler::refuse;

/// NumPy's code for a type, such as "f4": the first letter of its name, and its size.
std::string code_of(Type type) {
  return fmt::format("{}{}", name_of(type)[0], size_of(type));
}

/// Reads the few kinds of Python literal that a header holds.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_spaces();
    if (rest_.substr(0, token.size()) != token) {
      return false;
    }
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail();
    }
  }

  /// Calls `item` for each of a list's items, up to `closer`. A last comma is optional.
  template <class Item>
  void items(std::string_view closer, const Item& item) {
    while (!accept(closer)) {
      item();
      if (!accept(",")) {
        expect(closer);
        return;
      }
    }
  }

  std::string_view string() {
    const std::string_view mark = accept("\"") ? "\"" : "'";
    if (mark == "'") {
      expect(mark);
    }
    const std::string_view text = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(text.size());
    expect(mark);
    return text;
  }

  bool boolean() {
    if (accept("True")) {
      return true;
    }
    expect("False");
    return false;
  }

  std::int64_t size() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) {
      fail();
    }
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 marked long integers so.
    return value;
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void fail() const {
    constexpr std::size_t shown = 20;
    refuse("the .npy header is damaged at {}", quote(rest_.substr(0, shown)));
  }

  std::string_view rest_;
};

void read_type(Literals& literals, NpyHeader& header) {
  if (literals.accept("[")) {
    refuse("it holds a structured array, and a tensor holds plain numbers");
  }
  const std::string_view description = literals.string();
  std::string_view code = description;
  if (code.find_first_of("<>|=") == 0) {
    header.big_endian = code.front() == '>';
    code.remove_prefix(1);
  }
  for (const Type type : compiler::every_type()) {
    if (code == code_of(type)) {
      header.type = type;
      return;
    }
  }
  refuse("its dtype is {}, and a tensor holds bool, integers, or floats of 16 to 64 bits",
         quote(description));
}

void read_shape(Literals& literals, compiler::Shape& shape) {
  shape.clear();
  literals.expect("(");
  literals.items(")", [&] {
    if (shape.size() == compiler::limits::rank) {
      refuse("it has more than {} axes", compiler::limits::rank);
    }
    shape.push_back(literals.size());
  });
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  std::set<std::string_view> keys;
  Literals literals(text);
  literals.expect("{");
  literals.items("}", [&] {
    const std::string_view key = literals.string();
    literals.expect(":");
    if (key == "descr") {
      read_type(literals, header);
    } else if (key == "fortran_order") {
      header.fortran_order = literals.boolean();
    } else if (key == "shape") {
      read_shape(literals, header.shape);
    } else {
      refuse("the .npy header has the unknown key {}", quote(key));
    }
    keys.insert(key);
  });
  if (keys.size() != 3) {
    refuse("the .npy header lacks one of 'descr', 'fortran_order' and 'shape'");
  }
  return header;
}

std::string format_npy_header(Type type, const compiler::Shape& shape) {
  std::string sizes;
  for (const std::int64_t size : shape) {
    sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", size);
  }
  return fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                     size_of(type) == 1 ? '|' : '<', code_of(type), sizes,
                     shape.size() == 1 ? "," : "");
}

}  // namespace ingot::files
