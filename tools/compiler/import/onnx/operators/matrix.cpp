#include "compiler/import/onnx/operators/matrix.hpp"

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/einsum.hpp"

namespace ingot::compiler::importer {
namespace {

Value apply_matmul(Call& call) {
  return matmul(call.input(0), call.input(1));
}

Value apply_gemm(Call& call) {
  return gemm(call, call.input(0), call.input(1), call.optional_input(2));
}

Value apply_einsum(Call& call) {
  return einsum(call, call.text("equation"), with_common_type(call, call.inputs()));
}

/// Caffe2 and the converters from Caffe leave out the Flatten before a fully connected layer.
Value as_matrix(const Call& call, Value x) {
  if (x.rank() == 2) {
    return x;
  }
  if (x.rank() == 0) {
    refuse("it needs matrices, but has a scalar");
  }
  call.repair("flattened an input to a matrix");
  return x.rank() == 1 ? unsqueeze(x, 0) : merge_axes(x, 1, x.rank());
}

/// Gaussian elimination with partial pivoting, on [batch, n, n].
Value determinant(Call& call) {
  const Value x = call.input_of_rank(0, 2, any_rank);
  if (x.size(-1) != x.size(-2)) {
    refuse("its matrices are not square");
  }
  Value rest = merge_axes(x, 0, x.rank() - 2);
  Value product = filled(call.builder(), Type::Float32, {rest.size(0), 1, 1}, 1);
  for (std::int64_t size = call.reserve_steps(x.size(-1)); size > 0; --size) {
    const Value best = reduce(Reduction::ArgMax, absolute(slice(rest, 2, 0, 1)), {1});
    const Value row = take_elements(rest, expand(best, {rest.size(0), 1, size}), 1);
    const Value pivot = slice(row, 2, 0, 1);
    product = product * select(equal(best, scalar_like(best, 0)), pivot, negative(pivot));
    if (size > 1) {
      const Value swapped =
          select(equal(along(iota(call, size), 1, 3), best), slice(rest, 1, 0, 1), rest);
      const Value below = slice(swapped, 1, 1, size - 1);
      rest = slice(below - divided_unless_zero(slice(below, 2, 0, 1), pivot) * row, 2, 1, size - 1);
    }
  }
  return reshape(product, sizes(x.shape(), 0, x.rank() - 2));
}

}  // namespace

Value gemm(const Call& call, Value a, Value b, Value c) {
  const auto scaled = [](Value x, float factor) {
    return factor == 1 ? x : convert(as_exact_float(x) * factor, x.type());
  };
  a = as_matrix(call, a);
  b = as_matrix(call, b);
  const Value y = scaled(matmul(call.flag("transA") ? swap_last_axes(a) : a,
                                call.flag("transB") ? swap_last_axes(b) : b),
                         call.number("alpha", 1.0F));
  const float beta = call.number("beta", 1.0F);
  return c && c.count() > 0 && beta != 0 ? y + scaled(fitted(c, y, "C"), beta) : y;
}

Family matrix_operators() {
  return {"Matrices",
          {
              {"Det", {11}, 1, "", determinant, "Unrolled"},
              {"Einsum", {12}, many, "equation", apply_einsum},
              {"Gemm", {1}, 3, "alpha beta broadcast transA transB", apply_gemm},
              {"MatMul", {1}, 2, "", apply_matmul},
          }};
}

}  // namespace ingot::compiler::importer
