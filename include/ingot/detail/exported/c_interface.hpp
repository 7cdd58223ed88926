#pragma once

// The C interface over one list of kernels. `ingot export` gives these functions their C names.

#include <cstddef>
#include <new>

#include "ingot/c_types.h"
#include "ingot/detail/config/attributes.hpp"
#include "ingot/detail/run/lend.hpp"
#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"

// The header has the linker know each function by a name that no other plan's has. This adds the
// plain name, for callers without the header, such as dlsym() and other languages.
#if defined(__ELF__)
#define INGOT_ALSO_PLAINLY(function, suffix)                                  \
  extern "C" decltype(function) function##_plainly INGOT_LINKED_AS(#function) \
      __attribute__((weak, alias(#function suffix)))
#else
#define INGOT_ALSO_PLAINLY(function, suffix) static_assert(true)
#endif

namespace ingot::INGOT_DETAIL {

static_assert(INGOT_ARENA_ALIGNMENT == arena_alignment && INGOT_PLAN_ALIGNMENT == plan_alignment);
static_assert(INGOT_FAILED_SELF_TEST == static_cast<int>(ErrorCode::failed_self_test));
static_assert(INGOT_UINT64 == static_cast<int>(Type::UInt64));
static_assert(sizeof(ingot_net::error) >= sizeof(Error));

inline ingot_status report(ingot_net& net, const Error& error) {
  if (error.code() != ErrorCode::none) {
    const char* from = error.message();
    for (char* to = net.error; (*to = *from) != '\0'; ++to) {
      ++from;
    }
  }
  return static_cast<ingot_status>(error.code());
}

inline ingot_status report(ingot_net& net, const Status& status) {
  return report(net, status.error());
}

INGOT_NOINLINE inline ingot_status report(ingot_net& net, ErrorCode code, const char* message) {
  return report(net, Error(code) << message);
}

inline ingot_tensor c_tensor(const Ports& ports, std::size_t index, Span<const std::byte> place) {
  if (index >= ports.size()) {
    return {};
  }
  const schema::Port& port = port_at(ports, index);
  const auto& shape = *port.shape();
  return {port.name()->c_str(),
          const_cast<std::byte*>(place.data()),
          bytes_of(port),
          port.row_bytes(),
          shape.data(),
          shape.size(),
          port.scale(),
          port.zero_point(),
          static_cast<std::int32_t>(port.type()),
          port.preserved() ? 1 : 0};
}

inline Span<std::byte> c_arena(void* arena, std::size_t bytes) {
  return {static_cast<std::byte*>(arena), bytes};
}

template <>
inline Region region_of(const ingot_region& region) {
  return {region.name == nullptr ? "" : region.name, c_arena(region.data, region.bytes)};
}

/// `Net` is an `Interpreter`, and `Ports` is the exported header's.
template <class Net, class Ports>
class CInterface {
 public:
  /// Of the plan that is linked in. A fleet's is verified, but for its checksum.
  template <class Bytes, class Ram>
  static ingot_status open(ingot_net& net, const Bytes& plan, Ram ram) {
    if constexpr (Net::template is_linked<Bytes>) {
      return start(net, [&](Net& interpreter, Error& error) {
        return interpreter.attach_linked(plan, ram, error);
      });
    } else {
      return verify_and_open(net, plan, ram);
    }
  }

  template <class Ram>
  static ingot_status open_update(ingot_net& net, Span<const std::byte> plan, Ram ram) {
    net.is_open = 0;
    const ingot_status status = check_update(net, plan);
    return status == INGOT_OK ? verify_and_open(net, plan, ram) : status;
  }

  static ingot_tensor input(ingot_net& net, std::size_t index) {
    return net.is_open == 0 ? ingot_tensor{}
                            : c_tensor(*in(net).root().inputs(), index, in(net).input_bytes(index));
  }

  static ingot_tensor output(ingot_net& net, std::size_t index) {
    ingot_tensor tensor =
        net.is_open == 0 ? ingot_tensor{}
                         : c_tensor(*in(net).root().outputs(), index, in(net).output_bytes(index));
    if (Net::has_counts && tensor.name != nullptr) {
      const TensorInfo last = in(net).output_info(index);
      tensor.bytes = last.bytes;
      tensor.shape = last.shape.data();
      tensor.rank = last.shape.size();
    }
    return tensor;
  }

  static ingot_status bind_input(ingot_net& net, std::size_t index, const void* data,
                                 std::size_t bytes, std::size_t row_stride) {
    if (net.is_open == 0 || index >= in(net).plan().input_count()) {
      return report(net, ErrorCode::unknown_tensor, "no input has that index");
    }
    return report(net,
                  in(net).bind_input(in(net).plan().input(index).name,
                                     {static_cast<const std::byte*>(data), bytes}, row_stride));
  }

  static ingot_status set_frame(ingot_net& net, std::size_t index, const ingot_plane* planes,
                                std::size_t count) {
    const Result<Camera> camera = camera_of(net, index);
    if (!camera) {
      return report(net, camera);
    }
    if (count > plane_count(camera->format.pixels)) {
      return report(net, ErrorCode::wrong_tensor, "the frame's format has fewer planes");
    }
    Frame frame{camera->format, {}};
    for (std::size_t plane = 0; plane < count; ++plane) {
      frame.planes[plane] = {
          {static_cast<const std::byte*>(planes[plane].data), planes[plane].bytes},
          planes[plane].row_stride};
    }
    return report(net, in(net).set_frame(in(net).plan().input(index).name, frame));
  }

  static ingot_status to_frame(ingot_net& net, std::size_t index, ingot_box& box) {
    const Result<Camera> camera = camera_of(net, index);
    if (camera) {
      const vision::Box mapped =
          camera->placement.to_picture(vision::Box{box.left, box.top, box.right, box.bottom});
      box = {mapped.left, mapped.top, mapped.right, mapped.bottom};
    }
    return report(net, camera);
  }

  static void reset_state(ingot_net& net) {
    if (net.is_open != 0) {
      in(net).reset_state();
    }
  }

  static ingot_status run(ingot_net& net, const ingot_hooks* hooks) {
    return run_by(net, hooks,
                  [](Net& opened, const RunOptions& options) { return opened.run(options); });
  }

  /// Has `runner` do the run, with the interpreter and the hooks as options.
  template <class Runner>
  static ingot_status run_by(ingot_net& net, const ingot_hooks* hooks, const Runner& runner) {
    if (net.is_open == 0) {
      return report(net, ErrorCode::damaged_plan, "no plan is open");
    }
    const auto read_rows = [hooks](const RowRequest& request) {
      const ingot_rows rows{request.input, request.first_row, request.rows,
                            request.destination.data(), request.destination.size()};
      hooks->read_rows(hooks->context, &rows);
    };
    const auto after_step = [hooks](std::size_t step) { hooks->after_step(hooks->context, step); };
    RunOptions options{};
    if (hooks != nullptr && hooks->read_rows != nullptr) {
      options.read_rows = read_rows;
    }
    if (hooks != nullptr && hooks->after_step != nullptr) {
      options.after_step = after_step;
    }
    return report(net, runner(in(net), options));
  }

  static const char* instruction_set() { return Net::instruction_set(); }

  static int falls_back(ingot_net& net) { return net.is_open != 0 && in(net).falls_back() ? 1 : 0; }

 private:
  static_assert(sizeof(Net) <= sizeof(ingot_net::interpreter) && alignof(Net) <= alignof(void*));

  template <class Attach>
  static ingot_status start(ingot_net& net, Attach attach) {
    Error error;
    net.is_open = attach(*new (net.interpreter) Net(), error) ? 1 : 0;
    return report(net, error);
  }

  template <class Ram>
  static ingot_status verify_and_open(ingot_net& net, Span<const std::byte> plan, Ram ram) {
    net.is_open = 0;
    const Result<Plan> opened = Net::routines().open(plan, Checksum::skip);
    if (!opened) {
      return report(net, opened);
    }
    return start(net, [&](Net& interpreter, Error& error) {
      return interpreter.verify_and_attach(*opened, ram, error);
    });
  }

  /// Out of line, so that its errors take no stack while the plan is opened.
  INGOT_NOINLINE static ingot_status check_update(ingot_net& net, Span<const std::byte> bytes) {
    const Result<Plan> plan = Net::routines().open(bytes, Checksum::verify);
    return plan ? report(net, Ports::check(*plan)) : report(net, plan);
  }

  static Result<Camera> camera_of(ingot_net& net, std::size_t index) {
    if (net.is_open == 0) {
      return Error(ErrorCode::unknown_tensor) << "no plan is open";
    }
    return in(net).plan().camera(index);
  }

  static Net& in(ingot_net& net) { return *std::launder(reinterpret_cast<Net*>(net.interpreter)); }
};

}  // namespace ingot::INGOT_DETAIL
