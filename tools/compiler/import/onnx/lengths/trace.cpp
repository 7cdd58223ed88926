// Lets an operator's ordinary handler serve for counted inputs. Each stand-in has a prime size
// that no other axis shares, by which the counted axis is found again after any reshape.

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "compiler/import/onnx/lengths/handlers.hpp"
#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/walker.hpp"

namespace ingot::compiler::importer::counted {
namespace {

bool has_multiple(const Shape& shape, std::int64_t prime) {
  return std::any_of(shape.begin(), shape.end(),
                     [&](std::int64_t size) { return size != 0 && size % prime == 0; });
}

std::int64_t unused_prime(const Items& inputs) {
  for (const std::int64_t prime : {101, 103, 107, 109, 113, 127, 131, 137, 139, 149}) {
    if (std::none_of(inputs.begin(), inputs.end(), [&](const Item& item) {
          return item.value && has_multiple(item.value.shape(), prime);
        })) {
      return prime;
    }
  }
  refuse("its inputs have too many different sizes beside one that depends on the data");
}

class Replay {
 public:
  Replay(Builder& builder, std::int64_t prime) : builder_(builder), prime_(prime) {}

  Item stand_in(const Item& item) {
    Shape shape = item.bounded().bounds();
    shape[item.counted_axis] = prime_;
    Builder::check_size(item.value.type(), shape);
    builder_.graph().tensors.push_back({item.value.type(), shape});
    const TensorId id = builder_.graph().tensors.size() - 1;
    meanings_[id] = counted_ = item.bounded();
    return item.with(builder_.value(id));
  }

  Bounded meaning_of(TensorId id) const {
    if (const auto found = meanings_.find(id); found != meanings_.end()) {
      return found->second;
    }
    const Value x = builder_.value(id);
    if (!has_multiple(x.shape(), prime_)) {
      return x;
    }
    // No node is made for a result that another axis leaves empty.
    const auto axis = std::find(x.shape().begin(), x.shape().end(), prime_) - x.shape().begin();
    if (x.count() != 0 || axis == x.rank()) {
      refuse_length();
    }
    Shape shape = x.shape();
    shape.erase(shape.begin() + axis);
    shape.insert(shape.begin(), counted_.rows.size(0));
    return {builder_.constant({x.type(), shape}), static_cast<int>(axis), counted_.count};
  }

  void apply(Node node) {
    const auto is_replaced = [&](TensorId id) { return meanings_.count(id) != 0; };
    if (std::none_of(node.inputs.begin(), node.inputs.end(), is_replaced)) {
      builder_.graph().nodes.push_back(std::move(node));
      return;
    }
    BoundedList inputs;
    for (const TensorId id : node.inputs) {
      inputs.push_back(meaning_of(id));
    }
    if (node.outputs.size() != 1) {
      refuse_length();
    }
    const Bounded result = result_of(node, inputs);
    meanings_[node.outputs[0]] = result;
  }

 private:
  [[noreturn]] static void refuse_length() {
    refuse("with these attributes, it needs a fixed size where the length depends on the data");
  }

  Bounded result_of(const Node& node, const BoundedList& inputs) const {
    const Bounded& x = inputs.front();
    const Shape& shape = builder_.graph()[node.outputs[0]].shape;
    if (node.as<op::Reshape>() != nullptr && x.is_counted()) {
      const auto is_counted = [&](std::int64_t size) { return size % prime_ == 0; };
      if (std::count_if(shape.begin(), shape.end(), is_counted) != 1) {
        refuse_length();
      }
      const auto axis = std::find_if(shape.begin(), shape.end(), is_counted) - shape.begin();
      return lengths::reshaped(x, shape, static_cast<int>(axis));
    }
    if (const auto* part = node.as<op::Slice>();
        part != nullptr && x.is_counted() &&
        (part->steps[x.axis] != 1 ||
         shape[x.axis] != builder_.graph()[node.inputs[0]].shape[x.axis])) {
      refuse_length();
    }
    Bounded result = lengths::apply(node.op, inputs);
    if (!result.is_counted() && has_multiple(shape, prime_)) {
      refuse_length();
    }
    return result;
  }

  Builder& builder_;
  std::int64_t prime_;
  /// One of the true inputs.
  Bounded counted_;
  std::unordered_map<TensorId, Bounded> meanings_;
};

}  // namespace

Items inputs_of(const Call& call) {
  Items items;
  for (std::size_t index = 0; index < call.input_count(); ++index) {
    items.push_back(call.item(index));
  }
  return items;
}

void trace(Call& call, const Operator& entry, const Items& inputs) {
  Replay replay(call.builder(), unused_prime(inputs));
  Visit visit{&call.node(), inputs};
  for (Item& item : visit.inputs) {
    item = item.is_counted() ? replay.stand_in(item) : item;
  }
  std::deque<Node>& nodes = call.builder().graph().nodes;
  const auto first = static_cast<std::ptrdiff_t>(nodes.size());
  Call traced = call.with_inputs(visit);
  run_handler(traced, entry);

  std::vector<Node> made(std::make_move_iterator(nodes.begin() + first),
                         std::make_move_iterator(nodes.end()));
  nodes.erase(nodes.begin() + first, nodes.end());
  for (Node& node : made) {
    replay.apply(std::move(node));
  }
  for (std::size_t index = 0; index < call.output_count(); ++index) {
    if (const Item& item = traced.outputs()[index]; item && call.wants(index)) {
      call.set_output(index, item.with(replay.meaning_of(item.value.id())));
    }
  }
}

}  // namespace ingot::compiler::importer::counted
