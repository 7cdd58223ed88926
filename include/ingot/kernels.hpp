// Which kernels a program links: the argument of `Interpreter`.
//
//     using Spotter = ingot::Kernels<ingot::Kernel::Int8Conv, ingot::Kernel::Int8Softmax>;
//
// `ingot export` writes the list that a plan needs. A plan that needs a kernel beyond its
// interpreter's list is refused when it is opened, with `ErrorCode::missing_kernel`; export's
// --extra-kernels and --kernels-of leave room for such a plan.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstdint>

#include "ingot/detail/run/kernel_list.hpp"

// The kernels leave out members that are to be zero, which a user's -Wextra should not report.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#include "ingot/detail/steps/banded.hpp"
#include "ingot/detail/steps/binary.hpp"
#include "ingot/detail/steps/camera.hpp"
#include "ingot/detail/steps/camera_rows.hpp"
#include "ingot/detail/steps/conv.hpp"
#include "ingot/detail/steps/convert.hpp"
#include "ingot/detail/steps/copy.hpp"
#include "ingot/detail/steps/counted/compact.hpp"
#include "ingot/detail/steps/counted/concat.hpp"
#include "ingot/detail/steps/counted/copy.hpp"
#include "ingot/detail/steps/counted/gather.hpp"
#include "ingot/detail/steps/counted/length.hpp"
#include "ingot/detail/steps/counted/non_max_suppression.hpp"
#include "ingot/detail/steps/counted/non_zero.hpp"
#include "ingot/detail/steps/counted/reduce.hpp"
#include "ingot/detail/steps/counted/scatter.hpp"
#include "ingot/detail/steps/counted/top_k.hpp"
#include "ingot/detail/steps/depthwise.hpp"
#include "ingot/detail/steps/fft.hpp"
#include "ingot/detail/steps/float16/convolutions.hpp"
#include "ingot/detail/steps/float16/elementwise.hpp"
#include "ingot/detail/steps/float16/pool.hpp"
#include "ingot/detail/steps/float64.hpp"
#include "ingot/detail/steps/gather.hpp"
#include "ingot/detail/steps/global_average.hpp"
#include "ingot/detail/steps/int16/binary.hpp"
#include "ingot/detail/steps/int16/conv.hpp"
#include "ingot/detail/steps/int16/depthwise.hpp"
#include "ingot/detail/steps/int16/global_average.hpp"
#include "ingot/detail/steps/int16/hard_swish.hpp"
#include "ingot/detail/steps/int16/lookup.hpp"
#include "ingot/detail/steps/int16/magnitude.hpp"
#include "ingot/detail/steps/int16/mat_mul.hpp"
#include "ingot/detail/steps/int16/normalise.hpp"
#include "ingot/detail/steps/int16/pool.hpp"
#include "ingot/detail/steps/int16/quantise.hpp"
#include "ingot/detail/steps/int16/recurrent.hpp"
#include "ingot/detail/steps/int16/rescale.hpp"
#include "ingot/detail/steps/int16/resize.hpp"
#include "ingot/detail/steps/int16/softmax.hpp"
#include "ingot/detail/steps/int8/binary.hpp"
#include "ingot/detail/steps/int8/conv.hpp"
#include "ingot/detail/steps/int8/dense_by_rows.hpp"
#include "ingot/detail/steps/int8/depthwise.hpp"
#include "ingot/detail/steps/int8/global_average.hpp"
#include "ingot/detail/steps/int8/lookup.hpp"
#include "ingot/detail/steps/int8/pool.hpp"
#include "ingot/detail/steps/int8/quantise.hpp"
#include "ingot/detail/steps/int8/resize.hpp"
#include "ingot/detail/steps/int8/softmax.hpp"
#include "ingot/detail/steps/mat_mul.hpp"
#include "ingot/detail/steps/normalise.hpp"
#include "ingot/detail/steps/overwrite.hpp"
#include "ingot/detail/steps/pool.hpp"
#include "ingot/detail/steps/read_rows.hpp"
#include "ingot/detail/steps/recurrent.hpp"
#include "ingot/detail/steps/reduce.hpp"
#include "ingot/detail/steps/resize.hpp"
#include "ingot/detail/steps/scatter.hpp"
#include "ingot/detail/steps/select.hpp"
#include "ingot/detail/steps/softmax.hpp"
#include "ingot/detail/steps/top_k.hpp"
#include "ingot/detail/steps/tree_ensemble.hpp"
#include "ingot/detail/steps/unary.hpp"
#include "ingot/detail/steps/winograd.hpp"
#pragma GCC diagnostic pop

