#include "compiler/import/common/identify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace ingot::compiler::importer {
namespace {

using namespace std::string_view_literals;

/// A format is known by `magic` at `offset`, and by `word` anywhere near the start.
struct Format {
  std::size_t offset;
  std::string_view magic;
  std::string_view word;
  std::string_view name;
  std::string_view advice;
};

constexpr auto from_pytorch = "exporting the model with torch.onnx.export"sv;
constexpr auto from_tensorflow = "converting it with TFLiteConverter or tf2onnx"sv;
constexpr auto unpack = "unpacking it first"sv;
constexpr auto from_source = "exporting the original model to ONNX"sv;
constexpr auto bundle = "a zip archive of TFLite models, such as a MediaPipe .task bundle"sv;
constexpr auto from_bundle = "unzipping it, and compiling each .tflite file within"sv;
constexpr auto zip = "PK\x03\x04"sv;

constexpr Format formats[] = {
    {0, zip, ".tflite", bundle, from_bundle},
    // Padding before the archive may align the models within.
    {2, zip, ".tflite", bundle, from_bundle},
    {4, zip, ".tflite", bundle, from_bundle},
    {0, zip, "data.pkl", "a PyTorch checkpoint (a zip archive)", from_pytorch},
    {0, zip, "/data/", "a PyTorch checkpoint (a zip archive)", from_pytorch},
    {0, zip, "keras", "a Keras model (a zip archive)", from_tensorflow},
    {0, zip, ".npy", "a NumPy .npz file (a zip archive)", from_source},
    {0, zip, "", "a zip archive", unpack},
    {0, "\x80\x02\x8a\x0a", "", "a PyTorch checkpoint (a pickle)", from_pytorch},
    {0, "\x80", "torch", "a PyTorch checkpoint (a pickle)", from_pytorch},
    {0, "\x80", "sklearn", "a scikit-learn model (a pickle)", "converting it with skl2onnx"},
    {0, "\x80\x02", "", "a Python pickle", from_source},
    {0, "\x80\x03", "", "a Python pickle", from_source},
    {0, "\x80\x04", "", "a Python pickle", from_source},
    {0, "\x80\x05", "", "a Python pickle", from_source},
    {4, "ORTM", "", "an ONNX Runtime .ort file", "the .onnx file that it was made from"},
    {4, "ET12", "", "an ExecuTorch program", from_pytorch},
    {8, "INGT", "", "an Ingot plan, which is already compiled", "ingot run"},
    {0, "\x89HDF", "", "an HDF5 file, such as a Keras .h5 model", from_tensorflow},
    {0, "GGUF", "", "a GGUF model", from_source},
    {8, "{\"", "\"dtype\"", "a safetensors file, which holds only weights", from_source},
    {0, "7767517", "", "an ncnn model", from_source},
    {0, "ftrt", "", "a TensorRT engine", from_source},
    {0, "ptrt", "", "a TensorRT engine", from_source},
    {0, "\x93NUMPY", "", "a NumPy array", ""},
    {0, "\x1f\x8b", "", "a gzip archive", unpack},
    {0, "BZh", "", "a bzip2 archive", unpack},
    {1, "7zXZ", "", "an xz archive", unpack},
    {0, "\x28\xb5\x2f\xfd", "", "a Zstandard archive", unpack},
    {0, "7z\xbc\xaf", "", "a 7-Zip archive", unpack},
    {0, "Rar!", "", "a RAR archive", unpack},
    {257, "ustar", "", "a tar archive", unpack},
    {0, "\x89PNG", "", "a PNG picture", ""},
    {0, "\xff\xd8\xff", "", "a JPEG picture", ""},
    {0, "\x08\x01\x12", "serve", "a TensorFlow SavedModel", from_tensorflow},
    {0, "\x0a", "Placeholder", "a TensorFlow GraphDef", from_tensorflow},
    {0, "\x0a", "persistable", "a Paddle model", "converting it with paddle2onnx"},
    {0, "\x0a",
     "\x0b"
     "Convolution",
     "a Caffe model", from_source},
};

constexpr auto raw_download = "downloading the raw file rather than the page that shows it"sv;
constexpr auto c_array = "a TFLite model as a C array"sv;
constexpr auto from_array = "grep -o '0x..' model.cc | xxd -r -p > model.tflite"sv;

/// These apply to text, after any leading space.
constexpr Format text_formats[] = {
    {0, "", "0x54, 0x46, 0x4c, 0x33", c_array, from_array},
    {0, "", "0x54,0x46,0x4c,0x33", c_array, from_array},
    {0, "", "0x54, 0x46, 0x4C, 0x33", c_array, from_array},
    {0, "<", "<html", "an HTML web page", raw_download},
    {0, "<", "<HTML", "an HTML web page", raw_download},
    {0, "<!", "html", "an HTML web page", raw_download},
    {0, "<", "<net ", "an OpenVINO model (XML)", from_source},
    {0, "<", "ir_version", "ONNX in its text form", "saving it in binary with onnx.save"},
    {0, "ir_version", "", "ONNX in its text form", "saving it in binary with onnx.save"},
    {0, "<", "", "XML text", ""},
    {0, "{", "", "JSON text", ""},
    {0, "/annex/", "", "a git-annex pointer", "git annex get"},
    {0, "", "", "a text file", ""},
};

template <std::size_t Count>
std::optional<std::string> match(const Format (&table)[Count], std::string_view head) {
  for (const Format& format : table) {
    if (head.size() >= format.offset &&
        head.substr(format.offset, format.magic.size()) == format.magic &&
        head.find(format.word) != std::string_view::npos) {
      return fmt::format("this is {}, not an ONNX or TFLite model file{}{}", format.name,
                         format.advice.empty() ? "" : "\n  try: ", format.advice);
    }
  }
  return std::nullopt;
}

bool is_text(std::string_view head) {
  return std::none_of(head.begin(), head.end(), [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\r' &&
           letter != '\t';
  });
}

std::optional<std::uint64_t> read_varint(std::string_view bytes, std::uint64_t& position) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 56 && position < bytes.size(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes[position++]);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  return std::nullopt;
}

