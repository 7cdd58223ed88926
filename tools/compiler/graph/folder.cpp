#include "compiler/graph/folder.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/evaluate.hpp"
#include "compiler/graph/op_key.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// Roughly how many operations one element of the output takes.
std::int64_t terms_per_element(const Op& op, const std::vector<Tensor>& inputs) {
  if (const auto* pool = std::get_if<op::Pool>(&op)) {
    return pool->window.y.size * pool->window.x.size;
  }
  if (const auto* resize = std::get_if<op::Resize>(&op)) {
    return resize->y.taps * resize->x.taps;
  }
  if (std::holds_alternative<op::Conv>(op) || std::holds_alternative<op::Recurrent>(op)) {
    return inputs[1].count() / inputs[1].shape.front();
  }
  if (const auto* trees = std::get_if<op::TreeEnsemble>(&op)) {
    return 1 + trees->most_visits;
  }
  if (const auto* fft = std::get_if<op::Fft>(&op)) {
    constexpr std::int64_t terms_per_point = 32;
    return terms_per_point * fft->size / fft->bins;
  }
  const bool reads_row =
      std::holds_alternative<op::MatMul>(op) || std::holds_alternative<op::TopK>(op);
  return reads_row ? inputs[0].shape.back() : 1;
}

/// Whether a run takes about as long over the node as it would over reading its result.
bool is_cheap(const Node& node) {
  if (const auto* unary = node.as<op::Unary>()) {
    return unary->function <= UnaryFunction::Clamp;
  }
  if (const auto* binary = node.as<op::Binary>()) {
    return binary->function != BinaryFunction::Power;
  }
  return is_elementwise(node) || node.as<op::Expand>() != nullptr ||
         node.as<op::Reshape>() != nullptr || node.as<op::Transpose>() != nullptr ||
         node.as<op::Slice>() != nullptr || node.as<op::Concat>() != nullptr ||
         node.as<op::Pad>() != nullptr;
}

/// Small inputs count by their values, and large ones by where they lie.
std::string folding_key(const Op& op, const std::vector<Tensor>& inputs) {
  constexpr std::size_t most_copied = 64;
  std::string key = key_of(op);
  for (const Tensor& input : inputs) {
    key += name_of(input.type) + to_string(input.shape);
    if (input.data->size() <= most_copied) {
      key.append(reinterpret_cast<const char*>(input.data->data()), input.data->size());
    } else {
      key += fmt::format("{};", static_cast<const void*>(input.data.get()));
    }
  }
  return key;
}

}  // namespace

Folder::Folder(const Graph& graph)
    : graph_(graph), bytes_left_(limits::folded_bytes), work_left_(limits::folding_work) {
  for (const Tensor& tensor : graph.tensors) {
    allow(tensor.data == nullptr ? 0 : tensor.bytes());
  }
}

void Folder::allow(std::int64_t stored_bytes) {
  bytes_left_ += limits::folded_per_stored_byte * stored_bytes;
  work_left_ += limits::folding_work_per_stored_byte * stored_bytes;
}

Folder::Deferred Folder::measure(const Node& node, const Tensor& output) const {
  constexpr std::int64_t elements_per_step = 64;
  constexpr std::int64_t beyond_any_limit = std::int64_t{1} << 40;
  Deferred sizes{{}, elements_per_step, output.bytes()};
  for (const TensorId id : std::set(node.inputs.begin(), node.inputs.end())) {
    const auto found = deferred_.find(id);
    const bool is_stored = found == deferred_.end();
    sizes.stored += is_stored ? graph_[id].count() : found->second.stored;
    sizes.made += is_stored || found->second.data ? 0 : found->second.made;
  }
  sizes.stored = std::min(sizes.stored, beyond_any_limit);
  sizes.made = std::min(sizes.made, beyond_any_limit);
  return sizes;
}

