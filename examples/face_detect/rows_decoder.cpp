#include "rows_decoder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <ingot/vision/blazeface.hpp>
#include <ingot/vision/face_rows.hpp>
#include <ingot/vision/yunet.hpp>
#include <stdexcept>
#include <string_view>

namespace face_detect {
namespace {

using vision::face_rows::Columns;
using vision::face_rows::Field;

struct ColumnKind {
  std::string_view name;
  std::size_t width;
  Field Columns::*field;
};

constexpr ColumnKind column_kinds[] = {
    {"score", 1, &Columns::score},    {"xyxy", 4, &Columns::box},
    {"yxyx", 4, &Columns::box},       {"xywh", 4, &Columns::box},
    {"xy5", 10, &Columns::landmarks}, {"yx5", 10, &Columns::landmarks},
    {"xy6", 12, &Columns::landmarks}, {"skip", 1, nullptr},
};

/// How the exports of one family usually lay out their rows.
struct Convention {
  std::string_view family;
  std::vector<std::size_t> widths;
  std::vector<std::string> columns;
  vision::InputFormat input;
};

Convention convention_for(const std::vector<std::size_t>& widths) {
  const vision::InputFormat blazeface = vision::blazeface::input_format(vision::Size{});
  const Convention conventions[] = {
      {"BlazeFace", {17}, {"yxyx", "xy6", "score"}, blazeface},
      {"BlazeFace", {16}, {"yxyx", "xy6"}, blazeface},
      {"YuNet", {15}, {"xyxy", "xy5", "score"}, vision::yunet::input_format(vision::Size{})},
      {"CenterFace", {1, 6, 10}, {"score", "skip", "skip", "xyxy", "yx5"}, {}},
  };
  for (const Convention& convention : conventions) {
    if (convention.widths == widths) {
      return convention;
    }
  }
  throw std::runtime_error(
      fmt::format("say with --columns what its rows of {} values hold", fmt::join(widths, " + ")));
}

/// The names run through the columns of each output in turn.
Columns locate_columns(const Network& network, const std::vector<std::size_t>& widths,
                       const std::vector<std::string>& names) {
  Columns columns;
  std::size_t output = 0;
  std::size_t column = 0;
  for (const std::string& name : names) {
    const auto* kind = std::find_if(std::begin(column_kinds), std::end(column_kinds),
                                    [&](const ColumnKind& each) { return each.name == name; });
    if (kind == std::end(column_kinds) || output == widths.size() ||
        column + kind->width > widths[output]) {
      throw std::runtime_error(fmt::format("'{}' of --columns does not fit in rows of {} values",
                                           name, fmt::join(widths, " + ")));
    }
    if (kind->field != nullptr) {
      columns.*kind->field = {network.output(output) + column, widths[output], name[0] == 'y'};
    }
    columns.box_has_size = columns.box_has_size || name == "xywh";
    columns.blazeface_points = columns.blazeface_points || name == "xy6";
    column += kind->width;
    if (column == widths[output]) {
      ++output;
      column = 0;
    }
  }
  if (!columns.box.first) {
    throw std::runtime_error("--columns names no box");
  }
  return columns;
}

}  // namespace

std::vector<std::string> column_names() {
  std::vector<std::string> names;
  for (const ColumnKind& kind : column_kinds) {
    names.emplace_back(kind.name);
  }
  return names;
}

Decoder bind_rows(Network& network, Outputs& outputs, const Settings& settings) {
  std::vector<std::size_t> widths;
  for (std::size_t index = 0; index < network.plan().output_count(); ++index) {
    widths.push_back(outputs.width_of(index));
    if (outputs.rows_of(index) != outputs.rows_of(0)) {
      throw std::runtime_error("its outputs do not have the same number of rows");
    }
  }
  outputs.claim_all();
  // Of an unknown model nothing is assumed: its plan gets RGB from 0 to 255.
  const vision::Colours colours =
      network.input().swap_rb ? vision::Colours::bgr : vision::Colours::rgb;
  const Convention convention = settings.columns.empty()
                                    ? convention_for(widths)
                                    : Convention{{}, widths, settings.columns, {{}, colours}};
  network.expect(convention.input);
  const Columns columns = locate_columns(network, widths, convention.columns);
  auto find = [&network, columns, widths, overlap = settings.overlap](
                  const Scene& scene, float threshold, vision::FaceList& faces) {
    const vision::Placement placement = network.run(scene);
    std::size_t rows = SIZE_MAX;
    for (std::size_t index = 0; index < widths.size(); ++index) {
      rows = std::min(rows, network.output_length(index) / widths[index]);
    }
    vision::face_rows::decode(columns, rows, network.input_size(), placement, threshold, faces);
    // Some such models decode but do not suppress.
    vision::suppress(faces, overlap);
  };
  return {find, 0.6F, static_cast<bool>(columns.landmarks.first),
          convention.family.empty()
              ? ""
              : fmt::format("rows of {} values are taken for {}'s; if they do not hold {}, give "
                            "--columns",
                            fmt::join(widths, " + "), convention.family,
                            fmt::join(convention.columns, ","))};
}

}  // namespace face_detect