/// If the bytes begin as a ModelProto does, where its graph ends.
std::optional<std::uint64_t> end_of_graph(std::string_view head) {
  constexpr std::uint64_t graph_tag = 7 << 3 | 2;
  constexpr std::uint64_t last_tag = 8 << 3 | 2;
  std::uint64_t position = 0;
  while (true) {
    const auto tag = read_varint(head, position);
    const auto value = read_varint(head, position);
    if (!tag || !value || *tag < 8 || *tag > last_tag || (*tag % 8 != 0 && *tag % 8 != 2)) {
      return std::nullopt;
    }
    position += *tag % 8 == 2 ? *value : 0;
    if (*tag == graph_tag) {
      return position;
    }
  }
}

}  // namespace

bool is_lfs_pointer(std::string_view head) {
  return head.rfind("version https://git-lfs", 0) == 0;
}

std::string identify(std::string_view head, std::int64_t size) {
  if (size == 0) {
    return "the file is empty";
  }
  if (is_lfs_pointer(head)) {
    return "this is a Git LFS pointer, not the model itself\n  try: git lfs pull";
  }
  if (const auto known = match(formats, head)) {
    return *known;
  }
  if (is_text(head)) {
    head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n\xef\xbb\xbf"), head.size()));
    return match(text_formats, head).value_or("");
  }
  if (head.find_first_not_of('\0') == std::string_view::npos) {
    return "the file begins with nothing but zeros, as an unfinished download does";
  }
  const auto end = end_of_graph(head);
  if (!end) {
    return "this is not an ONNX or TFLite model: it holds no graph";
  }
  if (*end > static_cast<std::uint64_t>(size)) {
    return fmt::format(
        "the file is truncated: it has {} bytes, but its graph alone ends at byte {}\n"
        "  try: copying or downloading it again",
        size, *end);
  }
  return "the file begins as an ONNX model does, but its graph is empty, corrupt, truncated or "
         "nested too deeply\n  try: copying or downloading it again, in binary mode";
}

}  // namespace ingot::compiler::importer
