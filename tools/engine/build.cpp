// Compiled once per instruction set, each time with its own INGOT_ENGINE_ENTRY.

#include "engine/engine.hpp"
#include "ingot/ingot.hpp"

namespace ingot::engine {
namespace {

#if defined(INGOT_ONLY_STEP)
using Net = Interpreter<Kernels<Kernel::INGOT_ONLY_STEP>>;
#else
using Net = Interpreter<AllKernels>;
#endif

class BuiltEngine final : public Engine {
 public:
  const char* instruction_set() const override { return ingot::instruction_set; }

  Status open(const Plan& plan, Span<std::byte> arena) override {
    const Result<Net> opened = Net::open(plan, arena);
    if (!opened) {
      return opened.error();
    }
    interpreter_ = *opened;
    return {};
  }

  Status set_input(std::string_view name, const TensorView& values) override {
    return interpreter_.set_input(name, values);
  }
  Status run(const RunOptions& options) override { return interpreter_.run(options); }
  Span<const std::byte> output_bytes(std::size_t index) const override {
    return interpreter_.output_bytes(index);
  }
  TensorInfo output_info(std::size_t index) const override {
    return interpreter_.output_info(index);
  }
  void reset_state() override { interpreter_.reset_state(); }
  bool falls_back(std::size_t step) const override { return interpreter_.falls_back(step); }

 private:
  Net interpreter_;
};

}  // namespace

extern "C" Engine* INGOT_ENGINE_ENTRY() {
  return new BuiltEngine;
}

}  // namespace ingot::engine
