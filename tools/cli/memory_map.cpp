#include "cli/memory_map.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/format/schema.hpp"

namespace ingot::cli {
namespace {

namespace schema = detail::schema;
using Role = Block::Role;

/// A Copy, or a step that writes some channels, may fill only a part of what its output spans.
std::size_t bytes_written(const schema::Step& step, const schema::Operand& output) {
  std::size_t elements = std::size_t{output.rows_held()} * output.width() * output.channels();
  if (const schema::Copy* copy = step.op_as_Copy()) {
    elements = 1;
    for (const schema::Loop* loop : *copy->loops()) {
      elements *= loop->count();
    }
  }
  return elements * size_of(output.type());
}

/// Follows writes and reads in order. A block lasts from its first write to its last read.
class BlockTracer {
 public:
  void write(const Block& block, std::size_t bytes) {
    const bool is_part = bytes < block.end - block.begin;
    for (Current& current : current_) {
      Block& older = blocks_[current.index];
      if (is_part && overlap(older, block) && current.written < older.end - older.begin) {
        older.begin = std::min(older.begin, block.begin);
        older.end = std::max(older.end, block.end);
        older.last_step = block.last_step;
        current.written += bytes;
        return;
      }
    }
    const auto is_replaced = [&](const Current& current) {
      return overlap(blocks_[current.index], block);
    };
    current_.erase(std::remove_if(current_.begin(), current_.end(), is_replaced), current_.end());
    current_.push_back({blocks_.size(), bytes});
    blocks_.push_back(block);
  }

  void read(const Block& block) {
    for (const Current& current : current_) {
      if (Block& older = blocks_[current.index]; overlap(older, block)) {
        older.last_step = std::max(older.last_step, block.last_step);
        if (block.role == Role::output) {
          older.role = block.role;
          older.name = block.name;
        }
      }
    }
  }

  /// For a block that no other step touches.
  void add(const Block& block) { blocks_.push_back(block); }

  std::vector<Block> finish() { return std::move(blocks_); }

 private:
  /// A block that nothing has overwritten yet.
  struct Current {
    std::size_t index;
    std::size_t written;
  };

  static bool overlap(const Block& a, const Block& b) { return a.begin < b.end && b.begin < a.end; }

  std::vector<Block> blocks_;
  std::vector<Current> current_;
};

Block block_of(const schema::Port& port, Role role, std::size_t last_step) {
  return {role,
          detail::text_of(port.name()),
          port.offset(),
          port.offset() + detail::bytes_of(port),
          0,
          last_step};
}

/// The steps of a chain take turns, so what one of them touches is held during all.
void trace_step(BlockTracer& tracer, const schema::Step& step, detail::Range chain) {
  const auto block_for = [&](const schema::Operand& operand) {
    return Block{operand.rows_held() < operand.height() ? Role::ring : Role::tensor,
                 detail::text_of(step.name()),
                 operand.offset(),
                 operand.offset() + detail::bytes_spanned(operand),
                 chain.begin,
                 chain.end - 1};
  };
  for (const schema::Operand* input : *step.inputs()) {
    if (input->space() == schema::Space::Arena) {
      tracer.read(block_for(*input));
    }
  }
  if (step.bound() != 0) {
    tracer.read(block_for({step.count(), 1, 1, 1, 1, 1, 0, schema::Space::Arena, Type::Int64}));
  }
  for (const schema::Operand* output : *step.outputs()) {
    tracer.write(block_for(*output), bytes_written(step, *output));
  }
}

std::vector<Block> trace_blocks(const schema::Plan& plan) {
  const std::size_t last_step = std::max<std::size_t>(plan.steps()->size(), 1) - 1;
  BlockTracer tracer;
  for (const schema::Port* input : *plan.inputs()) {
    if (input->source() == Source::Arena) {
      tracer.write(block_of(*input, Role::input, input->preserved() ? last_step : 0),
                   detail::bytes_of(*input));
    }
  }
  detail::Range chain;
  for (std::uint32_t index = 0; index < plan.steps()->size(); ++index) {
    const schema::Step& step = *plan.steps()->Get(index);
    if (index == chain.end) {
      chain = {index, index + (step.chain() == nullptr ? 1 : step.chain()->steps())};
    }
    trace_step(tracer, step, chain);
    if (const std::size_t bytes = detail::scratch_bytes(step); bytes != 0) {
      const std::size_t begin = step.scratch()->offset();
      tracer.add({Role::scratch, detail::text_of(step.name()), begin,
                  begin + bytes * plan.threads(), index, index});
    }
  }
  for (const schema::Port* output : *plan.outputs()) {
    tracer.read(block_of(*output, Role::output, last_step));
  }
  for (const schema::Port* input : *plan.inputs()) {
    if (input->source() == Source::State) {
      tracer.add(block_of(*input, Role::state, last_step));
    }
  }
  return tracer.finish();
}

/// Blocks may share bytes, as when a step works in place.
std::vector<std::size_t> ram_by_step(std::vector<Block> blocks, std::size_t steps) {
  std::sort(blocks.begin(), blocks.end(),
            [](const Block& a, const Block& b) { return a.begin < b.begin; });
  std::vector<std::size_t> bytes(steps);
  std::vector<std::size_t> counted_to(steps);
  for (const Block& block : blocks) {
    for (std::size_t step = block.first_step; step <= block.last_step && step < steps; ++step) {
      bytes[step] += block.end - std::clamp(counted_to[step], block.begin, block.end);
      counted_to[step] = std::max(counted_to[step], block.end);
    }
  }
  return bytes;
}

std::vector<std::size_t> flash_by_step(const schema::Plan& plan) {
  std::vector<std::size_t> bytes;
  std::set<std::uint32_t> seen;
  for (const schema::Step* step : *plan.steps()) {
    std::size_t& own = bytes.emplace_back();
    for (const schema::Operand* input : *step->inputs()) {
      if (input->space() == schema::Space::Constants && seen.insert(input->offset()).second) {
        own += detail::bytes_spanned(*input);
      }
    }
  }
  return bytes;
}

}  // namespace

MemoryMap map_memory(const Plan& plan) {
  const std::vector<Block> blocks = trace_blocks(detail::root_of(plan));
  return {blocks, ram_by_step(blocks, plan.step_count()), flash_by_step(detail::root_of(plan))};
}

}  // namespace ingot::cli
