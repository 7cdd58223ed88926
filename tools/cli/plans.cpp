#include "cli/plans.hpp"

#include <algorithm>
#include <utility>

#include "compiler/refusal.hpp"
#include "engine/fallback.hpp"
#include "ingot/detail/format/macs.hpp"
#include "ingot/detail/run/resting_arena.hpp"

namespace ingot::cli {
namespace {

namespace schema = detail::schema;

std::string describe_window(const schema::Window& window) {
  const std::uint32_t stride = std::max(window.y().stride(), window.x().stride());
  return fmt::format("{}x{}", window.y().size(), window.x().size()) +
         (stride == 1 ? "" : fmt::format("/{}", stride));
}

template <class Convolution>
std::string describe_convolution(const Convolution& convolution) {
  const schema::ActivationKind activation = convolution.activation()->kind();
  std::string text =
      fmt::format("{} tile {}", describe_window(*convolution.window()), convolution.tile());
  if (activation != schema::ActivationKind::None) {
    text += fmt::format(" {}", EnumNameActivationKind(activation));
  }
  return text;
}

template <class Pool>
std::string describe_pool(const Pool& pool) {
  return fmt::format("{} {}", describe_window(*pool.window()), EnumNamePooling(pool.pooling()));
}

std::string detail_of(const schema::Step& step) {
  switch (step.op_type()) {
    case schema::Op::Conv:
      return describe_convolution(*step.op_as_Conv());
    case schema::Op::Depthwise:
      return describe_convolution(*step.op_as_Depthwise());
    case schema::Op::Winograd:
      return describe_convolution(*step.op_as_Winograd());
    case schema::Op::Int16Binary:
      return EnumNameBinaryFunction(step.op_as_Int16Binary()->function());
    case schema::Op::Int16Pool:
      return describe_pool(*step.op_as_Int16Pool());
    case schema::Op::Pool:
      return describe_pool(*step.op_as_Pool());
    case schema::Op::Unary:
      return EnumNameUnaryFunction(step.op_as_Unary()->function());
    case schema::Op::Binary:
      return EnumNameBinaryFunction(step.op_as_Binary()->function());
    case schema::Op::Reduce:
      return EnumNameReduction(step.op_as_Reduce()->reduction());
    case schema::Op::Int16Recurrent:
      return EnumNameCell(step.op_as_Int16Recurrent()->cell());
    case schema::Op::Recurrent:
      return EnumNameCell(step.op_as_Recurrent()->cell());
    case schema::Op::Float16Conv:
      return describe_convolution(*step.op_as_Float16Conv());
    case schema::Op::Float16Depthwise:
      return describe_convolution(*step.op_as_Float16Depthwise());
    case schema::Op::Float16Winograd:
      return describe_convolution(*step.op_as_Float16Winograd());
    case schema::Op::Float16Pool:
      return describe_pool(*step.op_as_Float16Pool());
    case schema::Op::Float16Unary:
      return EnumNameUnaryFunction(step.op_as_Float16Unary()->function());
    case schema::Op::Float16Binary:
      return EnumNameBinaryFunction(step.op_as_Float16Binary()->function());
    case schema::Op::Int16Conv:
      return describe_window(*step.op_as_Int16Conv()->window());
    case schema::Op::Int16Depthwise:
      return describe_window(*step.op_as_Int16Depthwise()->window());
    default:
      return {};
  }
}

std::vector<schema::Operand> copy_of(const flatbuffers::Vector<const schema::Operand*>& operands) {
  std::vector<schema::Operand> copies;
  for (const schema::Operand* operand : operands) {
    copies.push_back(*operand);
  }
  return copies;
}

}  // namespace

engine::Session open_plan(const std::string& path, compiler::AlignedBytes bytes,
                          std::string_view instruction_set) {
  try {
    return engine::Session(std::move(bytes), instruction_set);
  } catch (const engine::Failure& failure) {
    compiler::refuse("{}: {}", path, failure.what());
  }
}

compiler::Shape shape_of(const TensorInfo& info) {
  return {info.shape.begin(), info.shape.end()};
}

std::string_view name_of(Source source) {
  switch (source) {
    case Source::External:
      return "external";
    case Source::Rows:
      return "rows";
    case Source::State:
      return "state";
    case Source::Arena:
      break;
  }
  return "arena";
}

std::string describe(const Camera& camera) {
  Error text;
  return detail::describe(text, camera.format).message();
}

bool is_overwritten(const TensorInfo& input) {
  return input.source == Source::Arena && !input.preserved;
}

bool has_state(const Plan& plan) {
  return detail::state_count(detail::root_of(plan)) != 0;
}

bool StepSummary::uses_float() const {
  const auto is_float = [](const schema::Operand& operand) {
    return detail::is_float(operand.type());
  };
  return std::any_of(inputs.begin(), inputs.end(), is_float) ||
         std::any_of(outputs.begin(), outputs.end(), is_float);
}

bool StepSummary::uses_16_bits() const {
  const auto is_wide = [](const schema::Operand& operand) {
    return operand.space() != schema::Space::Constants &&
           (operand.type() == Type::Int16 || operand.type() == Type::UInt16);
  };
  return !uses_float() && (std::any_of(inputs.begin(), inputs.end(), is_wide) ||
                           std::any_of(outputs.begin(), outputs.end(), is_wide));
}

bool is_quantised(const std::vector<StepSummary>& steps) {
  return std::any_of(steps.begin(), steps.end(),
                     [](const StepSummary& step) { return step.kind.substr(0, 3) == "Int"; });
}

std::vector<StepSummary> summarise_steps(const engine::Session& session, Kernels kernels) {
  std::vector<StepSummary> summaries;
  std::size_t chain_start = 0;
  std::size_t chain_end = 0;
  for (const schema::Step* step : *detail::root_of(session.plan()).steps()) {
    const std::size_t index = summaries.size();
    if (step->chain() != nullptr) {
      chain_start = index;
      chain_end = index + step->chain()->steps();
    }
    summaries.push_back(
        {EnumNameOp(step->op_type()), detail_of(*step), detail::text_of(step->name()),
         copy_of(*step->inputs()), copy_of(*step->outputs()), detail::macs_of(*step),
         index < chain_end ? std::optional(chain_start) : std::nullopt,
         kernels == Kernels::in_use ? session.falls_back(index)
                                    : engine::falls_back_on_target(session.plan(), index)});
    if (std::string& text = summaries.back().detail; step->bound() != 0) {
      text += text.empty() ? "counted" : " counted";
    }
  }
  return summaries;
}

std::uint64_t total_macs(const Plan& plan) {
  std::uint64_t macs = 0;
  for (const schema::Step* step : *detail::root_of(plan).steps()) {
    macs += detail::macs_of(*step);
  }
  return macs;
}

}  // namespace ingot::cli
