#pragma once

// Converts, turns and resizes a frame, with the lanes that suit this build. All give the same
// bytes.

#include <algorithm>
#include <cstdint>

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/frame_row.hpp"

#if defined(INGOT_XSIMD)
#include "ingot/detail/kernels/simd/frame_rows.hpp"
#endif

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

#if defined(INGOT_XSIMD)
using FrameLanes = SixteenRows;
#else
using FrameLanes = OneRow;
#endif

/// Out of line, so that only one kind of lanes takes the stack at a time.
template <class Lanes>
INGOT_NOINLINE std::uint32_t fit_tiles(const Fitting& job, const PlaneRows* planes,
                                       const Canvas& canvas, Range rows, Range columns) {
  return FrameTiles<Lanes>(job, planes, canvas).fit(rows, columns);
}

/// Paints the first `width` pixels of those rows of the canvas.
inline void fit_frame(const Fitting& job, const PlaneRows* planes, const Canvas& canvas,
                      Range output_rows, std::uint32_t width) {
  while (!output_rows.empty()) {
    const std::uint32_t most = job.is_transposed ? FrameLanes::widest : FrameLanes::count;
    const Range band{output_rows.begin, output_rows.begin + std::min(output_rows.size(), most)};
    const Range rows = job.is_transposed ? Range{0, width} : band;
    Range columns = job.is_transposed ? band : Range{0, width};
    if (FrameLanes::count != 1 && rows.size() != 1) {
      columns.begin = fit_tiles<FrameLanes>(job, planes, canvas, rows, columns);
    }
    if (!columns.empty()) {
      fit_tiles<OneRow>(job, planes, canvas, rows, columns);
    }
    output_rows.begin = band.end;
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
