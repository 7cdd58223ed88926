#include "decoder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <ingot/vision/blazeface.hpp>
#include <ingot/vision/pyramid.hpp>
#include <ingot/vision/retinaface.hpp>
#include <ingot/vision/scrfd.hpp>
#include <ingot/vision/ultraface.hpp>
#include <ingot/vision/yunet.hpp>
#include <stdexcept>
#include <string_view>

#include "outputs.hpp"
#include "rows_decoder.hpp"

namespace face_detect {
namespace {

/// For a model that sees the whole scene at once. Each family's namespace has its `decode`.
template <class Head>
auto decoding(Network& network, const Settings& settings, const std::vector<Head>& heads) {
  return [&network, heads, overlap = settings.overlap](const Scene& scene, float threshold,
                                                       vision::FaceList& faces) {
    const vision::Placement placement = network.run(scene);
    for (const Head& head : heads) {
      decode(head, network.input_size(), placement, threshold, faces);
    }
    vision::suppress(faces, overlap);
  };
}

Decoder bind_yunet(Network& network, Outputs& outputs, const Settings& settings) {
  namespace yunet = vision::yunet;
  network.expect(yunet::input_format(network.input_size()));
  std::vector<yunet::Head> heads;
  for (const int stride : yunet::strides) {
    const std::size_t cells = yunet::cell_count(network.input_size(), stride);
    // The first two are multiplied, so their order does not matter.
    heads.push_back({stride, outputs.claim(cells, 1), outputs.claim(cells, 1),
                     outputs.claim(cells, 4), outputs.claim(cells, 10)});
  }
  return {decoding(network, settings, heads), 0.6F, true};
}

Decoder bind_retinaface(Network& network, Outputs& outputs, const Settings& settings) {
  namespace retinaface = vision::retinaface;
  network.expect(retinaface::input_format(network.input_size()));
  const std::size_t anchors = retinaface::anchor_count(network.input_size());
  const retinaface::Outputs all{outputs.claim(anchors, 4), outputs.claim(anchors, 2),
                                outputs.claim(anchors, 10)};
  return {decoding(network, settings, std::vector{all}), 0.6F, true};
}

Decoder bind_scrfd(Network& network, Outputs& outputs, const Settings& settings) {
  namespace scrfd = vision::scrfd;
  const vision::Size size = network.input_size();
  network.expect(scrfd::input_format(size));
  const std::size_t anchors =
      outputs.has(scrfd::anchor_count(size, scrfd::strides[0], 2), 1) ? 2 : 1;
  const bool has_landmarks = outputs.has(scrfd::anchor_count(size, scrfd::strides[0], anchors), 10);
  std::vector<scrfd::Head> heads;
  for (const int stride : scrfd::strides) {
    const std::size_t rows = scrfd::anchor_count(size, stride, anchors);
    if (heads.size() == 3 && !outputs.has(rows, 1)) {
      break;
    }
    heads.push_back({stride, anchors, outputs.claim(rows, 1), outputs.claim(rows, 4),
                     has_landmarks ? outputs.claim(rows, 10) : vision::Values()});
  }
  return {decoding(network, settings, heads), 0.5F, has_landmarks};
}

template <vision::ultraface::Boxes form>
Decoder bind_ultraface(Network& network, Outputs& outputs, const Settings& settings) {
  namespace ultraface = vision::ultraface;
  network.expect(ultraface::input_format(network.input_size()));
  const std::size_t anchors = ultraface::anchor_count(network.input_size());
  const ultraface::Outputs all{outputs.claim(anchors, 2), outputs.claim(anchors, 4), form};
  auto find = [&network, all, unchecked = decoding(network, settings, std::vector{all})](
                  const Scene& scene, float threshold, vision::FaceList& faces) {
    unchecked(scene, threshold, faces);
    if (network.times().runs == 1 && ultraface::form_of(all.boxes, network.input_size()) != form) {
      throw std::runtime_error(
          form == ultraface::Boxes::corners
              ? "this UltraFace gives its boxes as offsets; use --decoder ultraface-raw"
              : "this UltraFace decodes its own boxes; use --decoder ultraface");
    }
  };
  return {find, 0.7F, false,
          settings.decoder.empty() ? "this UltraFace is taken to decode its own boxes; an export "
                                     "that does not has the same ports, and needs --decoder "
                                     "ultraface-raw"
                                   : ""};
}

Decoder bind_blazeface(Network& network, Outputs& outputs, const Settings& settings) {
  namespace blazeface = vision::blazeface;
  network.expect(blazeface::input_format(network.input_size()));
  const auto head = [&](const vision::Grid& grid, std::size_t rows) {
    return blazeface::Head{grid, outputs.claim(rows, 1),
                           outputs.claim(rows, blazeface::values_per_anchor)};
  };
  const auto [fine, coarse] = blazeface::grids;
  std::vector<blazeface::Head> heads;
  if (outputs.has(blazeface::full_range_grid.count(), 1)) {
    heads = {head(blazeface::full_range_grid, blazeface::full_range_grid.count())};
  } else if (outputs.has(fine.count(), 1)) {
    heads = {head(fine, fine.count()), head(coarse, coarse.count())};
  } else {
    const blazeface::Head joined = head({}, fine.count() + coarse.count());
    const auto both = blazeface::split(joined.logits, joined.boxes);
    heads.assign(both.begin(), both.end());
  }
  return {decoding(network, settings, heads), 0.6F, true};
}

Decoder bind_pyramid(Network& network, Outputs& outputs, const Settings& settings) {
  namespace pyramid = vision::pyramid;
  const vision::Size tile = network.input_size();
  network.expect(pyramid::input_format(tile));
  if (network.camera()) {
    throw std::runtime_error("it cuts a picture into tiles itself; compile without --camera");
  }
  const vision::Size grid = pyramid::score_grid(tile);
  const auto rows = static_cast<std::size_t>(grid.height);
  const auto columns = static_cast<std::size_t>(grid.width);
  const vision::Values scores =
      outputs.has(rows, columns) ? outputs.claim(rows, columns) : outputs.claim(rows * columns, 1);
  auto find = [&network, tile, scores, smallest_face = settings.smallest_face](
                  const Scene& scene, float threshold, vision::FaceList& faces) {
    const vision::Size size = size_of(scene);
    // The default grows with the picture, which bounds the number of tiles.
    constexpr int most_faces_across = 50;
    const int usual =
        std::max(pyramid::window, std::max(size.width, size.height) / most_faces_across);
    pyramid::Tiles tiles(size, tile, smallest_face.value_or(static_cast<float>(usual)));
    while (const auto placement = tiles.next()) {
      network.run(scene, *placement);
      pyramid::decode(scores, tile, *placement, size, threshold, faces);
    }
    pyramid::merge(faces);
  };
  return {find, 0.8F, false};
}

struct Family {
  std::string_view name;
  Decoder (*bind)(Network&, Outputs&, const Settings&);
};

constexpr Family families[] = {
    {"yunet", bind_yunet},
    {"retinaface", bind_retinaface},
    {"pyramid", bind_pyramid},
    {"scrfd", bind_scrfd},
    {"ultraface", bind_ultraface<vision::ultraface::Boxes::corners>},
    {"ultraface-raw", bind_ultraface<vision::ultraface::Boxes::offsets>},
    {"blazeface", bind_blazeface},
    {"rows", bind_rows},
};

}  // namespace

std::vector<std::string> decoder_names() {
  std::vector<std::string> names;
  for (const Family& family : families) {
    names.emplace_back(family.name);
  }
  return names;
}

Decoder choose_decoder(Network& network, const Settings& settings) {
  const std::string wanted =
      settings.decoder.empty() && !settings.columns.empty() ? "rows" : settings.decoder;
  std::vector<std::string> ports;
  for (std::size_t index = 0; index < network.plan().output_count(); ++index) {
    ports.push_back(describe(network.plan().output(index)));
    if (wanted.empty()) {
      static_cast<void>(network.output(index));  // It throws for a type that none reads.
    }
  }
  for (const Family& family : families) {
    if (!wanted.empty() && family.name != wanted) {
      continue;
    }
    try {
      Outputs outputs(network);
      Decoder decoder = family.bind(network, outputs, settings);
      decoder.name = family.name;
      if (!wanted.empty() || outputs.are_all_claimed()) {
        return decoder;
      }
    } catch (const std::runtime_error& error) {
      if (!wanted.empty()) {
        throw std::runtime_error(
            fmt::format("the {} decoder does not suit this model: {}", family.name, error.what()));
      }
    }
  }
  throw std::runtime_error(
      fmt::format("none of the decoders ({}) reads this model, where {}\n  try: --decoder NAME, to "
                  "see why that "
                  "one does not; or --columns, if the model gives a row for each face",
                  fmt::join(decoder_names(), ", "), fmt::join(ports, ", ")));
}

}  // namespace face_detect
