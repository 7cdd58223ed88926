#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/runs.hpp"
#include "ingot/detail/kernels/pruning.hpp"
#include "ingot/detail/kernels/simd/moves.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// One loop of a copy, with steps in bytes.
struct CopyLoop {
  std::ptrdiff_t count = 1;
  std::ptrdiff_t from_step = 0;
  std::ptrdiff_t to_step = 0;
};

/// The three innermost loops of a copy, over pieces of `bytes`.
struct CopyBlock {
  CopyLoop planes;
  CopyLoop outer;
  CopyLoop inner;
  std::size_t bytes = 0;

  template <class Body>
  INGOT_INLINE void for_each_plane(const std::byte* from, std::byte* to, Body body) const {
    for (std::ptrdiff_t plane = 0; plane < planes.count; ++plane) {
      body(from + plane * planes.from_step, to + plane * planes.to_step);
    }
  }
};

/// A loop is cut into strips, so that a transposition uses each cache line before losing it.
inline constexpr std::ptrdiff_t copy_strip = 64;

/// A piece's size is a constant unless `fixed_bytes` is 0.
#if defined(INGOT_XSIMD)
template <std::size_t fixed_bytes>
void copy_pieces(const std::byte* source, std::byte* target, const CopyBlock block) {
  const CopyLoop outer = block.outer;
  const CopyLoop inner = block.inner;
  const std::ptrdiff_t strip = outer.count == 1 ? inner.count : copy_strip;
  block.for_each_plane(source, target, [&](const std::byte* from, std::byte* to) INGOT_LAMBDA {
    for (std::ptrdiff_t first = 0; first < inner.count; first += strip) {
      const std::ptrdiff_t last = std::min(first + strip, inner.count);
      for (std::ptrdiff_t row = 0; row < outer.count; ++row) {
        const std::byte* from_row = from + row * outer.from_step;
        std::byte* to_row = to + row * outer.to_step;
#pragma GCC unroll 4
        for (std::ptrdiff_t index = first; index < last; ++index) {
          std::memmove(to_row + index * inner.to_step, from_row + index * inner.from_step,
                       fixed_bytes == 0 ? block.bytes : fixed_bytes);
        }
      }
    }
  });
}

INGOT_INLINE Quad zip_low(Quad a, Quad b) {
  return Quad{a[0], b[0], a[1], b[1]};
}
INGOT_INLINE Quad zip_high(Quad a, Quad b) {
  return Quad{a[2], b[2], a[3], b[3]};
}

/// Calls `body(index)` for fours that cover [first, last); the last may step back below `first`.
template <class Body>
INGOT_INLINE void for_each_quad(std::ptrdiff_t first, std::ptrdiff_t last, Body body) {
  for (; first < last; first += 4) {
    body(std::min(first, last - 4));
  }
}

/// Words lie side by side along `read` in the source, and along `written` in the target.
inline void transpose_words(const std::byte* from, std::byte* to, CopyLoop read, CopyLoop written) {
  for (std::ptrdiff_t first = 0; first < written.count; first += copy_strip) {
    const std::ptrdiff_t last = std::min(first + copy_strip, written.count);
    for_each_quad(0, read.count, [&](std::ptrdiff_t column) INGOT_LAMBDA {
      for_each_quad(first, last, [&](std::ptrdiff_t row) INGOT_LAMBDA {
        const auto input = [&](std::ptrdiff_t index) INGOT_LAMBDA {
          return read_as<Quad>(from + (row + index) * written.from_step + 4 * column);
        };
        const Quad low[] = {zip_low(input(0), input(2)), zip_low(input(1), input(3))};
        const Quad high[] = {zip_high(input(0), input(2)), zip_high(input(1), input(3))};
        std::byte* output = to + column * read.to_step + 4 * row;
        write_as(output, zip_low(low[0], low[1]));
        write_as(output + read.to_step, zip_high(low[0], low[1]));
        write_as(output + 2 * read.to_step, zip_low(high[0], high[1]));
        write_as(output + 3 * read.to_step, zip_high(high[0], high[1]));
      });
    });
  }
}

