#include "files/npy.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/refusal.hpp"

namespace ingot::files {
namespace {

using compiler::Array;
using compiler::Bytes;
using compiler::Refusal;
using namespace std::string_view_literals;

Bytes npy_file(std::string_view header, std::string_view values = {}) {
  const std::string text = std::string("\x93NUMPY\1\0"sv) + static_cast<char>(header.size()) +
                           '\0' + std::string(header) + std::string(values);
  return compiler::bytes_of(std::vector<char>(text.begin(), text.end()));
}

std::string refusal_of(const Bytes& file) {
  try {
    decode_npy(file);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "no refusal";
}

TEST_CASE("every type and rank survives encoding, with its values aligned") {
  for (const Type type : compiler::every_type()) {
    for (const compiler::Shape& shape : {compiler::Shape{}, {3}, {2, 0}, {2, 1, 3}}) {
      const auto count = static_cast<std::size_t>(compiler::element_count(shape));
      const Array array{type, shape, Bytes(count * size_of(type), std::byte{1})};
      const Bytes file = encode_npy(array);
      CHECK((file.size() - array.bytes.size()) % 64 == 0);
      const Array decoded = decode_npy(file);
      CHECK(decoded.type == type);
      CHECK(decoded.shape == shape);
      CHECK(decoded.bytes == array.bytes);
    }
  }
}

TEST_CASE("a big-endian Fortran array from Python 2 becomes little-endian C order") {
  const Array array = decode_npy(npy_file(
      "{\"shape\":(2L,3L),'fortran_order' : True,'descr':'>i2'}\n", "\0\1\0\4\0\2\0\5\0\3\0\6"sv));
  CHECK(array.shape == compiler::Shape{2, 3});
  CHECK(array.bytes == compiler::bytes_of<std::int16_t>({1, 2, 3, 4, 5, 6}));
}

TEST_CASE("any byte but 0 is true") {
  const Array array =
      decode_npy(npy_file("{'descr':'|b1','fortran_order':False,'shape':(3,)}", "\0\1\7"sv));
  CHECK(array.bytes == compiler::bytes_of<std::uint8_t>({0, 1, 1}));
}

TEST_CASE("a bad header is refused with its cause") {
  const struct {
    const char* header;
    const char* cause;
  } cases[] = {
      {"{'descr':'<c8','fortran_order':False,'shape':()}", "'<c8'"},
      {"{'descr':'|O','fortran_order':False,'shape':()}", "'|O'"},
      {"{'descr':[('a','<f4')],'fortran_order':False,'shape':()}", "structured"},
      {"{'descr':'<f4','shape':()}", "lacks"},
      {"{'descr':'<f4','order':'C'}", "unknown key 'order'"},
      {"{'descr':'<f4','fortran_order':False,'shape':(-1,)}", "damaged"},
      {"{'descr':'<f4','fortran_order':False,'shape':(99999999999999999999,)}", "damaged"},
      {"{'descr':'<f4','fortran_order':False,'shape':(4294967296,4294967296)}", "cut short"},
      {"{'shape':(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)}", "more than 16 axes"},
      {"{'descr", "damaged"},
  };
  for (const auto& each : cases) {
    const std::string message = refusal_of(npy_file(each.header));
    CHECK_MESSAGE(message.find(each.cause) != std::string::npos, message);
  }
}

TEST_CASE("a file that is cut anywhere is refused") {
  const Bytes whole = encode_npy(Array::of<float>({2}, {1, 2}));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(decode_npy(Bytes(whole.data(), whole.data() + size)), Refusal);
  }
}

TEST_CASE("a mutated file is refused, or gives an array whose bytes fit its shape") {
  const Bytes whole = npy_file("{'descr':'>i2','fortran_order':True,'shape':(2,1,3),}",
                               "0123456789abcdefghijklmnopqrstuvwxyz");
  std::mt19937 random(1);
  int decoded = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Bytes file = whole;
    for (int change = 0; change <= trial % 3; ++change) {
      const std::byte other = whole[random() % whole.size()];
      file[random() % file.size()] = trial % 2 == 0 ? other : static_cast<std::byte>(random());
    }
    if (refusal_of(file) == "no refusal") {
      const Array array = decode_npy(file);
      const auto count = static_cast<std::size_t>(compiler::element_count(array.shape));
      REQUIRE(array.bytes.size() == count * size_of(array.type));
      ++decoded;
    }
  }
  CHECK(decoded > 100);
}

}  // namespace
}  // namespace ingot::files
