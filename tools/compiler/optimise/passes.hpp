#pragma once

// Each pass takes a valid graph and leaves one that computes the same, up to rounding.

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"
#include "compiler/target.hpp"

namespace ingot::compiler {

/// Runs every pass, in the order in which they help each other. Most layers will compute in
/// `precision`.
void optimise(Graph& graph, const Target& target, Type precision = Type::Float32);

/// Equal constants become one, and so do equal nodes of the same inputs.
void merge_duplicates(Graph& graph);
/// Drops x * 1 and x + 0, replaces small powers, and leaves broadcasting to the operator.
void simplify_arithmetic(Graph& graph);
/// An FFT cuts its own frames, windows them and gives their power. A short one becomes a matrix
/// product, where that is quicker.
void fuse_transforms(Graph& graph, const Target& target);
/// Finds the activations that exporters spell out: hard sigmoid, hard swish, swish and GELU.
void recognise_activations(Graph& graph);
/// Finds layer and root-mean-square normalisation, likewise.
void recognise_normalisation(Graph& graph);
/// A product of one-hot rows with a constant matrix becomes a gather of its rows.
void look_up_one_hot_products(Graph& graph);
/// A product with a constant matrix becomes a pointwise convolution, whose weights are packed.
void pack_matrix_products(Graph& graph);
/// Moves each transposition past the nodes that do not mind, until it meets its inverse.
void cancel_transposes(Graph& graph);
/// Merges reshapes and slices that follow each other, and picks the cheapest form of each movement.
void simplify_movement(Graph& graph);
/// Zeros around an image become the padding of the convolution that reads it.
void fold_padding(Graph& graph);
/// A constant scale or shift per channel, such as batch normalisation, joins the weights before it.
void fold_scale_and_shift(Graph& graph);
/// A convolution adds its residual and applies its activation before it stores a result.
void fuse_into_convolutions(Graph& graph);
/// Narrow convolutions of the same pixels become one, which fills the target's vectors, and takes
/// Winograd's input transform once.
void merge_siblings(Graph& graph, const Target& target, Type precision);
/// A first convolution reads the model's input as it comes: in planes, or as a frame of bytes.
void read_inputs_directly(Graph& graph);
/// Runs early the nodes that free more memory than they take.
void order_nodes(Graph& graph);
/// A constant that the plan computes is made just before its first reader.
void delay_constants(Graph& graph);

/// A product with a windowed Fourier basis becomes an FFT. That is no part of `optimise`, as an FFT
/// has no integer form.
void recognise_transforms(Graph& graph);

/// A convolution of a batch into which one axis was dealt, as TensorFlow spells dilation, becomes a
/// dilated one. It serves streaming, where the dealing would shift from run to run.
void recognise_dilation(Graph& graph);

/// Drops the channels that never vary or that nothing reads. It is no part of `optimise`, as it
/// needs a quantised graph in its integer form.
void remove_channels(Graph& graph);
/// Splits by its filters a convolution whose rows are too much work for --slice-work, or whose
/// weights are too large for --stage-weights. It runs last, on layers in their final types.
void split_layers(Graph& graph, const Options& options);

}  // namespace ingot::compiler
