// Lowers the primitives that only move elements.

#include <algorithm>
#include <numeric>

#include "compiler/graph/expressions.hpp"
#include "compiler/limits.hpp"
#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

Access flat(const Lowering& lowering, const Walk& walk) {
  const std::int64_t count =
      lowering.program.buffers[walk.buffer].bytes / static_cast<std::int64_t>(size_of(walk.type));
  return {{1, 1, count}, walk.buffer, walk.type, 0, 0, count};
}

Walk moved(Walk walk, const Shape& position) {
  walk.first =
      std::inner_product(position.begin(), position.end(), walk.strides.begin(), walk.first);
  return walk;
}

Walk broadcast_walk(Lowering& lowering, TensorId id, std::size_t rank) {
  Walk walk = lowering.walk(id);
  for (std::size_t axis = 0; axis < walk.strides.size(); ++axis) {
    walk.strides[axis] *= lowering.shape(id)[axis] == 1 ? 0 : 1;
  }
  walk.strides.insert(walk.strides.begin(), rank - walk.strides.size(), 0);
  return walk;
}

Access channels_of(Access whole, std::int64_t first, std::int64_t count) {
  whole.first_channel += first;
  whole.channels = count;
  return whole;
}

/// A constant whose pixels are all alike is stored as one pixel.
Access part_of_concatenation(Lowering& lowering, TensorId id) {
  const Tensor& tensor = lowering.graph[id];
  const auto pixel = static_cast<std::ptrdiff_t>(tensor.shape.back() * size_of(tensor.type));
  if (tensor.data != nullptr && tensor.shape.back() > 1 &&
      std::equal(tensor.data->begin() + pixel, tensor.data->end(), tensor.data->begin())) {
    return lowering.constant(tensor.type,
                             Bytes(tensor.data->begin(), tensor.data->begin() + pixel));
  }
  return lowering.access(id);
}

/// Channels of an image are copied by a step that can join a chain.
bool is_image(const Shape& shape) {
  return shape.size() == 4 && shape[1] > 1;
}

}  // namespace

void copy(Lowering& lowering, const Shape& shape, const Walk& from, const Walk& to) {
  // A loop over counted rows stays the first, and is merged with no other.
  const std::size_t counted_loops = lowering.each_row ? 1 : 0;
  std::vector<schema::Loop> loops;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::int64_t count = shape[axis];
    if (count == 1 && axis >= counted_loops) {
      continue;
    }
    if (loops.size() > counted_loops && loops.back().from_stride() == count * from.strides[axis] &&
        loops.back().to_stride() == count * to.strides[axis]) {
      count *= loops.back().count();
      loops.pop_back();
    }
    loops.emplace_back(count, from.strides[axis], to.strides[axis]);
  }
  // The kernel is fastest with the longer of its two inner loops innermost.
  const bool ends_in_run =
      !loops.empty() && loops.back().from_stride() == 1 && loops.back().to_stride() == 1;
  if (const auto inner = loops.rbegin() + (ends_in_run ? 1 : 0);
      loops.rend() - inner >= (lowering.each_row ? 3 : 2)) {
    constexpr std::uint32_t short_loop = 8;
    if (inner[0].count() < short_loop && inner[0].count() < inner[1].count()) {
      std::swap(inner[0], inner[1]);
    }
  }
  Step& step = lowering.add_step({flat(lowering, from)}, {flat(lowering, to)});
  if (lowering.each_row) {
    step.inputs.push_back(lowering.each_row->count);
    step.parameters = [loops, from = from.first, to = to.first](Writer& writer) {
      return schema::CreateCountedCopyDirect(writer, &loops, from, to);
    };
    return;
  }
  step.parameters = [loops, from = from.first, to = to.first](Writer& writer) {
    return schema::CreateCopyDirect(writer, &loops, from, to);
  };
}

void copy_pixels(Lowering& lowering, const Access& from, const Access& to) {
  Step& step = lowering.add_step({from}, {to});
  // For quantised values there are much smaller kernels than Unary's.
  if (from.type == Type::Int8 || from.type == Type::UInt8) {
    step.parameters = [](Writer& writer) { return schema::CreateLookup(writer); };
  } else if (from.type == Type::Int16) {
    step.parameters = [](Writer& writer) { return schema::CreateInt16Rescale(writer); };
  } else {
    step.parameters = [](Writer& writer) {
      return schema::CreateUnary(writer, UnaryFunction::Identity);
    };
  }
}