namespace ingot {

/// A kind of step, by the name that `ingot inspect` shows. Plans store these numbers, so they never
/// change.
enum class Kernel : std::uint8_t {
  Conv = 1,             ///< A float convolution, or a matrix product with constant weights.
  Depthwise,            ///< A float convolution with one filter for each channel.
  Winograd,             ///< A float 3x3 convolution by Winograd's method.
  MatMul,               ///< A float product of two computed matrices.
  Pool,                 ///< Float max or average pooling.
  GlobalAverage,        ///< The float mean of an image's pixels.
  Resize,               ///< Resizing by tables, of any type but int8.
  Unary,                ///< A function of each element, or a copy of pixels.
  Binary,               ///< Arithmetic, logic or a comparison of two tensors.
  Select,               ///< One of two elements, by a condition.
  Convert,              ///< A change of element type.
  Reduce,               ///< A sum, product, mean or extreme along axes, or a running one.
  Softmax,              ///< Float softmax, or its logarithm.
  Normalise,            ///< Layer, instance, group or RMS normalisation.
  TopK,                 ///< The largest or smallest few, with their indices.
  Copy,                 ///< Transposing, slicing, padding, concatenating or broadcasting.
  Gather,               ///< Reading at indices.
  Scatter,              ///< Writing at indices.
  Recurrent,            ///< An RNN, GRU or LSTM.
  ReadRows,             ///< Asking the caller for rows of an input.
  Int8Conv,             ///< An int8 convolution, or a matrix product with constant weights.
  Int8Depthwise,        ///< An int8 convolution with one filter for each channel.
  Int8Binary,           ///< int8 Add, Mul or PRelu.
  Int8Pool,             ///< int8 max or average pooling.
  Int8GlobalAverage,    ///< The int8 mean of an image's pixels.
  Int8Resize,           ///< int8 resizing.
  Int8Softmax,          ///< int8 softmax.
  Lookup,               ///< A function of bytes from a table, or a copy of pixels of bytes.
  Quantise,             ///< From float to int8.
  Dequantise,           ///< From int8 to float.
  Float64Unary,         ///< As Unary, in float64.
  Float64Binary,        ///< As Binary, in float64.
  Float64Reduce,        ///< As Reduce, in float64.
  Float64Scatter,       ///< As a Scatter that combines, in float64.
  ScalarMatMul,         ///< As MatMul, in float64 or wide integers.
  SquaredDistance,      ///< The squared distances between two sets of vectors.
  Float16Conv,          ///< As Conv, in float16.
  Float16Depthwise,     ///< As Depthwise, in float16.
  Float16Winograd,      ///< As Winograd, in float16.
  Float16Pool,          ///< As Pool, in float16.
  Float16Unary,         ///< A piecewise activation, in float16.
  Float16Binary,        ///< Arithmetic of two tensors, in float16.
  Float16Convert,       ///< From float32 to float16, which must not overflow, or back.
  Int16Quantise,        ///< From float to int16.
  Int16Dequantise,      ///< From int16 to float.
  Int16Conv,            ///< A convolution or dense layer that reads or writes int16.
  Int16Depthwise,       ///< A depthwise convolution that reads or writes int16.
  Int16Binary,          ///< Add, Mul, PRelu, Min or Max, of int8 or int16.
  Int16Magnitude,       ///< The root of two squares, of int8 or int16.
  Int16Rescale,         ///< A change of scale or width, or a copy of int16 pixels.
  Int16HardSwish,       ///< Hard-swish with a slope for each channel, of int8 or int16.
  Int16Lookup,          ///< A function of int8 or int16, interpolated in a table.
  Int16Pool,            ///< int16 max pooling, or averages and sums of int8 or int16.
  Int16GlobalAverage,   ///< The mean of an image's pixels, of int8 or int16.
  Int16Resize,          ///< Resizing of int8 or int16.
  Int16Softmax,         ///< Softmax of int8 or int16.
  Overwrite,            ///< A Scatter of quantised values, which does not combine them.
  Int16Recurrent,       ///< An RNN, GRU or LSTM in integers.
  Int16MatMul,          ///< A product of two activations, in integers.
  Int16Normalise,       ///< Layer or RMS normalisation, in integers.
  Camera,               ///< Converting, turning and resizing a camera's frame.
  CameraRows,           ///< The same, asking the caller for its rows.
  Length,               ///< Holding a length that depends on the data to its bound.
  NonZero,              ///< The positions at which a mask is true.
  NonMaxSuppression,    ///< The best boxes that do not overlap better ones.
  CountedCopy,          ///< As Copy, of as many rows as the data decides.
  CountedGather,        ///< Likewise as Gather.
  CountedScatter,       ///< Likewise as Scatter.
  CountedConcat,        ///< Joining such rows.
  CountedReduce,        ///< As Reduce, along such rows.
  CountedTopK,          ///< As TopK, where the data decides the length or k.
  Compact,              ///< Giving such rows the model's layout, and an output its true shape.
  Fft,                  ///< A fast Fourier transform of frames, perhaps windowed, or its power.
  Banded,               ///< A float product with constant weights that lie in short runs.
  TreeEnsemble,         ///< Decision trees, with their scores and the best label.
  Float64TreeEnsemble,  ///< The same, in float64.
  Int8DenseByRows,      ///< An int8 dense layer that sums an image's rows as they come.
};

inline namespace INGOT_BUILD {
inline namespace INGOT_ISA {

/// The instruction set that this translation unit's kernels are built for.
inline constexpr const char* instruction_set = INGOT_ISA_NAME;

/// These kinds and no others, in any order.
template <Kernel... kinds>
using Kernels = detail::KernelList<static_cast<detail::schema::Op>(kinds)...>;
using AllKernels = detail::EveryKernel;

}  // namespace INGOT_ISA
}  // namespace INGOT_BUILD
}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
