#pragma once

// The C interface over one list of kernels. `ingot export` gives these functions their C names.

#include <cstddef>
#include <cstring>
#include <new>

#include "ingot/c_types.h"
#include "ingot/interpreter.hpp"

namespace ingot::detail {

static_assert(INGOT_ARENA_ALIGNMENT == arena_alignment && INGOT_PLAN_ALIGNMENT == plan_alignment);
static_assert(INGOT_BAD_INDEX == static_cast<int>(ErrorCode::bad_index));
static_assert(INGOT_UINT64 == static_cast<int>(Type::MAX));
static_assert(sizeof(ingot_net::error) >= sizeof(Error));

inline ingot_status report(ingot_net& net, const Status& status) {
  if (!status) {
    const char* message = status.error().message();
    std::memcpy(net.error, message, std::strlen(message) + 1);
  }
  return static_cast<ingot_status>(status.error().code());
}

INGOT_NOINLINE inline ingot_status report(ingot_net& net, ErrorCode code, const char* message) {
  return report(net, Error(code) << message);
}

inline ingot_tensor c_tensor(const TensorInfo& info, const std::byte* data) {
  return {info.name.data(),
          const_cast<std::byte*>(data),
          info.bytes,
          info.row_bytes,
          info.shape.data(),
          info.shape.size(),
          info.scale,
          info.zero_point,
          static_cast<std::int32_t>(info.type)};
}

inline namespace INGOT_ISA {

template <class KernelList>
class CInterface {
 public:
  static ingot_status open(ingot_net& net, Span<const std::byte> plan, void* arena,
                           std::size_t arena_bytes, Checksum checksum) {
    const Result<Net> opened =
        Net::open(plan, {static_cast<std::byte*>(arena), arena_bytes}, checksum);
    net.is_open = opened ? 1 : 0;
    new (net.interpreter) Net(*opened);
    return report(net, opened);
  }

  static ingot_tensor input(ingot_net& net, std::size_t index) {
    return net.is_open == 0
               ? ingot_tensor{}
               : c_tensor(in(net).plan().input(index), in(net).input_bytes(index).data());
  }

  static ingot_tensor output(ingot_net& net, std::size_t index) {
    return net.is_open == 0
               ? ingot_tensor{}
               : c_tensor(in(net).plan().output(index), in(net).output_bytes(index).data());
  }

  static ingot_status bind_input(ingot_net& net, std::size_t index, const void* data,
                                 std::size_t bytes, std::size_t row_stride) {
    if (input(net, index).name == nullptr) {
      return report(net, ErrorCode::unknown_tensor, "no input has that index");
    }
    return report(net,
                  in(net).bind_input(in(net).plan().input(index).name,
                                     {static_cast<const std::byte*>(data), bytes}, row_stride));
  }

  static void reset_state(ingot_net& net) {
    if (net.is_open != 0) {
      in(net).reset_state();
    }
  }

  static ingot_status run(ingot_net& net, const ingot_hooks* hooks) {
    if (net.is_open == 0) {
      return report(net, ErrorCode::damaged_plan, "no plan is open");
    }
    const auto read_rows = [hooks](const RowRequest& request) {
      const ingot_rows rows{request.input, request.first_row, request.rows,
                            request.destination.data(), request.destination.size()};
      hooks->read_rows(hooks->context, &rows);
    };
    const auto after_step = [hooks](std::size_t step) { hooks->after_step(hooks->context, step); };
    RunOptions options;
    if (hooks != nullptr && hooks->read_rows != nullptr) {
      options.read_rows = read_rows;
    }
    if (hooks != nullptr && hooks->after_step != nullptr) {
      options.after_step = after_step;
    }
    return report(net, in(net).run(options));
  }

 private:
  using Net = Interpreter<KernelList>;
  static_assert(sizeof(Net) <= sizeof(ingot_net::interpreter) && alignof(Net) <= alignof(void*));

  static Net& in(ingot_net& net) { return *std::launder(reinterpret_cast<Net*>(net.interpreter)); }
};

}  // namespace INGOT_ISA
}  // namespace ingot::detail
