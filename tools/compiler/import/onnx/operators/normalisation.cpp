#include "compiler/import/onnx/operators/normalisation.hpp"

#include "compiler/import/onnx/operators/common.hpp"

namespace ingot::compiler::importer {
namespace {

float epsilon_of(const Call& call) {
  return call.number("epsilon", 1e-5F);
}

Value per_channel(Value parameter, Value x, std::string_view what) {
  if (parameter.count() != x.size(1)) {
    refuse("its input {} has {} channels, but its {} has {} values", to_string(x.shape()),
           x.size(1), what, parameter.count());
  }
  return along(parameter, 1, x.rank());
}

Axes all_but_channels(Value x) {
  Axes axes = axis_range(2, x.rank());
  axes.insert(axes.begin(), 0);
  return axes;
}

void batch_normalization(Call& call) {
  const Value given = call.input_of_rank(0, 1, any_rank);
  const Value x = given.rank() == 1 ? unsqueeze(given, 1) : given;
  const bool per_element = !call.flag("spatial", true) && call.input(1).count() != x.size(1);
  if (!call.flag("spatial", true) && !per_element && call.input(1).rank() < x.rank() - 1) {
    call.repair("ignored spatial=0, as its parameters are per channel");
  }
  const auto parameter = [&](std::size_t index, std::string_view what) {
    return per_element ? reshape(call.input(index), sizes(x.shape(), 1))
                       : per_channel(call.input(index), x, what);
  };
  Value centre = parameter(3, "mean");
  Value variance = parameter(4, "variance");
  if (call.flag("training_mode")) {
    call.note("it is in training mode, so it uses each batch's own statistics");
    const float momentum = call.number("momentum", 0.9F);
    const auto update = [&](Value running, Value current) {
      return reshape(running * momentum + current * (1 - momentum), {running.count()});
    };
    const Value batch_centre = mean(x, all_but_channels(x));
    const Value batch_variance = mean(square(x - batch_centre), all_but_channels(x));
    call.set_output(1, update(centre, batch_centre));
    call.set_output(2, update(variance, batch_variance));
    centre = batch_centre;
    variance = batch_variance;
  } else if (call.wants(1)) {
    call.repair("used its stored statistics, though it lists the outputs of training");
  }
  const Value scale = parameter(1, "scale") / square_root(variance + epsilon_of(call));
  const Value shift = parameter(2, "bias") - centre * scale;
  call.set_output(0,
                  reshape(x * convert(scale, x.type()) + convert(shift, x.type()), given.shape()));
}

Value instance_normalization(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  return normalise_groups(x, x.size(1), epsilon_of(call), call.input(1), call.input(2));
}

/// Opset 18 has a scale and a bias per group, and opset 21 per channel.
Value group_normalization(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  const std::int64_t groups = bounded(call.integer("num_groups"), 1, "num_groups");
  const auto spread = [&](Value parameter) {
    return parameter.count() == groups
               ? expand(reshape(parameter, {groups, 1}), {groups, x.size(1) / groups})
               : parameter;
  };
  return normalise_groups(x, groups, epsilon_of(call), spread(call.input(1)),
                          spread(call.input(2)));
}

template <bool Centre>
void layer_normalization(Call& call) {
  const Value x = call.input(0);
  const int axis = call.axis(x.rank(), -1);
  call.set_output(0, normalise_from(x, axis, {epsilon_of(call), Centre}, call.input(1),
                                    call.optional_input(2)));
  if (call.output_count() > 1) {
    const Axes axes = axis_range(axis, x.rank());
    const Value centre = mean(x, axes);
    const Value variance = mean(square(Centre ? x - centre : x), axes);
    call.set_output(1, float32_item(centre));
    call.set_output(Centre ? 2 : 1, float32_item(power(variance + epsilon_of(call), -0.5)));
  }
}

Value lp_normalization(Call& call) {
  const Value x = call.input(0);
  const auto p = static_cast<float>(bounded(call.integer("p", 2), 1, "p"));
  return divided_unless_zero(x, norm(x, {call.axis(x.rank(), -1)}, p));
}

Value mean_variance_normalization(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  Axes axes = all_but_channels(x);
  if (call.has("axes")) {
    axes = distinct_axes(call.integers("axes"), x.rank());
  } else if (call.flag("across_channels")) {
    axes = identity_perm(x.rank());
  }
  const Value centred = x - mean(x, axes);
  return call.flag("normalize_variance", true)
             ? centred / (square_root(mean(square(centred), axes)) + 1e-9)
             : centred;
}

/// The sum over neighbouring channels is a pool along them.
Value local_response_normalization(Call& call) {
  const Value x = channels_last(call.input_of_rank(0, 2, any_rank));
  const std::int64_t size = bounded(call.integer("size"), 1, "size");
  const Value rows =
      reshape(square(x), {1, element_count(sizes(x.shape(), 0, x.rank() - 1)), x.size(-1), 1});
  const Window window{{}, {size, 1, 1, (size - 1) / 2, size / 2}};
  const Value average =
      reshape(call.builder().add(op::Pool{window, Pooling::PaddedAverage}, {rows}), x.shape());
  return channels_first(x * power(average * call.number("alpha", 1e-4F) + call.number("bias", 1.0F),
                                  -call.number("beta", 0.75F)));
}

Value image_scaler(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank) * call.number("scale", 1.0F);
  return call.has("bias") ? x + per_channel(vector_constant(call, call.numbers("bias")), x, "bias")
                          : x;
}

Value apply_scale(Call& call) {
  return call.input(0) * call.number("scale", 1.0F);
}

}  // namespace

