// Lowers matrix products and recurrent cells, whose weights are plain matrices.

#include <algorithm>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/lower/lowering.hpp"
#include "ingot/detail/catalogue/int16_scratch.hpp"

namespace ingot::compiler {
namespace {

Extent matrices_of(const Shape& shape) {
  const std::size_t batch_rank = shape.size() - 2;
  return {element_count(shape, 0, batch_rank), shape[batch_rank], shape.back()};
}

/// The step broadcasts a single matrix; any other broadcast is made beforehand.
Access factor(Lowering& lowering, TensorId id) {
  Extent extent = matrices_of(lowering.shape(id));
  Shape shape = lowering.shape(lowering.output());
  const std::int64_t batch = matrices_of(shape).height;
  if (extent.height == 1 || extent.height == batch) {
    return lowering.access(id, extent);
  }
  shape.end()[-2] = extent.width;
  shape.back() = extent.channels;
  extent.height = batch;
  return broadcast(lowering, id, shape, extent);
}

/// `peak` is in multiplications per cycle.
Step& add_product_step(Lowering& lowering, double peak) {
  const Access left = factor(lowering, lowering.input(0));
  const Access right = factor(lowering, lowering.input(1));
  const Extent result = matrices_of(lowering.shape(lowering.output()));
  Step& step = lowering.add_step({left, right}, {lowering.access(lowering.output(), result)});
  const std::int64_t row_macs = result.width * result.channels * left.channels;
  step.macs = result.height * row_macs;
  step.cycles = [row_macs, peak](std::int64_t rows) {
    return call_cycles + static_cast<double>(rows * row_macs) / peak;
  };
  return step;
}

}  // namespace

void lower_node(Lowering& lowering, const op::Int16MatMul& product) {
  // Each block of columns copies all the rows again.
  const std::int64_t most_columns = lowering.options.is_frugal ? 8 : 64;
  Step& step = add_product_step(lowering, lowering.options.target.peak_macs / 4);
  step.scratch_bytes = (1 + std::min(step.outputs[0].channels, most_columns)) *
                       catalogue::ProductLines::bytes(catalogue::narrow(step.inputs[0].channels));
  step.parameters = [product](Writer& writer) {
    const schema::Narrowing output = narrowing(product.output);
    return schema::CreateInt16MatMul(writer, static_cast<std::int16_t>(product.zero_points[0]),
                                     static_cast<std::int16_t>(product.zero_points[1]),
                                     static_cast<std::uint8_t>(product.dropped_bits), &output);
  };
}

void lower_node(Lowering& lowering, const op::MatMul& mat_mul) {
  const bool is_tuned =
      lowering.graph[lowering.input()].type == Type::Float32 && !mat_mul.is_distance;
  Step& step = add_product_step(lowering, is_tuned ? lowering.options.target.peak_macs : 1);
  if (is_tuned) {
    step.parameters = [](Writer& writer) { return schema::CreateMatMul(writer); };
  } else if (mat_mul.is_distance) {
    step.parameters = [](Writer& writer) { return schema::CreateSquaredDistance(writer); };
  } else {
    step.parameters = [](Writer& writer) { return schema::CreateScalarMatMul(writer); };
  }
}

void lower_node(Lowering& lowering, const op::Recurrent& recurrent) {
  const auto accesses = [&](const std::vector<TensorId>& ids) {
    std::vector<Access> all;
    for (const TensorId id : ids) {
      const Shape& shape = lowering.shape(id);
      all.push_back(shape.size() == 1 ? lowering.access(id)
                                      : lowering.access(id, matrices_of(shape)));
    }
    return all;
  };
  Step& step =
      lowering.add_step(accesses(lowering.node().inputs), accesses(lowering.node().outputs));
  const Access& projected = step.inputs[0];
  step.scratch_bytes = projected.row_bytes();
  step.macs = projected.height * projected.width * projected.channels * step.outputs[0].channels;
  step.least_version = recurrent.cell_clip > 0 ? 6 : 1;
  step.parameters = [recurrent](Writer& writer) {
    return schema::CreateRecurrent(writer, recurrent.cell, recurrent.reverse, recurrent.cell_clip);
  };
}

}  // namespace ingot::compiler
