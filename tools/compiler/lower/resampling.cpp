// Lowers pooling and resizing, with one step for each image of a batch.

#include <algorithm>
#include <memory>

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

template <class Describe>
void for_each_image(Lowering& lowering, Describe describe) {
  for (std::int64_t item = 0; item < lowering.shape(lowering.input())[0]; ++item) {
    describe(lowering.add_step({lowering.image(lowering.input(), item)},
                               {lowering.image(lowering.output(), item)}));
  }
}

flatbuffers::Offset<schema::Sampling> write(Writer& writer, const Sampling& axis) {
  return schema::CreateSamplingDirect(writer, &axis.sources,
                                      axis.weights.empty() ? nullptr : &axis.weights);
}

}  // namespace

void lower_node(Lowering& lowering, const op::Pool& pool) {
  for_each_image(lowering, [&](Step& step) {
    slide_over_rows(step, pool.window);
    step.store([window = stored(pool.window), pooling = pool.pooling](Writer& writer) {
      return schema::CreatePool(writer, &window, pooling);
    });
  });
}

void lower_node(Lowering& lowering, const op::Resize& resize) {
  const auto tables = std::make_shared<const op::Resize>(resize);
  for_each_image(lowering, [&](Step& step) {
    step.scale = {step.outputs[0].height, step.inputs[0].height};
    step.reads_first = [tables](Range rows) {
      const auto sources = tables->y.sources.begin();
      const auto [low, high] = std::minmax_element(sources + rows.begin * tables->y.taps,
                                                   sources + rows.end * tables->y.taps);
      return Range{*low, *high + 1};
    };
    step.store([tables](Writer& writer) {
      const auto down = write(writer, tables->y);
      const auto across = write(writer, tables->x);
      return schema::CreateResize(writer, down, across);
    });
  });
}

}  // namespace ingot::compiler