Value normalise_from(Value x, int axis, op::Normalise how, Value scale, Value bias) {
  const Shape block = sizes(x.shape(), axis);
  const auto is_fusable = [&](Value parameter) {
    return parameter && parameter.rank() <= x.rank() &&
           with_rank(parameter, x.rank()).shape() == joined(Shape(axis, 1), block);
  };
  Values inputs{merge_axes(x, axis, x.rank())};
  for (Value* parameter : {&scale, &bias}) {
    if (!is_fusable(*parameter)) {
      break;
    }
    inputs.push_back(reshape(*parameter, {element_count(block)}));
    *parameter = {};
  }
  Value y = reshape(x.builder().add(how, inputs), x.shape());
  y = scale ? y * fitted(scale, x, "the scale") : y;
  return bias ? y + fitted(bias, x, "the bias") : y;
}

Value normalise_groups(Value x, std::int64_t groups, float epsilon, Value scale, Value bias) {
  if (groups < 1 || x.size(1) % groups != 0) {
    refuse("{} channels do not divide into {} groups", x.size(1), groups);
  }
  const Value y =
      normalise_from(regroup(x, 1, 2, {groups, x.size(1) / groups}), 2, {epsilon, true}, {}, {});
  return reshape(y, x.shape()) * per_channel(scale, x, "scale") + per_channel(bias, x, "bias");
}

Family normalisation_operators() {
  constexpr std::string_view layer = "axis epsilon stash_type";
  return {"Normalisation",
          {
              {"BatchNormalization",
               {1},
               5,
               "epsilon is_test momentum spatial training_mode",
               batch_normalization},
              {"GroupNormalization", {18}, 3, "epsilon num_groups stash_type", group_normalization},
              {"ImageScaler", {1, 9}, 1, "bias scale", image_scaler},
              {"InstanceNormalization", {1}, 3, "epsilon", instance_normalization},
              {"LayerNormalization", {17}, 3, layer, layer_normalization<true>},
              {"LpNormalization", {1}, 1, "axis p", lp_normalization},
              {"LRN", {1}, 1, "alpha beta bias size", local_response_normalization},
              {"MeanVarianceNormalization",
               {1},
               1,
               "across_channels axes normalize_variance",
               mean_variance_normalization},
              {"RMSNormalization", {23}, 2, layer, layer_normalization<false>},
              {"Scale", {1, 9}, 1, "scale", apply_scale},
              {"SimplifiedLayerNormalization",
               {1},
               2,
               layer,
               layer_normalization<false>,
               "Written by ONNX Runtime"},
          }};
}

}  // namespace ingot::compiler::importer
