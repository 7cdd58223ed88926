// Reads a grey picture of 512 x 512 bytes from standard input, and prints each face's centre.

#include <array>
#include <cstdio>
#include <ingot/vision/pyramid.hpp>

#include "face.hpp"

namespace vision = ingot::vision;

int main() {
  constexpr int side = 512;
  static std::uint8_t pixels[side * side];
  alignas(ingot::arena_alignment) static std::byte arena[face::arena_bytes];
  auto net = ingot::Interpreter<face::Kernels>::open(face::plan, arena);
  if (!net || std::fread(pixels, sizeof pixels, 1, stdin) != 1) {
    return 1;
  }

  constexpr vision::Size tile{96, 96};
  const vision::Picture picture{pixels, {side, side}, 1, side};
  std::array<vision::Face, 256> storage;
  vision::FaceList faces(storage.data(), storage.size());
  vision::pyramid::Tiles tiles(picture.size, tile, /*smallest_face=*/64);
  while (const auto placement = tiles.next()) {
    vision::resample(picture, *placement, vision::pyramid::input_format(tile),
                     net->input(face::image).data());
    if (!net->run()) {
      return 1;
    }
    vision::pyramid::decode(net->output(face::face_map).data(), tile, *placement, picture.size,
                            0.8F, faces);
  }
  vision::pyramid::merge(faces);
  for (const vision::Face& found : faces) {
    std::printf("%.0f %.0f\n", (found.box.left + found.box.right) / 2,
                (found.box.top + found.box.bottom) / 2);
  }
}
