#pragma once

// Takes the caller's RAM, as one arena or as regions. Even a plan that is linked in is checked
// here.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/steps/memory.hpp"
#include "ingot/plan.hpp"

namespace ingot::INGOT_DETAIL {

inline bool lend(const schema::Plan& plan, Span<std::byte> arena, Memory& memory, Error& error) {
  if (arena.size() < plan.arena_bytes()) {
    fail(error, ErrorCode::bad_memory)
        << "the arena has " << arena.size() << " bytes, and the plan needs " << plan.arena_bytes();
    return false;
  }
  if (reinterpret_cast<std::uintptr_t>(arena.data()) % arena_alignment != 0) {
    static_assert(arena_alignment == 64);
    fail(error, ErrorCode::bad_memory) << "the arena must be aligned to 64 bytes";
    return false;
  }
  memory.blocks[0] = {arena.data(), UINT32_MAX};
  return true;
}

/// Whether no port, operand, scratch or count lies across two blocks.
inline bool keeps_to_blocks(const schema::Plan& plan, const Memory& memory) {
  bool keeps = true;
  const auto check = [&](std::uint32_t offset, std::uint32_t bytes) {
    keeps = keeps && fits(offset, bytes, end_of_block(plan, memory, offset));
  };
  for (const Ports* ports : {plan.inputs(), plan.outputs()}) {
    for (const schema::Port* port : *ports) {
      if (in_arena(port->source())) {
        check(port->offset(), bytes_of(*port));
      }
      if (port->counted_axis() >= 0) {
        check(port->true_shape(), port->shape()->size() * static_cast<std::uint32_t>(word_bytes));
      }
    }
  }
  for (const schema::Step* step : *plan.steps()) {
    for (const auto* operands : {step->inputs(), step->outputs()}) {
      for (const schema::Operand* operand : *operands) {
        if (operand->space() == schema::Space::Arena) {
          check(operand->offset(), bytes_spanned(*operand));
        }
      }
    }
    if (step->scratch() != nullptr) {
      check(step->scratch()->offset(), step->scratch()->bytes() * plan.threads());
    }
    if (step->bound() != 0) {
      check(step->count(), sizeof(std::int64_t));
    }
  }
  return keeps;
}

/// The C interface has a form of this for its own regions.
template <class Given>
Region region_of(const Given& region) {
  return region;
}

/// Points the memory at the caller's regions that have the plan's names.
template <class Given>
bool lend(const schema::Plan& plan, Span<const Given> regions, Memory& memory, Error& error) {
  const std::uint32_t count = region_count(plan);
  if (count == 0) {
    fail(error, ErrorCode::bad_memory) << "the plan has no regions; compile it with --region";
    return false;
  }
  const auto address = [](const std::byte* data) { return reinterpret_cast<std::uintptr_t>(data); };
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::string_view name = region_at(plan, index).name;
    const auto bytes = static_cast<std::uint32_t>(region_at(plan, index).bytes);
    const auto refusal = [&]() -> Error& {
      return fail(error, ErrorCode::bad_memory) << "region '" << quotable(name, 60) << "' ";
    };
    const Given* given = std::find_if(regions.begin(), regions.end(), [&](const Given& each) {
      return region_of(each).name == name;
    });
    if (given == regions.end()) {
      refusal() << "was not given";
      return false;
    }
    const Span<std::byte> block = region_of(*given).memory;
    if (block.size() < bytes) {
      refusal() << "has " << block.size() << " bytes, and the plan needs " << bytes;
      return false;
    }
    const std::uintptr_t start = address(block.data());
    if (start % arena_alignment != 0) {
      refusal() << "must be aligned to " << arena_alignment << " bytes";
      return false;
    }
    for (const Memory::Block& other : Span<const Memory::Block>(memory.blocks, index)) {
      if (start < address(other.base) + other.bytes && address(other.base) < start + bytes) {
        refusal() << "overlaps another";
        return false;
      }
    }
    memory.blocks[index] = {block.data(), bytes};
  }
  Memory::Block& last = memory.blocks[count - 1];
  memory.shared_bytes = plan.state_apart() ? plan.arena_bytes() - last.bytes : 0;
  last.bytes = UINT32_MAX;
  if (!keeps_to_blocks(plan, memory)) {
    fail(error, ErrorCode::damaged_plan) << "the plan is damaged: a tensor lies across two regions";
    return false;
  }
  return true;
}

}  // namespace ingot::INGOT_DETAIL
