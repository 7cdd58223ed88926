#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ingot/detail/catalogue/rows.hpp"

namespace ingot::compiler {

namespace catalogue = detail::catalogue;
namespace schema = detail::schema;
using catalogue::Sweep;
using detail::Range;

using Writer = flatbuffers::FlatBufferBuilder;

/// A step's kind and its table of the schema, with what the catalogue says of its rows. Copies
/// share the table.
class Parameters {
 public:
  Parameters() = default;

  /// `create` takes a `Writer`, and calls one of the schema's CreateX.
  template <class Create, class = std::enable_if_t<std::is_invocable_v<Create, Writer&>>>
  Parameters(Create create) {
    using Table = std::remove_pointer_t<decltype(table_of(create(std::declval<Writer&>())))>;
    constexpr schema::Op kind = schema::OpTraits<Table>::enum_value;
    Writer draft;
    draft.Finish(create(draft));
    stored_ = std::make_shared<const Stored>(
        Stored{kind,
               catalogue::Rows<kind>::sweep,
               &catalogue::Rows<kind>::reads,
               [create = std::move(create)](Writer& writer) { return create(writer).Union(); },
               {draft.GetBufferPointer(), draft.GetBufferPointer() + draft.GetSize()}});
  }

  schema::Op kind() const { return stored_->kind; }
  Sweep sweep() const { return stored_->sweep; }
  /// `Table` must be that of its kind.
  template <class Table>
  const Table& as() const {
    return *flatbuffers::GetRoot<Table>(stored_->bytes.data());
  }

  /// The rows of an input that a non-empty range of the step's own rows needs.
  Range reads(std::size_t input, std::int64_t input_height, std::int64_t output_height,
              Range rows) const {
    return stored_->reads(
        {flatbuffers::GetRoot<flatbuffers::Table>(stored_->bytes.data()),
         static_cast<std::uint32_t>(input), static_cast<std::uint32_t>(input_height),
         static_cast<std::uint32_t>(output_height)},
        rows);
  }

  flatbuffers::Offset<void> write(Writer& writer) const { return stored_->write(writer); }
  /// Equal for equal tables of one kind.
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(stored_->bytes.data()), stored_->bytes.size()};
  }

 private:
  struct Stored {
    schema::Op kind;
    Sweep sweep;
    Range (*reads)(const catalogue::Reading&, Range);
    std::function<flatbuffers::Offset<void>(Writer&)> write;
    std::vector<std::uint8_t> bytes;
  };

  template <class Table>
  static Table* table_of(flatbuffers::Offset<Table>);

  std::shared_ptr<const Stored> stored_;
};

}  // namespace ingot::compiler
