#include <cmath>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/onnx/operators/movement.hpp"

namespace ingot::compiler::importer {
namespace {

std::int64_t quotient(std::int64_t whole, std::int64_t parts, std::string_view what) {
  if (parts < 1 || whole % parts != 0) {
    refuse("{} of {} does not divide among {} heads", what, whole, parts);
  }
  return whole / parts;
}

/// [batch, time, heads x size] -> [batch, time, heads, size].
Value cut_heads(Value x, std::int64_t heads) {
  return regroup(x, 2, 3, {heads, quotient(x.size(2), heads, "a width")});
}

/// [batch, heads, time, size], from that or from three axes and the attribute `heads`.
Value by_head(const Call& call, Value x, std::string_view heads) {
  return x.rank() == 4 ? x : move_axis(cut_heads(x, call.integer(heads)), 2, 1);
}

Value join_heads(Value x) {
  return merge_axes(move_axis(x, 1, 2), 2, 4);
}

/// A product per head, where a group of the first's heads shares each of the second's.
Value grouped_matmul(Value a, Value b) {
  const std::int64_t group = quotient(a.size(1), b.size(1), "a count");
  const Value y = matmul(regroup(a, 1, 3, {b.size(1), group * a.size(2)}), b);
  return regroup(y, 1, 3, {a.size(1), a.size(2)});
}

double scale_of(const Call& call, Value query) {
  const float given = call.number("scale", 0.0F);
  return given != 0 ? given : 1 / std::sqrt(static_cast<double>(query.size(-1)));
}

Value scores_of(const Call& call, Value query, Value key) {
  return grouped_matmul(query * scale_of(call, query), swap_last_axes(key));
}

Value after_past(Value past, Value x) {
  return past ? concat({past, x}, 2) : x;
}

/// Adds `penalty` to the scores that are not allowed.
Value restricted(Value scores, Value allowed, float penalty = -infinity) {
  const Value bias = masked(allowed, scalar_like(scores, 0), penalty);
  return scores + fitted(bias, scores, "the mask");
}

/// Query i sees the keys up to i + past.
Value causal(const Call& call, Value scores, std::int64_t past) {
  const Value newest = unsqueeze(iota(call, scores.size(2)), 1) + static_cast<double>(past);
  return restricted(scores, at_most(iota(call, scores.size(3)), newest));
}

/// Whether each key is among the first lengths[b] of its member b of the batch.
Value within(const Call& call, Value scores, Value lengths) {
  return less(iota(call, scores.size(3)), along(convert(lengths, Type::Int64), 0, 4));
}

Value with_standard_masks(const Call& call, Value scores) {
  if (call.has_input(3)) {
    const Value given = call.input_of_rank(3, 1, 4);
    const bool is_bool = given.type() == Type::Bool;
    const Value mask =
        pad_axis(is_bool ? given : as_float(given), -1, 0,
                 bounded(scores.size(3) - given.size(-1), 0, "the keys beyond the mask"),
                 is_bool ? 0 : -infinity);
    scores = is_bool ? restricted(scores, mask) : scores + fitted(mask, scores, "the mask");
  }
  if (call.flag("is_causal")) {
    scores = causal(call, scores, call.has_input(4) ? call.input(4).size(2) : 0);
  }
  return call.has_input(6) ? restricted(scores, within(call, scores, call.input(6))) : scores;
}

void attention(Call& call) {
  const auto heads_of = [&](std::size_t index, std::string_view heads) {
    return by_head(call, call.input_of_rank(index, 3, 4), heads);
  };
  const Value key = after_past(call.optional_input(4), heads_of(1, "kv_num_heads"));
  const Value value = after_past(call.optional_input(5), heads_of(2, "kv_num_heads"));
  Value scores = scores_of(call, heads_of(0, "q_num_heads"), key);
  if (const float cap = call.number("softcap", 0.0F); cap > 0) {
    scores = hyperbolic_tangent(scores / cap) * cap;
  }
  const Value allowed = with_standard_masks(call, scores);
  const Value weights = softmax(allowed, -1);
  const Value y = grouped_matmul(weights, value);
  call.set_output(0, call.input(0).rank() == 3 ? join_heads(y) : y);
  call.set_output(1, key);
  call.set_output(2, value);
  const Values stages{scores, scores, allowed, weights};
  call.set_output(3, stages[normalise_axis(call.integer("qk_matmul_output_mode", 0), 4)]);
}

Value flex_attention(Call& call) {
  const auto modified = [&](std::string_view name, Value x) {
    if (!call.has(name)) {
      return x;
    }
    const Items results = call.run(call.graph(name), {Item::of(x)});
    expect_count(results.size(), 1, name);
    expect_shape(results[0].tensor(), x.shape(), name);
    return results[0].value;
  };
  const Value scores = scores_of(call, call.input_of_rank(0, 4), call.input_of_rank(1, 4));
  return grouped_matmul(modified("prob_mod", softmax(modified("score_mod", scores), -1)),
                        call.input_of_rank(2, 4));
}

/// What ONNX Runtime's fused operators do once they have heads. The mask holds a length per member
/// of the batch, or 1 for each key that takes part.
Value fused_attention(const Call& call, const Values& heads, Value mask, Value bias) {
  Value scores = scores_of(call, heads[0], heads[1]);
  scores = bias ? scores + fitted(bias, scores, "attention_bias") : scores;
  if (mask) {
    if (mask.rank() == 1) {
      expect_shape(mask, {scores.size(0)}, "the mask");
    }
    const Value allowed = mask.rank() == 1
                              ? within(call, scores, mask)
                              : regroup(convert(mask, Type::Bool), 1, 1,
                                        Shape(bounded(4 - mask.rank(), 0, "the mask's rank"), 1));
    scores = restricted(scores, allowed, call.number("mask_filter_value", -10000.0F));
  }
  if (call.flag("unidirectional")) {
    scores = causal(call, scores, scores.size(3) - scores.size(2));
  }
  return join_heads(grouped_matmul(softmax(scores, -1), heads[2]));
}

void projecting_attention(Call& call) {
  if (call.flag("do_rotary") || call.flag("past_present_share_buffer")) {
    refuse("do_rotary and past_present_share_buffer are not supported");
  }
  Value packed = matmul(call.input_of_rank(0, 3), call.input_of_rank(1, 2));
  packed = call.has_input(2) ? packed + fitted(call.input(2), packed, "the bias") : packed;
  const Shape widths = call.has("qkv_hidden_sizes") ? call.integers("qkv_hidden_sizes")
                                                    : Shape(3, packed.size(2) / 3);
  expect_count(widths.size(), 3, "qkv_hidden_sizes");
  Values heads = split(packed, 2, widths);
  for (std::int64_t index = 0; index < 3; ++index) {
    heads[index] = by_head(call, heads[index], "num_heads");
    if (index > 0 && call.has_input(4)) {
      heads[index] = after_past(element(call.input(4), 0, index - 1), heads[index]);
    }
  }
  call.set_output(0, fused_attention(call, heads, call.optional_input(3), call.optional_input(5)));
  if (call.wants(1)) {
    call.set_output(1, stack({heads[1], heads[2]}, 0));
  }
}

void multi_head_attention(Call& call) {
  Values heads;
  std::int64_t biased = 0;
  for (std::size_t index = 0; index < 3; ++index) {
    Value x = call.input_of_rank(index, 3, index == 0 ? 3 : 4);
    // Keys and values that come as heads already have their bias.
    if (call.has_input(3) && x.rank() == 3) {
      x = x + slice(call.input_of_rank(3, 1), 0, biased, x.size(2));
      biased += x.size(2);
    }
    x = by_head(call, x, "num_heads");
    heads.push_back(index == 0 ? x : after_past(call.optional_input(5 + index), x));
  }
  call.set_output(0, fused_attention(call, heads, call.optional_input(4), call.optional_input(5)));
  call.set_output(1, heads[1]);
  call.set_output(2, heads[2]);
}

/// Input 0 with its first pairs of features turned. Cosines and sines are [batch, time, pairs].
Value rotate(const Call& call, Value cosines, Value sines) {
  const Value given = call.input_of_rank(0, 3, 4);
  const std::int64_t pairs = bounded(cosines.size(-1), 1, "the caches' last size");
  const std::int64_t stated = call.integer("rotary_embedding_dim", 0);
  expect_count(pairs, stated == 0 ? pairs : stated / 2, "the caches' last axis");
  const std::int64_t heads = call.integer("num_heads", 0);
  const Value x = given.rank() == 4
                      ? given
                      : cut_heads(given, heads != 0 ? heads : given.size(2) / (2 * pairs));
  const Values parts = split(x, 3, {2 * pairs, x.size(3) - 2 * pairs});
  const int pair_axis = call.flag("interleaved") ? 4 : 3;
  const Value turning = regroup(parts[0], 3, 4, pair_axis == 4 ? Shape{pairs, 2} : Shape{2, pairs});
  const auto spread = [&](Value first, Value second) {
    const int head_axis = given.rank() == 4 ? 1 : 2;
    return fitted(stack({unsqueeze(first, head_axis), unsqueeze(second, head_axis)}, pair_axis),
                  turning, "a cache");
  };
  const Value turned = turning * spread(cosines, cosines) +
                       reversed(turning, pair_axis) * spread(negative(sines), sines);
  return reshape(concat({merge_axes(turned, 3, 5), parts[1]}, 3), given.shape());
}

Value rotary_embedding(Call& call) {
  const auto angles = [&](std::size_t index) {
    return call.has_input(3) ? gather(call.input_of_rank(index, 2), call.input_of_rank(3, 2), 0)
                             : call.input_of_rank(index, 3);
  };
  return rotate(call, angles(1), angles(2));
}

/// Its positions may also be a single number: that of the first token.
Value fused_rotary_embedding(Call& call) {
  if (call.number("scale", 1.0F) != 1 || call.flag("is_packed_batching")) {
    refuse("scale and is_packed_batching are not supported");
  }
  Value positions = convert(call.input_of_rank(1, 0, 2), Type::Int64);
  if (positions.rank() < 2) {
    positions = reshape(positions, {1, 1}) + iota(call, call.input(0).size(-2));
  }
  return rotate(call, gather(call.input_of_rank(2, 2), positions, 0),
                gather(call.input_of_rank(3, 2), positions, 0));
}

void linear_attention(Call& call) {
  const std::string_view rule =
      call.choice("update_rule", {"gated_delta", "linear", "gated", "delta"});
  const std::int64_t heads = call.integer("kv_num_heads");
  const Value query = by_head(call, call.input_of_rank(0, 3), "q_num_heads");
  const Value key = by_head(call, call.input_of_rank(1, 3), "kv_num_heads");
  const Value value = by_head(call, call.input_of_rank(2, 3), "kv_num_heads");
  const Value decay = rule.substr(0, 5) == "gated"
                          ? exponential(move_axis(cut_heads(call.input_of_rank(4, 3), heads), 1, 3))
                          : Value();
  const Value rate = rule.find("delta") != std::string_view::npos
                         ? unsqueeze(swap_last_axes(call.input_of_rank(5, 3)), 3)
                         : Value();
  const Shape shape{key.size(0), heads, key.size(3), value.size(3)};
  Value state = call.has_input(3) ? call.input(3) : filled(call.builder(), Type::Float32, shape, 0);
  expect_shape(state, shape, "past_state");
  Values outputs;
  for (std::int64_t time = 0, steps = call.reserve_steps(query.size(2)); time < steps; ++time) {
    call.reserve_steps(1);
    const Value row = slice(key, 2, time, 1);
    Value update = slice(value, 2, time, 1);
    state = decay ? state * slice(decay, 3, time, 1) : state;
    update = rate ? slice(rate, 2, time, 1) * (update - matmul(row, state)) : update;
    state = state + swap_last_axes(row) * update;
    outputs.push_back(grouped_matmul(slice(query, 2, time, 1), state));
  }
  call.set_output(0, join_heads(concat(outputs, 2) * scale_of(call, query)));
  call.set_output(1, state);
}

}  // namespace

Family attention_operators() {
  return {"Attention",
          {
              {"Attention",
               {23},
               7,
               "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap "
               "softmax_precision",
               attention},
              {"LinearAttention",
               {27},
               6,
               "chunk_size kv_num_heads q_num_heads scale update_rule",
               linear_attention,
               "Unrolled"},
              {"RotaryEmbedding",
               {23},
               4,
               "interleaved num_heads rotary_embedding_dim",
               rotary_embedding},
              {"ai.onnx.preview:FlexAttention",
               {1},
               3,
               "prob_mod scale score_mod softmax_precision",
               flex_attention},
              {"com.microsoft:Attention",
               {1},
               6,
               "do_rotary mask_filter_value num_heads past_present_share_buffer qkv_hidden_sizes "
               "rotary_embedding_dim scale unidirectional",
               projecting_attention,
               "No rotation or shared buffer"},
              {"com.microsoft:MultiHeadAttention",
               {1},
               8,
               "mask_filter_value num_heads scale unidirectional",
               multi_head_attention,
               "No packed inputs or shared buffer"},
              {"com.microsoft:RotaryEmbedding",
               {1},
               4,
               "interleaved is_packed_batching num_heads rotary_embedding_dim scale",
               fused_rotary_embedding,
               "No scale or packed batches"},
          }};
}

}  // namespace ingot::compiler::importer
