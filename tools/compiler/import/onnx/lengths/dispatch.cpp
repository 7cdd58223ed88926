#include "compiler/import/onnx/lengths/dispatch.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "compiler/import/onnx/lengths/handlers.hpp"
#include "compiler/import/onnx/walker.hpp"

namespace ingot::compiler::importer {
namespace {

struct OwnHandler {
  SetsOutputs run;
  /// The inputs whose values decide a shape or an offset.
  std::vector<std::size_t> deciding = {};
};

const std::map<std::string_view, OwnHandler> own_handlers{
    {"Compress", {counted::compress, {1}}},
    {"Concat", {counted::concat}},
    {"ConstantOfShape", {counted::constant_of_shape, {0}}},
    {"CumProd", {[](Call& call) { counted::cumulate(call, Reduction::Product); }}},
    {"CumSum", {[](Call& call) { counted::cumulate(call, Reduction::Sum); }}},
    {"Expand", {counted::expand, {1}}},
    {"Gather", {counted::gather}},
    {"GatherElements", {counted::gather_elements}},
    {"GatherND", {counted::gather_nd}},
    {"NonMaxSuppression", {counted::suppress, {0, 1, 2, 3, 4}}},
    {"NonZero", {counted::non_zero, {0}}},
    {"Pad", {counted::pad, {1}}},
    {"Range", {counted::range, {0, 1}}},
    {"Reshape", {counted::reshape, {1}}},
    {"Scatter", {counted::scatter_elements}},
    {"ScatterElements", {counted::scatter_elements}},
    {"ScatterND", {counted::scatter_nd}},
    {"Shape", {counted::shape}},
    {"Size", {counted::size}},
    {"Slice", {counted::slice, {1, 2}}},
    {"Split", {counted::split, {1}}},
    {"Squeeze", {counted::squeeze}},
    {"Tile", {counted::tile, {1}}},
    {"TopK", {counted::top_k, {1}}},
    {"Unique", {counted::unique, {0}}},
};

/// Their handlers pass an input on without looking at it.
constexpr std::string_view passing = " Identity Loop MemcpyFromHost MemcpyToHost ";
/// These are traced, once their inputs agree in the counted axis.
constexpr std::string_view broadcasting =
    " Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less "
    "LessOrEqual Max Mean Min Mod Mul Or Pow Sub Sum Where Xor ";
/// These are traced as they are.
constexpr std::string_view traced =
    " Abs Acos Acosh ArgMax ArgMin Asin Asinh Atan Atanh BitCast BitwiseNot Cast CastLike Ceil "
    "Celu Clip Cos Cosh DequantizeLinear Dropout Einsum Elu Erf Exp Flatten Floor Gelu Gemm "
    "HardSigmoid HardSwish IsInf IsNaN LayerNormalization LeakyRelu Log LogSoftmax "
    "LpNormalization MatMul Mish Neg Not OneHot PRelu QuantizeLinear Reciprocal ReduceL1 "
    "ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
    "ReduceSumSquare Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softmax Softplus Softsign Sqrt "
    "Swish Tan Tanh ThresholdedRelu Transpose Unsqueeze ";

bool is_among(std::string_view names, std::string_view name) {
  return names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

Items reconciled(Items items) {
  BoundedList tensors;
  for (const Item& item : items) {
    tensors.push_back(item.bounded());
  }
  reconcile(tensors, true);
  for (std::size_t index = 0; index < items.size(); ++index) {
    items[index] = items[index].with(tensors[index]);
  }
  return items;
}

void run_on_counted(Call& call, const Operator& entry) {
  const Items inputs = counted::inputs_of(call);
  if (const auto own = own_handlers.find(entry.name); own != own_handlers.end()) {
    own->second.run(call);
  } else if (is_among(broadcasting, entry.name)) {
    counted::trace(call, entry, reconciled(inputs));
  } else if (is_among(traced, entry.name)) {
    counted::trace(call, entry, inputs);
    // Its handler has divided by the stand-in's size.
    if (entry.name == "ReduceMean" && inputs[0].value.type() != Type::Float32 && call.wants(0) &&
        !call.outputs()[0].is_counted()) {
      refuse("only a mean of float32 can run along an axis whose length depends on the data");
    }
  } else {
    refuse("the length of its input depends on the data, and this operator needs fixed sizes");
  }
}

}  // namespace

bool takes_counted_inputs(std::string_view name) {
  return own_handlers.count(name) != 0 || is_among(passing, name) || is_among(broadcasting, name) ||
         is_among(traced, name);
}

bool run_with_lengths(Call& call, const Operator& entry) {
  for (std::size_t index = 0; index < call.input_count(); ++index) {
    if (const Item item = call.item(index); item.is_counted() && !is_among(passing, entry.name)) {
      try {
        run_on_counted(call, entry);
      } catch (const Refusal& refusal) {
        call.refuse_data_dependent(item.count, refusal.what());
      }
      return true;
    }
  }
  const auto own = own_handlers.find(entry.name);
  if (own == own_handlers.end()) {
    return false;
  }
  for (const std::size_t index : own->second.deciding) {
    if (const Value x = call.item(index).value; x && x.count() != 0 && !x.is_constant()) {
      try {
        own->second.run(call);
      } catch (const DataDependent&) {
        throw;
      } catch (const Refusal& refusal) {
        call.refuse_data_dependent(x, refusal.what());
      }
      return true;
    }
  }
  return false;
}

void fix_proved_outputs(Call& call) {
  for (std::size_t index = 0; index < call.output_count(); ++index) {
    if (Item item = call.outputs()[index]; item.value && !item.is_counted()) {
      item.value = call.builder().symbols().proved(item.value);
      call.set_output(index, item);
    }
  }
}

}  // namespace ingot::compiler::importer
