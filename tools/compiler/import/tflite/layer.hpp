#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/tflite/file.hpp"

namespace ingot::compiler::importer::tflite {

/// Where in its file an operator is.
struct Site {
  std::shared_ptr<const File> file;
  std::int64_t subgraph = 0;
  const schema::Operator* node = nullptr;
};

/// Lets values and items stand in one list. A complex tensor is a sequence of its two parts.
struct Operand : Item {
  Operand() = default;
  Operand(Item item) : Item(std::move(item)) {}
  Operand(Value x) : Item(x ? Item::of(x) : Item()) {}
};
using Operands = std::vector<Operand>;

/// What a handler gives. A float where the file has quantised integers is rounded to them.
struct Results {
  Results(Value x) : items{Operand(x)} {}
  Results(Item item) : items{std::move(item)} {}
  Results(Items all) : items(std::move(all)) {}
  Results(const Values& all);

  Items items;
};

/// An attribute of one of ONNX's operators.
Attribute attribute(std::string name, Shape integers);
inline Attribute attribute(std::string name, std::int64_t integer) {
  return attribute(std::move(name), Shape{integer});
}

/// One operator, as its handler sees it. A quantised one is read as its definition: dequantise,
/// compute in float, quantise. A later stage finds the integer steps in that.
class Layer {
 public:
  Layer(Call& call, const Site& site) : call_(call), site_(site) {}

  const Call& call() const { return call_; }
  Builder& builder() const { return call_.builder(); }

  /// Those that the file leaves out have their defaults.
  template <class Options>
  const Options& options() const {
    const auto* stored = site_.node->options();
    const schema::Options kind = site_.node->options_type();
    if (stored == nullptr || kind == schema::Options::NONE) {
      return *static_cast<const Options*>(empty_table());
    }
    if (kind != schema::OptionsTraits<Options>::enum_value) {
      refuse("it has the options of another operator");
    }
    return *static_cast<const Options*>(stored);
  }
  Span<const std::byte> custom_options() const {
    return site_.file->custom_options_of(*site_.node);
  }

  std::size_t input_count() const { return call_.input_count(); }
  bool has(std::size_t index) const;
  const schema::Tensor& declared(std::size_t index) const;
  const schema::Tensor& declared_output(std::size_t index = 0) const;
  Encoding encoding(std::size_t index) const;

  /// An input in its own type.
  Item stored(std::size_t index) const;
  /// The numbers that it stands for.
  Item real(std::size_t index) const { return dequantised(stored(index), index); }
  /// For an operator that moves, picks or blends elements. TFLite's take the integers as they are,
  /// whatever scale the first output has; where it has another, a note says so.
  Item like_output(std::size_t index) const;
  /// The numbers that those would stand for in that output.
  Item real_like_output(std::size_t index) const;
  /// As `real`, of a fixed shape with so many axes.
  Value input(std::size_t index, int least_rank = 0, int most_rank = any_rank) const;
  /// An input of integers, as Int64.
  Item indices(std::size_t index) const;
  /// A list of integers that must be known now.
  Shape known(std::size_t index) const { return call_.known_integers(index); }
  /// The reals of a bias, whose integers are in units of the scales of two other inputs together.
  /// Zeros if it is absent.
  Value bias(std::size_t index, std::int64_t count, std::size_t left, std::size_t right) const;

  /// What `x` stands for, if it is encoded as that input is.
  Item dequantised(const Item& x, std::size_t index) const;
  /// `x` as the tensor holds it: rounded if that is quantised and `x` is real.
  Item encoded(const Item& x, const schema::Tensor& target) const;
  /// A scalar that stands for zero in that tensor.
  Value zero_of(const schema::Tensor& target) const;

  /// The variable that is that input or output, which a layer may hold in a shape of its own.
  Value recall(std::size_t index, const Shape& shape) const;
  void remember(std::size_t index, Value x) const;
  Value recall_output() const;
  /// What a variable that is like that tensor starts as.
  Value blank(const schema::Tensor& like, const Shape& shape) const;

  Value integers(const Shape& values) const { return vector_constant(call_, values); }
  Item onnx(std::string_view type, const Operands& inputs,
            const std::vector<Attribute>& attributes = {}) const {
    return call_.apply(type, {inputs.begin(), inputs.end()}, attributes, 1).front();
  }

  void finish(const Results& results);

 private:
  static const void* empty_table();
  const schema::Tensor& tensor(std::int64_t number) const;
  std::int64_t number_in(const List<std::int32_t>* list, std::size_t index, const char* role) const;
  std::size_t variable(std::int64_t number) const;
  Item convert_by(std::string_view type, const Item& x, const Encoding& encoding,
                  Type integers) const;

  Call& call_;
  const Site& site_;
};

/// The handler of an operator that moves the elements of its first input, and so can move each part
/// of a complex one.
template <Item (*Move)(const Layer&, const Item&)>
Results moving(const Layer& layer) {
  const Item x = layer.like_output(0);
  if (!x.sequence) {
    return Move(layer, x);
  }
  return Item::of({Move(layer, x.member(0)).tensor(), Move(layer, x.member(1)).tensor()}, x.type);
}

/// Applies the activation that an operator has fused.
Item activated(const Layer& layer, const Operand& x, schema::Activation activation);

}  // namespace ingot::compiler::importer::tflite
