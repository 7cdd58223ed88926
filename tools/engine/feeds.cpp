#include "engine/feeds.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "engine/scaled.hpp"

namespace ingot::engine {
namespace {

using compiler::Array;

/// Whether the shape, from that axis on, is the port's from `port_axis` on.
bool ends_alike(const compiler::Shape& shape, std::size_t axis, const TensorInfo& port,
                std::size_t port_axis) {
  return axis <= shape.size() && port_axis <= port.shape.size() &&
         std::equal(shape.begin() + static_cast<std::ptrdiff_t>(axis), shape.end(),
                    port.shape.begin() + port_axis, port.shape.end());
}

[[noreturn]] void refuse_values(const TensorInfo& input, const Array& values) {
  const std::vector<std::uint32_t> sizes = saturated_sizes(values.shape);
  Error error =
      detail::check_input(input, {values.type, sizes, values.bytes.data(), values.bytes.size()})
          .error();
  if (ends_alike(values.shape, 1, input, 1) && input.shape[0] == 1 && values.shape[0] > 1) {
    using detail::operator<<;
    error << "; a sequence of runs has one more axis, before the batch of 1";
  }
  throw Failure(error);
}

[[noreturn]] void refuse_sequence(const TensorInfo& input, const std::string& fault) {
  throw Failure(detail::mismatch("input", input, fault));
}

/// Gives an output's shape, which may be a stack's, the length that the data decided.
void take_true_length(const Session& session, std::size_t output, std::size_t run,
                      compiler::Shape& shape) {
  const int axis = session.plan().counted_axis(output);
  const TensorInfo info = session.output_info(output);
  if (axis < 0) {
    return;
  }
  if (info.shape.size() != session.plan().output(output).shape.size()) {
    throw Failure(ErrorCode::damaged_plan, "the plan is damaged: an output has no length");
  }
  const std::int64_t length = info.shape[static_cast<std::size_t>(axis)];
  std::int64_t& size = shape.end()[axis - static_cast<std::ptrdiff_t>(info.shape.size())];
  if (run != 0 && size != length) {
    throw Failure(ErrorCode::wrong_tensor,
                  "output '" + std::string(detail::quotable(info.name, 60)) + "' has length " +
                      std::to_string(size) + " in run 0 and " + std::to_string(length) +
                      " in run " + std::to_string(run) +
                      ", which cannot be stacked; do these runs one at a time");
  }
  size = length;
}

}  // namespace

std::size_t Feeds::index_of(std::string_view name) const {
  const Result<std::size_t> index = plan_.find_input(name);
  if (!index) {
    throw Failure(index.error());
  }
  return *index;
}

bool Feeds::has(std::string_view name) const {
  return feeds_[index_of(name)].has_value();
}

void Feeds::take_length(const TensorInfo& input, std::size_t length) {
  if (length == 0) {
    refuse_sequence(input, "got a sequence of no runs");
  }
  const std::string got = "got a sequence of " + std::to_string(length);
  if (length_ && length != *length_) {
    refuse_sequence(input, got + ", where input '" +
                               std::string(detail::quotable(first_stacked_, 60)) + "' has one of " +
                               std::to_string(*length_));
  }
  for (std::size_t index = 0; index < plan_.output_count(); ++index) {
    if (length > detail::max_bytes / std::max<std::size_t>(plan_.output(index).bytes, 1)) {
      refuse_sequence(input, got + ", which would stack an output beyond 2 GiB");
    }
  }
  if (!length_) {
    length_ = length;
    first_stacked_ = input.name;
  }
}

void Feeds::add(std::string_view name, Array values) {
  const std::size_t index = index_of(name);
  const TensorInfo input = plan_.input(index);
  const bool is_stacked = ends_alike(values.shape, 1, input, 0);
  if (!is_stacked && !ends_alike(values.shape, 0, input, 0)) {
    refuse_values(input, values);
  }
  if (input.source == Source::State && stands_for(input, values.type)) {
    values = quantised(values, input);
  } else if (values.type == Type::Float64 && input.type == Type::Float32) {
    // NumPy's default type is float64, and nobody means anything by it.
    values = narrowed(values);
  } else if (values.type != input.type) {
    refuse_values(input, values);
  }
  if (is_stacked) {
    take_length(input, static_cast<std::size_t>(values.shape.front()));
  }
  feeds_[index] = {std::move(values.bytes), is_stacked};
}

std::vector<std::string_view> Feeds::repeated() const {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; length_ && index < feeds_.size(); ++index) {
    const std::optional<Feed>& feed = feeds_[index];
    if (feed && !feed->is_stacked && plan_.input(index).source != Source::State) {
      names.push_back(plan_.input(index).name);
    }
  }
  return names;
}

std::optional<Span<const std::byte>> Feeds::values(std::size_t input, std::size_t run) const {
  const std::optional<Feed>& feed = feeds_[input];
  const TensorInfo info = plan_.input(input);
  if (!feed || (run != 0 && !feed->is_stacked && info.source == Source::State)) {
    return std::nullopt;
  }
  return Span(feed->bytes.data() + (feed->is_stacked ? run * info.bytes : 0), info.bytes);
}

void Feeds::supply(Session& session, std::size_t run) const {
  for (std::size_t index = 0; index < feeds_.size(); ++index) {
    const TensorInfo input = plan_.input(index);
    if (const std::optional<Span<const std::byte>> bytes = values(index, run)) {
      session.set_input(input.name,
                        TensorView{input.type, input.shape, bytes->data(), input.bytes});
    }
  }
}

std::vector<Array> Feeds::run(Session& session) const {
  const std::size_t runs = length_.value_or(1);
  std::vector<Array> outputs;
  for (std::size_t index = 0; index < plan_.output_count(); ++index) {
    const TensorInfo port = plan_.output(index);
    Array& output = outputs.emplace_back(Array{port.type, {port.shape.begin(), port.shape.end()}});
    if (length_) {
      output.shape.insert(output.shape.begin(), static_cast<std::int64_t>(runs));
    }
    output.bytes.reserve(runs * port.bytes);
  }
  for (std::size_t run = 0; run < runs; ++run) {
    try {
      supply(session, run);
      session.run();
    } catch (const Failure& failure) {
      // An input that is missing is missing from every run.
      if (!length_ || failure.code() == ErrorCode::wrong_tensor) {
        throw;
      }
      throw Failure(failure.code(), "run " + std::to_string(run) + " of runs 0 to " +
                                        std::to_string(runs - 1) + ": " + failure.what());
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      take_true_length(session, index, run, outputs[index].shape);
      const Span<const std::byte> bytes = session.output_bytes(index);
      outputs[index].bytes.insert(outputs[index].bytes.end(), bytes.begin(), bytes.end());
    }
  }
  return outputs;
}

}  // namespace ingot::engine
