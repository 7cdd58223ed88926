#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/plan.hpp"
#include "ingot/run_options.hpp"

namespace ingot::engine {

/// `ingot::Interpreter` for an instruction set that is chosen while the program runs. Each member
/// has the contract of its namesake there, and none may be called before `open` has succeeded.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual const char* instruction_set() const = 0;
  virtual Status open(const Plan& plan, Span<std::byte> arena) = 0;
  virtual Status set_input(std::string_view name, const TensorView& values) = 0;
  virtual Status run(const RunOptions& options) = 0;
  virtual Span<const std::byte> output_bytes(std::size_t index) const = 0;
  virtual TensorInfo output_info(std::size_t index) const = 0;
  virtual void reset_state() = 0;
  virtual bool falls_back(std::size_t step) const = 0;
};

/// The interpreter as compiled for one instruction set.
struct Build {
  std::string_view name;
  bool runs_here;
  /// The caller owns the result.
  Engine* (*create)();
};

/// Every build in this program, plainest first.
std::vector<Build> builds();

/// The names of the builds that this CPU can run, plainest first.
std::vector<std::string> instruction_sets();

/// An empty name asks for the best. Throws `std::runtime_error` if this CPU cannot run the build.
std::unique_ptr<Engine> make_engine(std::string_view instruction_set = {});

}  // namespace ingot::engine
