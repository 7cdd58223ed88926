#pragma once

// A quantised graph arrives as float nodes between Dequantise and Quantise, whether it was imported
// or calibrated. These passes turn as much of that as they can into integer nodes.

#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

bool is_quantised(const Graph& graph);

/// Runs every pass below, in the order in which they help each other.
void make_integer(Graph& graph);

/// Gives each integer input and output the scale and zero point that the graph reads into it.
void describe_quantised_ports(Graph& graph);
/// Whether that input or output of the graph is Float32 and no part of its state.
bool may_become_integer(const Graph& graph, const Port& port);
/// Gives such ports that type, if the graph rounds them to it.
void quantise_ports(Graph& graph, Type type);
/// Removes the changes of sign that a file's UInt16 tensors brought, but for those at its ports.
void cancel_sign_flips(Graph& graph);
/// Moves Dequantise after, and Quantise before, the nodes that only move or pick elements.
void move_conversions(Graph& graph);
/// A recurrent node that only Quantise nodes read becomes integer, if each column of its weights is
/// whole multiples of a step, and its other inputs are quantised or constant.
void select_integer_recurrences(Graph& graph);
/// Whatever computes bytes from one tensor of bytes, element by element, becomes one table or none.
void fuse_lookups(Graph& graph);
/// A float node with quantised inputs and a quantised result becomes its integer form, which is
/// within one step of it. A node whose weights are not whole multiples of a scale stays as it is.
void select_integer_nodes(Graph& graph);

}  // namespace ingot::compiler
