#include "detector.hpp"

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdlib>
#include <new>

#include "canvas.hpp"

namespace {
std::size_t allocations = 0;
}

// Never inlined, or GCC takes the `free` below for the wrong partner of a `new`.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size == 0 ? 1 : size)) {
    return memory;
  }
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace face_detect {

TEST_CASE("the demo model finds the astronaut's face in frame after frame, without allocating") {
  const Canvas canvas(PICTURE);
  Settings settings;
  settings.smallest_face = 64.0F;
  Detector detector(PLAN, settings);
  REQUIRE(allocations > 0);

  for (int frame = 0; frame < 2; ++frame) {
    const std::size_t before = allocations;
    const vision::FaceList& faces =
        frame == 0 ? detector.detect(canvas.picture()) : detector.detect(canvas.frame());
    const std::size_t after = allocations;
    CHECK(after == before);
    REQUIRE(faces.size() == 1);
    constexpr vision::Box as_yunet_finds_it{178, 63, 270, 177};
    CHECK(vision::intersection_over_union(faces[0].box, as_yunet_finds_it) > 0.6F);
  }
}

}  // namespace face_detect
