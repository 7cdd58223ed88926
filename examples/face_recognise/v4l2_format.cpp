#include "v4l2_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace face_recognise {
namespace {

using ingot::PixelFormat;

struct Code {
  std::uint32_t four_letters;
  PixelFormat pixels;
};

// V4L2's names of the 32-bit formats do not all follow the order of their bytes.
constexpr Code codes[] = {
    {V4L2_PIX_FMT_NV12, PixelFormat::nv12},     {V4L2_PIX_FMT_NV12M, PixelFormat::nv12},
    {V4L2_PIX_FMT_NV21, PixelFormat::nv21},     {V4L2_PIX_FMT_NV21M, PixelFormat::nv21},
    {V4L2_PIX_FMT_YUV420, PixelFormat::i420},   {V4L2_PIX_FMT_YUV420M, PixelFormat::i420},
    {V4L2_PIX_FMT_YUYV, PixelFormat::yuyv},     {V4L2_PIX_FMT_UYVY, PixelFormat::uyvy},
    {V4L2_PIX_FMT_RGB24, PixelFormat::rgb},     {V4L2_PIX_FMT_BGR24, PixelFormat::bgr},
    {V4L2_PIX_FMT_RGBA32, PixelFormat::rgba},   {V4L2_PIX_FMT_RGBX32, PixelFormat::rgba},
    {V4L2_PIX_FMT_ABGR32, PixelFormat::bgra},   {V4L2_PIX_FMT_XBGR32, PixelFormat::bgra},
    {V4L2_PIX_FMT_BGR32, PixelFormat::bgra},    {V4L2_PIX_FMT_RGB32, PixelFormat::argb},
    {V4L2_PIX_FMT_ARGB32, PixelFormat::argb},   {V4L2_PIX_FMT_XRGB32, PixelFormat::argb},
    {V4L2_PIX_FMT_BGRA32, PixelFormat::abgr},   {V4L2_PIX_FMT_BGRX32, PixelFormat::abgr},
    {V4L2_PIX_FMT_RGB565, PixelFormat::rgb565}, {V4L2_PIX_FMT_RGB565X, PixelFormat::rgb565be},
    {V4L2_PIX_FMT_GREY, PixelFormat::grey},
};

std::optional<PixelFormat> pixels_of(std::uint32_t four_letters) {
  for (const Code& code : codes) {
    if (code.four_letters == four_letters) {
      return code.pixels;
    }
  }
  return std::nullopt;
}

/// Ingot's name if it has one, and otherwise V4L2's four letters.
std::string name_of_code(std::uint32_t code) {
  if (const auto pixels = pixels_of(code)) {
    return ingot::name_of(*pixels);
  }
  std::string letters;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    letters += static_cast<char>(std::clamp(code >> shift & 0x7FU, 0x20U, 0x7EU));
  }
  return letters;
}

std::vector<std::uint32_t> offered_codes(const V4l2Device& device) {
  std::vector<std::uint32_t> offered;
  for (;;) {
    v4l2_fmtdesc entry{};
    entry.index = static_cast<std::uint32_t>(offered.size());
    entry.type = device.buffer_type();
    if (!device.try_call(VIDIOC_ENUM_FMT, &entry)) {
      return offered;
    }
    offered.push_back(entry.pixelformat);
  }
}

std::uint32_t choose_code(const V4l2Device& device, std::uint32_t current,
                          const std::optional<ingot::FrameFormat>& wanted) {
  const auto serves = [&](std::uint32_t code) {
    return wanted ? pixels_of(code) == wanted->pixels : pixels_of(code).has_value();
  };
  if (serves(current)) {
    return current;
  }
  std::string names;
  for (const std::uint32_t code : offered_codes(device)) {
    if (serves(code)) {
      return code;
    }
    names += (names.empty() ? "" : ", ") + name_of_code(code);
  }
  device.fail(fmt::format("it has no {}; it offers: {}",
                          wanted ? ingot::name_of(wanted->pixels) : "format that Ingot reads",
                          names));
}

