// Lowers pooling and resizing, with one step for each image of a batch.

#include "compiler/graph/fixed_point.hpp"
#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

void add_step_per_image(Lowering& lowering, Fraction scale, const Parameters& parameters) {
  for (std::int64_t item = 0; item < lowering.shape(lowering.input())[0]; ++item) {
    Step& step = lowering.add_step({lowering.image(lowering.input(), item)},
                                   {lowering.image(lowering.output(), item)});
    step.scale = scale;
    step.parameters = parameters;
  }
}

flatbuffers::Offset<schema::Sampling> write(Writer& writer, const Sampling& axis) {
  return schema::CreateSamplingDirect(writer, &axis.sources,
                                      axis.weights.empty() ? nullptr : &axis.weights);
}

flatbuffers::Offset<schema::Int8Sampling> write_whole(Writer& writer, const Sampling& axis) {
  const std::vector<std::int16_t> weights(axis.weights.begin(), axis.weights.end());
  return schema::CreateInt8SamplingDirect(writer, &axis.sources,
                                          weights.empty() ? nullptr : &weights);
}

schema::Averaging averaging_of(std::int32_t input_zero_point, const Requantisation& output) {
  const FixedPoint fixed = fixed_point(output);
  return {input_zero_point, fixed.multipliers.front(), fixed.requantise};
}

void lower_int8_pool(Lowering& lowering, const op::Pool& pool, schema::Averaging averaging) {
  add_step_per_image(
      lowering, {1, pool.window.y.stride},
      [window = stored(pool.window), pooling = pool.pooling, averaging](Writer& writer) {
        return schema::CreateInt8Pool(writer, &window, pooling,
                                      pooling == Pooling::Maximum ? nullptr : &averaging);
      });
}

void add_resize_steps(Lowering& lowering, const Parameters& parameters) {
  add_step_per_image(lowering,
                     {lowering.shape(lowering.output())[1], lowering.shape(lowering.input())[1]},
                     parameters);
}

void lower_int8_resize(Lowering& lowering, const op::Resize& resize, schema::Averaging averaging) {
  add_resize_steps(lowering, [resize, averaging](Writer& writer) {
    const auto down = write_whole(writer, resize.y);
    const auto across = write_whole(writer, resize.x);
    return schema::CreateInt8Resize(writer, down, across,
                                    resize.y.weights.empty() ? nullptr : &averaging);
  });
}

void lower_int16_pool(Lowering& lowering, const op::Pool& pool, schema::Scaling scaling) {
  add_step_per_image(
      lowering, {1, pool.window.y.stride},
      [window = stored(pool.window), pooling = pool.pooling, scaling](Writer& writer) {
        return schema::CreateInt16Pool(writer, &window, pooling,
                                       pooling == Pooling::Maximum ? nullptr : &scaling);
      });
}

void lower_int16_resize(Lowering& lowering, const op::Resize& resize, schema::Scaling scaling) {
  add_resize_steps(lowering, [resize, scaling](Writer& writer) {
    const auto down = write_whole(writer, resize.y);
    const auto across = write_whole(writer, resize.x);
    return schema::CreateInt16Resize(writer, down, across,
                                     resize.y.weights.empty() ? nullptr : &scaling);
  });
}

bool reads(const Lowering& lowering, Type type) {
  return lowering.graph[lowering.input()].type == type;
}

bool covers_image(const Lowering& lowering, const Window& window) {
  return window.covers(lowering.shape(lowering.input()));
}

/// Its second output holds the sums.
Step& add_global_average_step(Lowering& lowering) {
  const Access means = lowering.access(lowering.output());
  return lowering.add_step({lowering.access(lowering.input())},
                           {means, lowering.temporary(Type::Int32, means)});
}

}  // namespace

void lower_node(Lowering& lowering, const op::Pool& pool) {
  if (reads(lowering, Type::Int8)) {
    lower_int8_pool(lowering, pool, {});
    return;
  }
  if (reads(lowering, Type::Int16)) {
    lower_int16_pool(lowering, pool, {});
    return;
  }
  if (reads(lowering, Type::Float16)) {
    add_step_per_image(lowering, {1, pool.window.y.stride},
                       [window = stored(pool.window), pooling = pool.pooling](Writer& writer) {
                         return schema::CreateFloat16Pool(writer, &window, pooling);
                       });
    return;
  }
  add_step_per_image(lowering, {1, pool.window.y.stride},
                     [window = stored(pool.window), pooling = pool.pooling](Writer& writer) {
                       return schema::CreatePool(writer, &window, pooling);
                     });
}

void lower_node(Lowering& lowering, const op::Int8Pool& average) {
  const Window& window = average.pool.window;
  if (average.is_part || !covers_image(lowering, window)) {
    lower_int8_pool(lowering, average.pool, averaging_of(average.zero_point, average.output));
    return;
  }
  Requantisation of_sum = average.output;
  of_sum.factors.front() /= static_cast<double>(window.y.size * window.x.size);
  add_global_average_step(lowering).parameters =
      [averaging = averaging_of(average.zero_point, of_sum)](Writer& writer) {
        return schema::CreateInt8GlobalAverage(writer, &averaging);
      };
}

void lower_node(Lowering& lowering, const op::Int16Pool& sum) {
  const schema::Scaling scaling = scaling_of(sum.zero_point, sum.output);
  if (sum.pool.pooling != Pooling::PaddedAverage || !covers_image(lowering, sum.pool.window)) {
    lower_int16_pool(lowering, sum.pool, scaling);
    return;
  }
  add_global_average_step(lowering).parameters = [scaling](Writer& writer) {
    return schema::CreateInt16GlobalAverage(writer, &scaling);
  };
}

void lower_node(Lowering& lowering, const op::Resize& resize) {
  if (reads(lowering, Type::Int8)) {
    lower_int8_resize(lowering, resize, {});
    return;
  }
  if (reads(lowering, Type::Int16)) {
    lower_int16_resize(lowering, resize, {});
    return;
  }
  add_resize_steps(lowering, [resize](Writer& writer) {
    const auto down = write(writer, resize.y);
    const auto across = write(writer, resize.x);
    return schema::CreateResize(writer, down, across);
  });
}

void lower_node(Lowering& lowering, const op::Int8Resize& blend) {
  lower_int8_resize(lowering, blend.resize, averaging_of(blend.zero_point, blend.output));
}

void lower_node(Lowering& lowering, const op::Int16Resize& blend) {
  lower_int16_resize(lowering, blend.resize, scaling_of(blend.zero_point, blend.output));
}

}  // namespace ingot::compiler
