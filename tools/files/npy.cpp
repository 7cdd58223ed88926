#include "files/npy.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "files/file.hpp"
#include "files/npy_header.hpp"

namespace ingot::files {
namespace {

using compiler::Array;
using compiler::Bytes;
using compiler::refuse;

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::string_view zip_magic = "PK\x03\x04";

std::string_view text_of(Span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool starts_with(Span<const std::byte> file, std::string_view magic) {
  return text_of(file).substr(0, magic.size()) == magic;
}

/// Removes and returns the first bytes of the header.
std::string_view take(std::string_view& rest, std::size_t count) {
  if (count > rest.size()) {
    refuse("the .npy file is cut short within its header");
  }
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

NpyHeader take_header(std::string_view& rest) {
  if (starts_with(bytes_of(rest), zip_magic)) {
    refuse("it is an archive, as numpy.savez writes; save one array with numpy.save");
  }
  if (!starts_with(bytes_of(rest), npy_magic)) {
    refuse("it is not a .npy file");
  }
  take(rest, npy_magic.size());
  const auto version = static_cast<unsigned char>(take(rest, 2).front());
  if (version < 1 || version > 3) {
    refuse("it has .npy format version {}; versions 1 to 3 can be read", version);
  }
  const std::string_view field = take(rest, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto byte = field.rbegin(); byte != field.rend(); ++byte) {
    length = length << 8U | static_cast<unsigned char>(*byte);
  }
  return parse_npy_header(take(rest, length));
}

/// In Fortran order the first axis varies fastest.
Bytes from_fortran_order(const Array& array) {
  const std::size_t element = size_of(array.type);
  const compiler::Shape strides = compiler::strides_of(array.shape);
  Bytes ordered(array.bytes.size());
  for (std::size_t from = 0; from < ordered.size(); from += element) {
    auto rest = static_cast<std::int64_t>(from / element);
    std::int64_t to = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      to += rest % array.shape[axis] * strides[axis];
      rest /= array.shape[axis];
    }
    std::copy_n(&array.bytes[from], element, &ordered[static_cast<std::size_t>(to) * element]);
  }
  return ordered;
}

/// How many bytes the header's array takes, of those that follow it.
std::uintmax_t bytes_of_values(const NpyHeader& header, std::uintmax_t available) {
  const std::size_t element = size_of(header.type);
  const auto count = static_cast<std::uintmax_t>(compiler::element_count(header.shape));
  if (count > available / element) {
    refuse("the .npy file is cut short: {} bytes cannot hold {} {}", available,
           name_of(header.type), compiler::to_string(header.shape));
  }
  return count * element;
}

/// Puts values that lie as the header says in little-endian C order.
Array in_plain_order(const NpyHeader& header, Bytes values) {
  const std::size_t element = size_of(header.type);
  Array array{header.type, header.shape, std::move(values)};
  if (header.big_endian) {
    for (std::size_t at = 0; at < array.bytes.size(); at += element) {
      std::reverse(&array.bytes[at], &array.bytes[at] + element);
    }
  }
  if (header.type == Type::Bool) {
    for (std::byte& value : array.bytes) {
      value = std::min(value, std::byte{1});
    }
  }
  if (header.fortran_order && !array.bytes.empty()) {
    array.bytes = from_fortran_order(array);
  }
  return array;
}

}  // namespace

bool is_numpy(Span<const std::byte> file) {
  return starts_with(file, npy_magic) || starts_with(file, zip_magic);
}

Array decode_npy(Span<const std::byte> file) {
  std::string_view rest = text_of(file);
  const NpyHeader header = take_header(rest);
  const std::byte* values = file.end() - rest.size();
  return in_plain_order(header, Bytes(values, values + bytes_of_values(header, rest.size())));
}

Array read_npy(const std::filesystem::path& path) {
  const compiler::AlignedBytes file = read_file(path);
  return compiler::naming_file(path, [&] { return decode_npy(file); });
}

NpySlices::NpySlices(std::filesystem::path path) : path_(std::move(path)) {
  compiler::naming_file(path_, [this] { read_header(); });
}

void NpySlices::read_header() {
  // This refuses a pipe too, which could not be read twice and might never open.
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (error) {
    refuse("cannot read it: {}", error.message());
  }
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path_, std::ios::binary);
  if (!file_) {
    refuse("cannot read it: {}", std::strerror(errno));
  }
  // Only an array of records, which is no tensor, has a longer header.
  constexpr std::uintmax_t longest_header = 1U << 17U;
  Bytes head(std::min(size, longest_header));
  read_bytes(0, head);
  std::string_view rest = text_of(head);
  header_ = take_header(rest);
  header_bytes_ = head.size() - rest.size();
  bytes_of_values(header_, size - header_bytes_);
}

void NpySlices::read_bytes(std::uintmax_t offset, Span<std::byte> bytes) {
  file_.seekg(static_cast<std::streamoff>(offset));
  if (!file_.read(reinterpret_cast<char*>(bytes.data()),
                  static_cast<std::streamsize>(bytes.size()))) {
    refuse("it changed while it was in use, or cannot be read");
  }
}

// In Fortran order a slice is strewn over the whole file, with each of its values beside those of
// the next slices. So many slices are gathered at once.
void NpySlices::read_block(std::size_t first, std::size_t slice_bytes) {
  constexpr std::size_t gathered_bytes = std::size_t{16} << 20U;
  const auto slices = static_cast<std::size_t>(header_.shape.front());
  const std::size_t count =
      header_.fortran_order
          ? std::clamp<std::size_t>(gathered_bytes / std::max<std::size_t>(slice_bytes, 1), 1,
                                    slices - first)
          : 1;
  const std::size_t piece = header_.fortran_order ? size_of(header_.type) : slice_bytes;
  Bytes values(count * slice_bytes);
  for (std::size_t done = 0; done < slice_bytes; done += piece) {
    read_bytes(header_bytes_ + std::uintmax_t{done} * slices + std::uintmax_t{first} * piece,
               {values.data() + done * count, piece * count});
  }
  NpyHeader block = header_;
  block.shape.front() = static_cast<std::int64_t>(count);
  block_ = in_plain_order(block, std::move(values)).bytes;
  block_start_ = first;
  block_slices_ = count;
}

Array NpySlices::read(std::size_t index) {
  if (shape().empty() || index >= static_cast<std::uintmax_t>(shape().front())) {
    refuse("{}: it has no slice {}", path_.string(), index);
  }
  const compiler::Shape slice(shape().begin() + 1, shape().end());
  const auto bytes =
      static_cast<std::size_t>(compiler::element_count(slice)) * size_of(header_.type);
  if (index < block_start_ || index >= block_start_ + block_slices_) {
    compiler::naming_file(path_, [&] { read_block(index, bytes); });
  }
  const std::byte* first = block_.data() + (index - block_start_) * bytes;
  return {header_.type, slice, {first, first + bytes}};
}

Bytes encode_npy(const Array& array) {
  // Version 1: the magic, two bytes of version, two of length, and a header that pads all to 64.
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble = npy_magic.size() + 4;
  std::string header = format_npy_header(array.type, array.shape);
  header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ');
  header += '\n';
  const std::string start = std::string(npy_magic) + '\1' + '\0' +
                            static_cast<char>(header.size() & 0xFFU) +
                            static_cast<char>(header.size() >> 8U) + header;
  const auto* first = reinterpret_cast<const std::byte*>(start.data());
  Bytes file(first, first + start.size());
  file.insert(file.end(), array.bytes.begin(), array.bytes.end());
  return file;
}

}  // namespace ingot::files
