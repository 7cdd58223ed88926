#include "compiler/lower/camera.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "ingot/detail/base/fitting.hpp"

namespace ingot::compiler {
namespace {

/// The rows of a frame that x86 and NEON take at once.
constexpr std::int64_t camera_lanes = 16;

class FootprintTable {
 public:
  /// An absent one.
  FootprintTable() = default;

  FootprintTable(const detail::FrameAxis& axis, int pixels, int subsampling)
      : pixels_(axis.covered(pixels)), taps_(axis.taps(pixels_, subsampling)) {
    entries_.resize(pixels_.size() * (detail::Footprints::header_bytes + taps_));
    axis.tabulate(pixels_, subsampling, taps_, entries_.data());
  }

  std::int64_t count() const { return pixels_.size(); }
  std::int64_t taps() const { return taps_; }

  /// The most samples under any so many neighbouring pixels.
  std::uint32_t span(std::uint32_t neighbours) const {
    const detail::Footprints table{entries_.data(), taps_};
    std::uint32_t most = 0;
    for (std::uint32_t first = 0; first < pixels_.size(); ++first) {
      most =
          std::max(most, table.under({first, std::min(first + neighbours, pixels_.size())}).size());
    }
    return most;
  }

  flatbuffers::Offset<schema::Footprints> write(Writer& writer) const {
    return taps_ == 0 ? 0 : schema::CreateFootprintsDirect(writer, taps_, &entries_);
  }

 private:
  Range pixels_;
  std::uint32_t taps_ = 0;
  std::vector<std::uint8_t> entries_;
};

struct CameraTables {
  CameraTables(const Camera& given, std::size_t index) : camera(given), input(index) {
    const detail::FrameAxes axes(camera.format, camera.placement);
    const vision::Size pixels = camera.placement.orientation.upright(camera.input);
    rows = {axes.rows, pixels.height, 0};
    columns = {axes.columns, pixels.width, 0};
    if (detail::is_planar(camera.format.pixels)) {
      chroma_rows = {axes.rows, pixels.height, 1};
    }
    if (detail::is_yuv(camera.format.pixels)) {
      chroma_columns = {axes.columns, pixels.width, 1};
    }
  }

  flatbuffers::Offset<schema::Camera> operator()(Writer& writer) const {
    const vision::Placement& at = camera.placement;
    const schema::Placement placement(at.scale, at.stretch, at.offset.x, at.offset.y,
                                      at.orientation.transposes, at.orientation.mirrors_x,
                                      at.orientation.mirrors_y);
    // Braces fix the order in which these are written.
    const std::array tables{rows.write(writer), columns.write(writer), chroma_rows.write(writer),
                            chroma_columns.write(writer)};
    const FrameFormat& format = camera.format;
    return schema::CreateCamera(writer, input, format.width, format.height,
                                format.matrix == YuvMatrix::bt709, format.full_range, &placement,
                                tables[0], tables[1], tables[2], tables[3]);
  }

  Camera camera;
  std::size_t input;
  FootprintTable rows;
  FootprintTable columns;
  FootprintTable chroma_rows;
  FootprintTable chroma_columns;
};

/// Vectors run across the frame's rows, so an upright band fills them only if it has enough of
/// those. A turned one pays for each of the frame's rows, however few of its bytes it takes.
auto camera_cycles(const CameraTables& tables, bool has_vectors) {
  const bool is_turned = tables.camera.placement.orientation.transposes;
  const auto width = static_cast<double>((is_turned ? tables.rows : tables.columns).count());
  const auto height = static_cast<double>((is_turned ? tables.columns : tables.rows).count());
  const double bytes = detail::frame_bytes(tables.camera.format) / height;
  const auto taps = static_cast<double>(tables.columns.taps());
  return [=](std::int64_t rows) {
    const bool uses_vectors = has_vectors && (is_turned || rows > 1);
    const auto count = static_cast<double>(rows);
    if (!uses_vectors) {
      return call_cycles + count * (2 * bytes + width * (50 + 10 * taps)) +
             (is_turned ? 250 * width : 0);
    }
    const auto filled = static_cast<double>(is_turned ? rows : round_up(rows, camera_lanes));
    return call_cycles + count * bytes / 4 + filled * (bytes / 6 + width * (2 + taps / 2)) +
           (is_turned ? 50 * width : 0);
  };
}

}  // namespace

ProgramPort lower_camera(Lowering& lowering, std::size_t index) {
  const Port& port = lowering.graph.inputs[index];
  const FrameFormat& format = port.camera->format;
  const CameraTables tables(*port.camera, index);
  const Target& target = lowering.options.target;
  const bool has_vectors = target.memory.cache_bytes != 0 && target.instruction_set != "portable";
  const Shape shape = frame_shape(format);
  const Access image = lowering.access(port.tensor);

  Access frame;
  frame.type = Type::UInt8;
  if (port.source == Source::Rows) {
    // In i420 a row of chroma is half of one of luma, and is the unit of every request.
    const std::uint32_t planes = detail::plane_count(format.pixels);
    frame.width = detail::plane_row_bytes(format, planes - 1);
    frame.height = detail::frame_bytes(format) / frame.width;
    const std::uint32_t band = has_vectors && !lowering.options.is_frugal ? camera_lanes : 1;
    const std::uint32_t held[] = {tables.rows.span(band), tables.chroma_rows.span(band)};
    std::int64_t bytes = 0;
    for (std::uint32_t plane = 0; plane < planes; ++plane) {
      bytes += std::int64_t{held[plane == 0 ? 0 : 1]} * detail::plane_row_bytes(format, plane);
    }
    const Access rows = lowering.temporary(Type::UInt8, {1, 1, bytes});
    lowering.add_step({}, {image, rows}).parameters = [=](Writer& writer) {
      return schema::CreateCameraRows(writer, tables(writer), held[0], held[1]);
    };
  } else {
    static_cast<Extent&>(frame) = natural_extent(shape);
    frame.pixel_stride = frame.channels;
    frame.buffer = lowering.program.add(
        port.source == Source::External
            ? Buffer{schema::Space::External, 0, nullptr, static_cast<std::int64_t>(index)}
            : Buffer{schema::Space::Arena, frame.bytes()});
    lowering.add_step({frame}, {image}).parameters = tables;
  }
  Step& step = lowering.program.steps.back();
  step.name = port.name;
  step.cycles = camera_cycles(tables, has_vectors);
  return {port, shape, frame};
}

}  // namespace ingot::compiler
