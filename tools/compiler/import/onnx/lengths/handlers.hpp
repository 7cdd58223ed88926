#pragma once

// The handlers of the operators that read or make lengths, for nodes where those depend on the
// data.

#include <cstddef>
#include <vector>

#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/import/onnx/call.hpp"
#include "compiler/import/onnx/registry.hpp"

namespace ingot::compiler::importer::counted {

// trace.cpp

/// Runs the ordinary handler on stand-ins of fixed shape, and applies the primitives that it makes
/// to the true inputs. The handler must not use a size as a number.
void trace(Call& call, const Operator& entry, const Items& inputs);
Items inputs_of(const Call& call);

// shapes.cpp

/// Each element of an input.
std::vector<Size> sizes_in(const Call& call, std::size_t index);
/// A length from that input, which --max-length must bound if nothing else does.
Size with_bound(const Call& call, Size length, std::size_t index);

void shape(Call& call);
void size(Call& call);
void reshape(Call& call);
void squeeze(Call& call);
void expand(Call& call);
void tile(Call& call);
void constant_of_shape(Call& call);
void range(Call& call);

// cutting.cpp

void concat(Call& call);
void slice(Call& call);
void split(Call& call);
void pad(Call& call);
/// CumSum and CumProd, which cut and pad where they are reversed or exclusive.
void cumulate(Call& call, Reduction reduction);

// picking.cpp

void gather(Call& call);
void gather_elements(Call& call);
void gather_nd(Call& call);
void scatter_elements(Call& call);
void scatter_nd(Call& call);
void top_k(Call& call);
void non_zero(Call& call);
void compress(Call& call);
void unique(Call& call);
void suppress(Call& call);

inline Bounded input(const Call& call, std::size_t index) {
  return call.has_input(index) ? call.item(index).bounded() : Bounded(call.input(index));
}

}  // namespace ingot::compiler::importer::counted