Access broadcast(Lowering& lowering, TensorId id, const Shape& shape, Extent extent) {
  const Access result = lowering.temporary(lowering.graph[id].type, extent);
  copy(lowering, shape, broadcast_walk(lowering, id, shape.size()),
       {result.buffer, result.type, 0, strides_of(shape)});
  return result;
}

void lower_node(Lowering& /*lowering*/, const op::Reshape& /*reshape*/) {
  // Its output is a view of its input.
}

void lower_node(Lowering& lowering, const op::Transpose& transpose) {
  Walk from = lowering.walk(lowering.input());
  from.strides = permuted(from.strides, transpose.perm);
  copy(lowering, lowering.shape(lowering.output()), from, lowering.walk(lowering.output()));
}

void lower_node(Lowering& lowering, const op::Slice& slice) {
  if (lowering.is_in_place(0)) {
    return;
  }
  const Shape& whole = lowering.shape(lowering.input());
  if (is_image(whole) && std::equal(whole.begin(), whole.end() - 1, slice.shape.begin()) &&
      slice.steps == Shape(whole.size(), 1)) {
    copy_pixels(lowering,
                channels_of(lowering.access(lowering.input()), slice.starts[3], slice.shape[3]),
                lowering.access(lowering.output()));
    return;
  }
  Walk from = moved(lowering.walk(lowering.input()), slice.starts);
  for (std::size_t axis = 0; axis < slice.shape.size(); ++axis) {
    from.strides[axis] *= slice.shape[axis] == 1 ? 0 : slice.steps[axis];
  }
  copy(lowering, slice.shape, from, lowering.walk(lowering.output()));
}

void lower_node(Lowering& lowering, const op::Concat& concat) {
  const TensorId output = lowering.output();
  Shape position(lowering.shape(output).size(), 0);
  for (std::size_t index = 0; index < lowering.node().inputs.size(); ++index) {
    const TensorId part = lowering.input(index);
    const Shape& shape = lowering.shape(part);
    if (lowering.is_in_place(index)) {
      // Its producer has written it there.
    } else if (concat.axis == 3 && is_image(shape) && shape[3] > 2) {
      copy_pixels(lowering, part_of_concatenation(lowering, part),
                  channels_of(lowering.access(output), position[3], shape[3]));
    } else {
      copy(lowering, shape, lowering.walk(part), moved(lowering.walk(output), position));
    }
    position[concat.axis] += shape[concat.axis];
  }
}

void lower_node(Lowering& lowering, const op::Pad& pad) {
  const Shape& inner = lowering.shape(lowering.input());
  const Walk to = lowering.walk(lowering.output());
  Walk value = lowering.walk(lowering.input(1));
  value.strides.assign(inner.size(), 0);
  // Each axis fills its two margins, within those of the axes before it.
  Shape block = lowering.shape(lowering.output());
  Shape position(inner.size(), 0);
  for (std::size_t axis = 0; axis < inner.size(); ++axis) {
    for (const bool is_after : {false, true}) {
      block[axis] = is_after ? pad.after[axis] : pad.before[axis];
      position[axis] = is_after ? pad.before[axis] + inner[axis] : 0;
      if (block[axis] != 0) {
        copy(lowering, block, value, moved(to, position));
      }
    }
    block[axis] = inner[axis];
    position[axis] = pad.before[axis];
  }
  copy(lowering, inner, lowering.walk(lowering.input()), moved(to, position));
}

void lower_node(Lowering& lowering, const op::Expand& expand) {
  const Tensor& source = lowering.graph[lowering.input()];
  // One pixel is repeated by a step that can join a chain.
  if (source.data != nullptr && is_image(expand.shape) && expand.shape[3] > 2 &&
      expand.shape[3] * static_cast<std::int64_t>(size_of(source.type)) <=
          limits::stored_fill_bytes &&
      (source.shape.empty() || source.count() == source.shape.back())) {
    Bytes pixel;
    for (std::int64_t done = 0; done < expand.shape[3]; done += source.count()) {
      pixel.insert(pixel.end(), source.data->begin(), source.data->end());
    }
    copy_pixels(lowering, lowering.constant(source.type, std::move(pixel)),
                lowering.access(lowering.output()));
    return;
  }
  copy(lowering, expand.shape, broadcast_walk(lowering, lowering.input(), expand.shape.size()),
       lowering.walk(lowering.output()));
}

}  // namespace ingot::compiler