/// The two APIs give these fields the same names.
template <class Fields>
ingot::FrameFormat read_frame_format(const Fields& fields, PixelFormat pixels) {
  const auto space = static_cast<v4l2_colorspace>(fields.colorspace);
  auto encoding = static_cast<v4l2_ycbcr_encoding>(fields.ycbcr_enc);
  if (encoding == V4L2_YCBCR_ENC_DEFAULT) {
    encoding = V4L2_MAP_YCBCR_ENC_DEFAULT(space);
  }
  auto range = static_cast<v4l2_quantization>(fields.quantization);
  if (range == V4L2_QUANTIZATION_DEFAULT) {
    range = V4L2_MAP_QUANTIZATION_DEFAULT(false, space, encoding);
  }
  // The rarer encodings are nearer to BT.709.
  const bool is_601 = encoding == V4L2_YCBCR_ENC_601 || encoding == V4L2_YCBCR_ENC_XV601 ||
                      encoding == V4L2_YCBCR_ENC_SYCC;
  return {pixels, fields.width, fields.height,
          is_601 ? ingot::YuvMatrix::bt601 : ingot::YuvMatrix::bt709,
          range == V4L2_QUANTIZATION_FULL_RANGE};
}

/// `fields` is the member of `format`'s union that the device's API uses.
template <class Fields, class Prepare>
ingot::FrameFormat exchange(const V4l2Device& device, v4l2_format& format, Fields& fields,
                            const std::optional<ingot::FrameFormat>& wanted, Prepare prepare) {
  format.type = device.buffer_type();
  device.call(VIDIOC_G_FMT, &format, "cannot read its format");
  const std::uint32_t code = choose_code(device, fields.pixelformat, wanted);
  const std::uint32_t width = wanted ? wanted->width : fields.width;
  const std::uint32_t height = wanted ? wanted->height : fields.height;

  // Zeros leave the strides and the colours to the driver.
  std::fill(std::begin(format.fmt.raw_data), std::end(format.fmt.raw_data), 0);
  fields.width = width;
  fields.height = height;
  fields.pixelformat = code;
  fields.field = V4L2_FIELD_NONE;
  prepare();
  device.call(VIDIOC_S_FMT, &format, "cannot set its format");
  if (pixels_of(fields.pixelformat) != pixels_of(code)) {
    device.fail(fmt::format("asked for {} at {}x{}, its driver chose {}", name_of_code(code), width,
                            height, name_of_code(fields.pixelformat)));
  }
  if (fields.field == V4L2_FIELD_SEQ_TB || fields.field == V4L2_FIELD_SEQ_BT) {
    device.fail("it stores the two fields of an interlaced frame one after the other");
  }
  return read_frame_format(fields, *pixels_of(code));
}

}  // namespace

V4l2Format negotiate(const V4l2Device& device, const std::optional<ingot::FrameFormat>& wanted) {
  v4l2_format format{};
  if (!device.is_multi_planar()) {
    v4l2_pix_format& fields = format.fmt.pix;
    // Without this number, the fields of the encoding and the range are undefined.
    const ingot::FrameFormat frame =
        exchange(device, format, fields, wanted, [&] { fields.priv = V4L2_PIX_FMT_PRIV_MAGIC; });
    return {frame, 1, {fields.bytesperline}};
  }
  v4l2_pix_format_mplane& fields = format.fmt.pix_mp;
  V4l2Format agreed{exchange(device, format, fields, wanted, [] {})};
  agreed.pieces = fields.num_planes;
  if (agreed.pieces == 0 || agreed.pieces > ingot::max_planes) {
    device.fail(fmt::format("its driver gives a frame {} planes", agreed.pieces));
  }
  for (std::size_t piece = 0; piece < agreed.pieces; ++piece) {
    agreed.row_strides[piece] = fields.plane_fmt[piece].bytesperline;
  }
  return agreed;
}

}  // namespace face_recognise