/// Returns false, having done nothing, unless the block transposes words or shuffles two rows.
inline bool copy_words(const std::byte* source, std::byte* target, const CopyBlock block) {
  const bool reads_inner = block.inner.from_step == 4;
  const CopyLoop read = reads_inner ? block.inner : block.outer;
  const CopyLoop written = reads_inner ? block.outer : block.inner;
  if (read.from_step != 4 || written.to_step != 4 || read.count < 4) {
    return false;
  }
  if (written.count >= 4) {
    block.for_each_plane(source, target, [&](const std::byte* from, std::byte* to) INGOT_LAMBDA {
      transpose_words(from, to, read, written);
    });
    return true;
  }
  if (written.count != 2 || read.to_step != 8) {
    return false;
  }
  block.for_each_plane(source, target, [&](const std::byte* from, std::byte* to) INGOT_LAMBDA {
    for_each_quad(0, read.count, [&](std::ptrdiff_t index) INGOT_LAMBDA {
      const auto even = read_as<Quad>(from + 4 * index);
      const auto odd = read_as<Quad>(from + 4 * index + written.from_step);
      write_as(to + 8 * index, zip_low(even, odd));
      write_as(to + 8 * index + sizeof(Quad), zip_high(even, odd));
    });
  });
  return true;
}

#else

/// By itself, the loop has registers for all that it needs.
template <std::size_t fixed_bytes>
INGOT_NOINLINE void copy_line(const std::byte* from, std::byte* to, const CopyBlock& block) {
  const CopyLoop line = block.inner;
  for (std::ptrdiff_t left = line.count;; from += line.from_step, to += line.to_step) {
    std::memmove(to, from, fixed_bytes == 0 ? block.bytes : fixed_bytes);
    if (--left <= 0) {
      return;
    }
  }
}

INGOT_NOINLINE inline void copy_lines(const std::byte* source, std::byte* target,
                                      const CopyBlock& block, decltype(&copy_line<0>) line) {
  block.for_each_plane(source, target, [&](const std::byte* from, std::byte* to) INGOT_LAMBDA {
    for (std::ptrdiff_t row = 0; row < block.outer.count && block.inner.count != 0; ++row) {
      line(from + row * block.outer.from_step, to + row * block.outer.to_step, block);
    }
  });
}

template <std::size_t fixed_bytes>
INGOT_INLINE void copy_pieces(const std::byte* source, std::byte* target, const CopyBlock& block) {
  copy_lines(source, target, block, copy_line<fixed_bytes>);
}

#endif

template <Variants variants>
void copy_block(const std::byte* from, std::byte* to, const CopyBlock& block) {
#if defined(INGOT_XSIMD)
  if (block.bytes == 2) {
    return copy_pieces<2>(from, to, block);
  }
  if (block.bytes == 4 && copy_words(from, to, block)) {
    return;
  }
#endif
  if (chooses<variants, variant::pieces(1)>(block.bytes == 1)) {
    copy_pieces<1>(from, to, block);
  } else if (chooses<variants, variant::pieces(4)>(block.bytes == 4)) {
    copy_pieces<4>(from, to, block);
  } else if (chooses<variants, variant::pieces(8)>(block.bytes == 8)) {
    copy_pieces<8>(from, to, block);
  } else if (chooses<variants, variant::pieces(16)>(block.bytes == 16)) {
    copy_pieces<16>(from, to, block);
  } else if (has_any(variants, variant::pieces(0))) {
    copy_pieces<0>(from, to, block);
  } else {
    __builtin_trap();
  }
}

/// Returns false, having done nothing, unless each run of the first input is a few moves.
inline bool copy_short_runs(const Runs& runs) {
  CopyBlock block;
  block.bytes = runs.length * size_of(runs.output.type);
  if (block.bytes > 16 || (block.bytes & (block.bytes - 1)) != 0) {
    return with_vector_moves(block.bytes, [own = runs](auto move) INGOT_LAMBDA {
      for (std::size_t run = 0; run < own.count; ++run) {
        move(own.output.at(run, 0), own.inputs[0].at(run, 0));
      }
    });
  }
  block.inner = {static_cast<std::ptrdiff_t>(runs.count),
                 static_cast<std::ptrdiff_t>(runs.inputs[0].run_step),
                 static_cast<std::ptrdiff_t>(runs.output.run_step)};
  copy_block<every_variant>(runs.inputs[0].first, runs.output.first, block);
  return true;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
