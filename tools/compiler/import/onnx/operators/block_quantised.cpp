// ONNX Runtime's operators on weights that have a scale for each block, and may share bytes.

#include "compiler/import/onnx/operators/block_quantised.hpp"

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"

namespace ingot::compiler::importer {
namespace {

int bits_per_weight(const Call& call) {
  const std::int64_t bits = call.integer("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) {
    refuse("its weights have {} bits, but must have 2, 4 or 8", bits);
  }
  return static_cast<int>(bits);
}

/// Gives each field of `bits` bits a byte of its own along the last axis, the lowest first.
Value unpacked(const Call& call, Value bytes, int bits) {
  if (bytes.type() != Type::UInt8) {
    refuse("packed weights and zero points must be uint8, but {} came", name_of(bytes.type()));
  }
  if (bits == 8) {
    return bytes;
  }
  std::vector<std::uint8_t> shifts;
  for (int shift = 0; shift < 8; shift += bits) {
    shifts.push_back(static_cast<std::uint8_t>(shift));
  }
  const int last = normalise_axis(-1, bytes.rank());
  const Value shifted =
      binary(BinaryFunction::ShiftRight, unsqueeze(bytes, last + 1), vector_constant(call, shifts));
  const Value fields =
      merge_axes(both(shifted, scalar_like(bytes, (1 << bits) - 1)), last, last + 2);
  // Otherwise each run would compute the weights again.
  return fields.is_constant() ? fields.stored() : fields;
}

/// Older files store these matrices flat.
Value as_rows(Value x, std::int64_t rows, std::int64_t columns, std::string_view what) {
  if (x.count() != element_count({rows, columns})) {
    refuse("its {} have shape {}, but K, N, bits and block_size call for {} x {}", what,
           to_string(x.shape()), rows, columns);
  }
  return reshape(x, {rows, columns});
}

/// [N, K].
Value real_filters(const Call& call, std::int64_t filters, std::int64_t depth) {
  const int bits = bits_per_weight(call);
  const std::int64_t block_size = bounded(call.integer("block_size"), 1, "block_size");
  const std::int64_t blocks = ceil_divide(depth, block_size);
  if (block_size * bits % 8 != 0) {
    refuse("its blocks of {} weights of {} bits fill no whole bytes", block_size, bits);
  }
  const auto fields = [&](std::size_t index, std::int64_t stored, std::int64_t used,
                          std::string_view what) {
    const Value bytes = as_rows(call.input(index), filters, ceil_divide(stored * bits, 8), what);
    return as_float(slice(unpacked(call, bytes, bits), 1, 0, used));
  };
  const Value levels = fields(1, blocks * block_size, depth, "weights");
  const auto of_each_weight = [&](Value parameter) {
    return call.has_input(4)
               ? gather(parameter,
                        slice(reshape(call.input(4), {call.input(4).count()}), 0, 0, depth), 1)
               : spread_blocks(call, parameter, levels, 1, block_size);
  };
  const Value scales = of_each_weight(as_rows(call.input(2), filters, blocks, "scales"));
  if (!call.has_input(3)) {
    return (levels - (1 << (bits - 1))) * scales;
  }
  const Value zero_points = detail::is_float(call.input(3).type())
                                ? as_rows(call.input(3), filters, blocks, "zero points")
                                : fields(3, blocks, blocks, "zero points");
  return (levels - of_each_weight(zero_points)) * scales;
}

Value matmul_nbits(Call& call) {
  if (call.flag("weight_prepacked")) {
    refuse("its weights are packed for one GPU; use the model from before they were");
  }
  const std::int64_t filters = bounded(call.integer("N"), 1, "N");
  const std::int64_t depth = bounded(call.integer("K"), 1, "K");
  const Value weights = call.input(1).count() == 0
                            ? filled(call.builder(), Type::Float32, {filters, depth}, 0)
                            : real_filters(call, filters, depth);
  const Value y = matmul(call.input(0), swap_last_axes(weights));
  return call.has_input(5) ? y + fitted(call.input(5), y, "the bias") : y;
}

Value gather_block_quantized(Call& call) {
  const Value scales = call.input(2);
  Value levels = call.input_of_rank(0, scales.rank());
  Value zero_points = call.optional_input(3);
  int middle = 0;
  if (call.item(0).narrow_bits == 0) {
    const int bits = bits_per_weight(call);
    levels = unpacked(call, levels, bits);
    zero_points = zero_points ? slice(unpacked(call, zero_points, bits), -1, 0, scales.size(-1))
                              : zero_points;
    middle = 1 << (bits - 1);
  }
  const int axis = normalise_axis(call.integer("gather_axis", 0), levels.rank());
  const int blocked = normalise_axis(call.integer("quantize_axis", 1), levels.rank());
  const std::int64_t block_size = bounded(call.integer("block_size", 128), 1, "block_size");

  // An index that is out of range gives zeros.
  const Value given = convert(call.input(1), Type::Int64);
  const Value size = scalar_like(given, static_cast<double>(levels.size(axis)));
  const Value is_inside = both(at_most(negative(size), given), less(given, size));
  const Value indices = masked(is_inside, given, 0);

  // The table stays in bytes, and only what is picked from it becomes real.
  const Value picked = as_float(gather(levels, indices, axis));
  const auto of_each_picked = [&](Value parameter) {
    if (axis == blocked) {
      return gather(spread_blocks(call, parameter, levels, axis, block_size), indices, axis);
    }
    return spread_blocks(call, gather(parameter, indices, axis), picked,
                         blocked < axis ? blocked : blocked + indices.rank() - 1, block_size);
  };
  const Value centred =
      zero_points ? picked - as_float(of_each_picked(zero_points)) : picked - middle;
  const Shape trailing(static_cast<std::size_t>(levels.rank() - axis - 1), 1);
  return masked(reshape(is_inside, joined(indices.shape(), trailing)),
                centred * of_each_picked(scales), 0);
}

}  // namespace

Value spread_blocks(const Call& call, Value parameter, Value x, int axis, std::int64_t block_size) {
  Shape shape = x.shape();
  shape[axis] = ceil_divide(shape[axis], block_size);
  expect_shape(parameter, shape, "a scale or zero point");
  Shape positions(call.reserve_table({x.size(axis)}));
  for (std::int64_t index = 0; index < length(positions); ++index) {
    positions[index] = index / block_size;
  }
  return take(call, parameter, axis, positions);
}

Family block_quantised_operators() {
  return {
      "Weights quantised by blocks",
      {
          {"com.microsoft:GatherBlockQuantized",
           {1},
           4,
           "bits block_size gather_axis quantize_axis",
           gather_block_quantized,
           "Of integers, which the plan stores as bytes"},
          {"com.microsoft:MatMulNBits",
           {1},
           6,
           "K N accuracy_level bits block_size weight_prepacked",
           matmul_nbits,
           "2, 4 or 8 bits. The plan stores the weights as float32, or under `--int8` as bytes"},
      }};
}

}  // namespace ingot::compiler::importer