bool Folder::defers(const Node& node, const std::vector<Tensor>& outputs) const {
  const Tensor& output = outputs.front();
  const Deferred sizes = measure(node, output);
  if (outputs.size() != 1) {
    return false;
  }
  if (sizes.made > output.bytes() && sizes.made > bytes_left_) {
    return true;
  }
  // For a small part of a large grid, a run would have to hold all of it.
  const bool shrinks = std::any_of(node.inputs.begin(), node.inputs.end(), [&](TensorId id) {
    return graph_[id].count() > 2 * output.count();
  });
  const std::int64_t most_stored =
      is_cheap(node) ? limits::stored_fill_bytes : limits::stored_table_bytes;
  return !shrinks && output.bytes() > most_stored && output.count() > 2 * sizes.stored;
}

void Folder::defer(const Node& node) {
  Deferred entry = measure(node, graph_[node.outputs.front()]);
  entry.node = node;
  deferred_.emplace(node.outputs.front(), std::move(entry));
}

const Node* Folder::deferred_node(TensorId id) const {
  const auto found = deferred_.find(id);
  return found == deferred_.end() ? nullptr : &found->second.node;
}

Folder::Data Folder::known_data(TensorId id) const {
  return graph_[id].data != nullptr ? graph_[id].data : deferred_.at(id).data;
}

Folder::Data Folder::data_of(TensorId id) {
  // A tensor's number is above those of all that it is made from.
  std::set<TensorId> needed;
  for (std::vector<TensorId> pending{id}; !pending.empty();) {
    const TensorId next = pending.back();
    pending.pop_back();
    if (known_data(next) == nullptr && needed.insert(next).second) {
      const std::vector<TensorId>& inputs = deferred_.at(next).node.inputs;
      pending.insert(pending.end(), inputs.begin(), inputs.end());
    }
  }
  for (const TensorId next : needed) {
    Deferred& entry = deferred_.at(next);
    entry.data = evaluate(entry.node, {graph_[next]}).front();
  }
  return known_data(id);
}

std::vector<Folder::Data> Folder::fold(const Node& node, const std::vector<Tensor>& outputs) {
  for (const TensorId id : node.inputs) {
    data_of(id);
  }
  return evaluate(node, outputs);
}

void Folder::spend(const Op& op, const std::vector<Tensor>& inputs,
                   const std::vector<Tensor>& outputs) {
  for (const Tensor& output : outputs) {
    bytes_left_ -= output.bytes();
  }
  if (bytes_left_ < 0) {
    refuse(
        "a constant of shape {} takes computed constants past the limit of {} MiB plus {} times "
        "the stored ones",
        to_string(outputs.front().shape), limits::folded_bytes >> 20,
        limits::folded_per_stored_byte);
  }
  work_left_ -= element_count({outputs.front().count(), terms_per_element(op, inputs)});
  for (const Tensor& input : inputs) {
    work_left_ -= input.bytes();
  }
  if (work_left_ < 0) {
    refuse("computing constants takes more work than the limit for a model of this size");
  }
}

std::vector<Folder::Data> Folder::evaluate(const Node& node, const std::vector<Tensor>& outputs) {
  std::vector<Tensor> inputs;
  inputs.reserve(node.inputs.size());
  for (const TensorId id : node.inputs) {
    inputs.push_back({graph_[id].type, graph_[id].shape, known_data(id)});
  }
  if (node.as<op::Reshape>() != nullptr) {
    return {inputs.front().data};
  }
  std::string key = folding_key(node.op, inputs);
  if (const auto found = folded_.find(key); found != folded_.end()) {
    return found->second.outputs;
  }
  spend(node.op, inputs, outputs);
  Graph lone;
  Node& only = lone.nodes.emplace_back(Node{node.op, {}, {}, node.name});
  for (const Tensor& input : inputs) {
    only.inputs.push_back(lone.tensors.size());
    lone.tensors.push_back(input);
  }
  for (const Tensor& output : outputs) {
    only.outputs.push_back(lone.tensors.size());
    lone.outputs.push_back({"", lone.tensors.size()});
    lone.tensors.push_back(output);
  }
  std::vector<Data> results;
  for (Array& array : Evaluator(lone).run({})) {
    results.push_back(std::make_shared<const Bytes>(std::move(array.bytes)));
  }
  folded_.emplace(std::move(key), Folded{std::move(inputs), results});
  return results;
}

}  // namespace ingot::compiler
