// The operators that read a shape or are given one.

#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/lengths/handlers.hpp"
#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/walker.hpp"

namespace ingot::compiler::importer::counted {
namespace {

/// The sizes of an input that is a shape, each with a bound.
std::vector<Size> bounded_sizes(const Call& call, std::size_t index) {
  std::vector<Size> sizes = sizes_in(call, index);
  if (std::count_if(sizes.begin(), sizes.end(), [](Size size) { return !size.known(); }) > 1) {
    call.known(index);
  }
  for (Size& size : sizes) {
    size = with_bound(call, size, index);
  }
  return sizes;
}

Bounded reshaped_to(const Bounded& x, const std::vector<Size>& sizes) {
  Shape shape;
  std::optional<int> open;
  std::optional<int> unknown;
  for (const Size& size : sizes) {
    if (std::optional<int>& slot = size.known() ? open : unknown; size.known().value_or(-1) < 0) {
      if (slot && !size.known()) {
        refuse_two_counted_axes();
      }
      if (slot) {
        refuse("its shape has more than one open size");
      }
      slot = static_cast<int>(shape.size());
    }
    shape.push_back(size.known().value_or(-1) < 0 ? 1 : *size.known());
  }
  check_shape(shape);
  if (!x.is_counted()) {  // The one size that is not known has only one value that fits.
    return lengths::reshaped(x, shape, unknown ? *unknown : open.value());
  }
  const std::int64_t width = x.rows.count() / x.rows.size(0);
  const std::int64_t rest = element_count(shape);
  if (!open && !unknown) {
    if (width == 0 || rest % width != 0) {
      refuse("cannot reshape rows of {} elements to {}", width, to_string(shape));
    }
    return compiler::reshape(fixed_to(x, rest / width), shape);
  }
  if (open && unknown) {
    // The size from the data is some multiple of the count, which leaves the open one fixed.
    const Size given = sizes[*unknown];
    const Size count(x.count);
    const std::int64_t ratio =
        given.at_most(limits::extent) / std::max<std::int64_t>(count.at_most(limits::extent), 1);
    const std::int64_t multiple = (count * ratio).form() == given.form() ? ratio : 1;
    if (rest == 0 || multiple == 0 || width % (rest * multiple) != 0) {
      refuse("cannot tell its open size, since another depends on the data");
    }
    shape[*open] = width / (rest * multiple);
  }
  Bounded y = lengths::reshaped(x, shape, unknown ? *unknown : *open);
  if (unknown && y.is_counted()) {
    y.count = matched(Size(y.count), sizes[*unknown]).value();
  }
  return y;
}

Bounded repeated(const Bounded& x, int axis, Size repeats) {
  const Bounded spaced = lengths::unsqueezed(x, axis);
  std::vector<Size> sizes(spaced.rank(), repeats.like(1));
  sizes[axis] = repeats;
  const Bounded copies = lengths::expanded(spaced, sizes);
  Shape shape = copies.bounds();
  shape[axis + 1] *= shape[axis];
  shape.erase(shape.begin() + axis);
  if (!copies.is_counted()) {
    return compiler::reshape(copies.rows, shape);
  }
  return lengths::reshaped(copies, shape, copies.axis > axis ? copies.axis - 1 : copies.axis);
}

Size length_of_range(Value start, Value limit, Value delta) {
  Symbols& symbols = start.builder().symbols();
  const double step = delta.doubles().front();
  if (step == 0) {
    refuse("its step is 0");
  }
  if (symbols.form_of(start) && symbols.form_of(limit) && std::trunc(step) == step &&
      std::abs(step) <= static_cast<double>(limits::extent)) {
    const auto stride = static_cast<std::int64_t>(std::abs(step));
    return ((step > 0 ? Size(limit) - Size(start) : Size(start) - Size(limit)) + (stride - 1)) /
           stride;
  }
  return Size(unary(UnaryFunction::Ceil, (as_float(limit) - as_float(start)) / step));
}

}  // namespace

std::vector<Size> sizes_in(const Call& call, std::size_t index) {
  const Value x = call.input(index);
  if (x.count() > 2 * any_rank) {
    refuse("it is given {} sizes, which is too many", x.count());
  }
  std::vector<Size> sizes;
  for (std::int64_t at = 0; at < x.count(); ++at) {
    sizes.emplace_back(compiler::slice(compiler::reshape(x, {x.count()}), 0, at, 1));
  }
  return sizes;
}

Size with_bound(const Call& call, Size length, std::size_t index) {
  if (length.known() || length.extremes().most <= static_cast<double>(limits::extent)) {
    return length;
  }
  const std::optional<std::int64_t> most = call.max_length();
  if (!most) {
    call.refuse_data_dependent(
        length.value(),
        fmt::format("its input {} depends on the data, but must be known when compiling, or be "
                    "bounded by --max-length",
                    quote(call.node().inputs[index])));
  }
  return checked(length, *most, LengthCheck::Lowered);
}

void shape(Call& call) {
  const Bounded x = input(call, 0);
  const auto position = [&](std::int64_t given) {
    return static_cast<int>(
        std::clamp<std::int64_t>(given < 0 ? given + x.rank() : given, 0, x.rank()));
  };
  Values sizes{vector_constant(call, Shape())};
  const int end = position(call.integer("end", x.rank()));
  for (int axis = position(call.integer("start", 0)); axis < end; ++axis) {
    sizes.push_back(compiler::reshape(x.size(axis).value(), {1}));
  }
  call.set_output(0, compiler::concat(sizes, 0));
}

void size(Call& call) {
  call.set_output(0, input(call, 0).element_count().value());
}

void reshape(Call& call) {
  const Bounded x = input(call, 0);
  std::vector<Size> sizes = sizes_in(call, 1);
  const auto is_open = [](Size size) { return size.known().value_or(-1) < 0; };
  const auto is_unbounded = [](Size size) {
    return size.at_most(limits::extent) == limits::extent;
  };
  if (!x.is_counted() && (std::count_if(sizes.begin(), sizes.end(), is_open) != 1 ||
                          std::any_of(sizes.begin(), sizes.end(), is_unbounded))) {
    call.known(1);
  }
  for (int axis = 0; axis < length(sizes); ++axis) {
    if (sizes[axis].known() == 0 && !call.flag("allowzero")) {
      sizes[axis] = x.size(normalise_axis(axis, x.rank()));
    }
  }
  call.set_output(0, reshaped_to(x, sizes));
}

void squeeze(Call& call) {
  Items inputs = inputs_of(call);
  const Bounded x = input(call, 0);
  const Axes axes = distinct_axes(call.moved_integers("axes", 1, 13).value_or(Shape()), x.rank());
  if (std::count(axes.begin(), axes.end(), x.axis) != 0) {
    inputs[0] = inputs[0].with(fixed_to(x, 1));
  } else if (axes.empty()) {
    call.note("it keeps the axis whose length depends on the data, even where that is 1");
  }
  trace(call, *find_operator(call.node()), inputs);
}

void expand(Call& call) {
  std::vector<Size> sizes = bounded_sizes(call, 1);
  for (Size& size : sizes) {
    if (size.known() == -1) {
      call.repair("read -1 in its shape as keeping that size, as PyTorch does");
      size = size.like(1);
    }
  }
  call.set_output(0, lengths::expanded(input(call, 0), sizes));
}

void tile(Call& call) {
  Bounded x = input(call, 0);
  const std::vector<Size> repeats = bounded_sizes(call, 1);
  expect_count(call.input_count(), 2, "its list of inputs");
  expect_count(repeats.size(), x.rank(), "repeats");
  for (int axis = 0; axis < x.rank(); ++axis) {
    x = repeats[axis].known() == 1 ? x : repeated(x, axis, repeats[axis]);
  }
  call.set_output(0, x);
}

void constant_of_shape(Call& call) {
  const Item fill =
      call.has("value") ? call.tensor("value") : Item::of(call.builder().scalar(Type::Float32, 0));
  expect_count(fill.value.count(), 1, "its attribute 'value'");
  const Value one = compiler::reshape(fill.value, {});
  call.set_output(0, fill.with(lengths::expanded(one, bounded_sizes(call, 0))));
}

void range(Call& call) {
  Values given = with_common_type(call, {call.input(0), call.input(1), call.known(2)});
  for (Value& x : given) {
    x = compiler::reshape(x, {});
  }
  const Size steps = length_of_range(given[0], given[1], given[2]);
  const Size count = with_bound(call, larger(steps, steps.like(0)), given[1].is_constant() ? 0 : 1);
  call.reserve_table({count.known().value_or(0)});
  const Bounded places = lengths::converted(lengths::positions(count), given[0].type());
  const Bounded offsets = lengths::combined(BinaryFunction::Multiply, places, given[2]);
  call.set_output(0, lengths::combined(BinaryFunction::Add, offsets, given[0]));
}

}  // namespace ingot::compiler::importer::counted
