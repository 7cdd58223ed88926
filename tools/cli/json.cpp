#include "cli/json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/plans.hpp"
#include "ingot/detail/catalogue/work.hpp"

namespace ingot::cli {
namespace {

namespace schema = detail::schema;
using Json = nlohmann::ordered_json;

void print(const Json& document) {
  fmt::print("{}\n", document.dump(-1, ' ', true, Json::error_handler_t::replace));
}

Json json_of(const TensorInfo& info) {
  Json port = {{"name", info.name},
               {"type", ingot::name_of(info.type)},
               {"shape", shape_of(info)},
               {"bytes", info.bytes},
               {"source", name_of(info.source)}};
  if (info.scale != 0) {
    port["scale"] = info.scale;
    port["zero_point"] = info.zero_point;
  }
  return port;
}

Json json_of(const Camera& camera) {
  const vision::Placement& placement = camera.placement;
  return {{"format", ingot::name_of(camera.format.pixels)},
          {"size", {camera.format.width, camera.format.height}},
          {"bt709", camera.format.matrix == YuvMatrix::bt709},
          {"full_range", camera.format.full_range},
          {"model_size", {camera.input.width, camera.input.height}},
          {"scale", {placement.scale, placement.scale * placement.stretch}},
          {"offset", {placement.offset.x, placement.offset.y}},
          {"transposes", placement.orientation.transposes},
          {"mirrors", {placement.orientation.mirrors_x, placement.orientation.mirrors_y}}};
}

Json json_of(const std::vector<schema::Operand>& operands) {
  Json list = Json::array();
  for (const schema::Operand& operand : operands) {
    list.push_back({{"type", ingot::name_of(operand.type())},
                    {"shape", {operand.height(), operand.width(), operand.channels()}},
                    {"rows_held", operand.rows_held()},
                    {"constant", operand.space() == schema::Space::Constants}});
  }
  return list;
}

Json json_of(const std::vector<compiler::PortDescription>& ports) {
  Json list = Json::array();
  for (const compiler::PortDescription& port : ports) {
    list.push_back({{"name", port.name}, {"type", port.type}, {"shape", port.shape}});
  }
  return list;
}

/// Four decimals, which a stored float has. What is not finite is written as null.
double figure_of(double value) {
  constexpr double per_unit = 1e4;
  return std::round(value * per_unit) / per_unit;
}

Json json_of(const compiler::TotalledReport& report) {
  Json outputs = Json::array();
  for (const compiler::OutputFidelity& output : report.outputs) {
    outputs.push_back(
        {{"name", output.name},
         {"decibels", figure_of(output.decibels)},
         {"unpromoted_decibels", figure_of(output.unpromoted_decibels)},
         {"agreement", output.agreement ? Json(figure_of(*output.agreement)) : Json()},
         {"has_aim", output.has_aim}});
  }
  Json layers = Json::array();
  for (const compiler::Fidelity& layer : report.layers) {
    layers.push_back({{"name", layer.name}, {"decibels", figure_of(layer.decibels)}});
  }
  Json promotions = Json::array();
  for (const compiler::Promotion& layer : report.promotions) {
    promotions.push_back({{"name", layer.name},
                          {"type", ingot::name_of(layer.type)},
                          {"decibels", figure_of(layer.decibels)},
                          {"bytes", layer.bytes}});
  }
  return {{"calibration_samples", report.calibration_samples},
          {"held_out_samples", report.held_out_samples},
          {"aim_decibels", figure_of(report.aim_decibels)},
          {"outputs", outputs},
          {"layers", layers},
          {"promotions", promotions},
          {"promotion_count", report.promotion_count},
          {"promotion_bytes", report.promotion_bytes},
          {"int8_macs", report.int8_macs},
          {"int16_macs", report.int16_macs},
          {"float_macs", report.float_macs},
          {"warnings", report.warnings}};
}

Json steps_of(const engine::Session& session, Kernels kernels) {
  Json steps = Json::array();
  for (const StepSummary& step : summarise_steps(session, kernels)) {
    steps.push_back({{"kind", step.kind},
                     {"detail", step.detail},
                     {"name", step.name},
                     {"inputs", json_of(step.inputs)},
                     {"outputs", json_of(step.outputs)},
                     {"macs", step.macs},
                     {"float", step.uses_float()},
                     {"int16", step.uses_16_bits()},
                     {"chain", step.chain ? Json(*step.chain) : Json()},
                     {"falls_back", step.falls_back}});
  }
  return steps;
}

Json figures_of(const engine::Session& session) {
  const Plan& plan = session.plan();
  return {{"target", plan.target()},
          {"instruction_set", session.instruction_set()},
          {"threads", plan.threads()},
          {"arena_bytes", plan.arena_bytes()},
          {"plan_bytes", session.plan_bytes().size()},
          {"macs", total_macs(plan)}};
}

}  // namespace

void print_json(const engine::Session& session, Kernels kernels,
                const std::optional<compiler::TotalledReport>& report,
                const std::optional<BoardProfile>& board) {
  const Plan& plan = session.plan();
  Json document = figures_of(session);
  document["regions"] = Json::array();
  for (std::size_t index = 0; index < plan.region_count(); ++index) {
    const RegionInfo region = plan.region(index);
    document["regions"].push_back({{"name", region.name}, {"bytes", region.bytes}});
  }
  document["least_slice"] = detail::catalogue::least_slice(detail::root_of(plan));
  document["inputs"] = Json::array();
  document["outputs"] = Json::array();
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    Json& input = document["inputs"].emplace_back(json_of(plan.input(index)));
    input["overwritten"] = is_overwritten(plan.input(index));
    if (const Result<Camera> camera = plan.camera(index)) {
      input["camera"] = json_of(*camera);
    }
  }
  for (std::size_t index = 0; index < plan.output_count(); ++index) {
    Json& output = document["outputs"].emplace_back(json_of(plan.output(index)));
    if (plan.counted_axis(index) >= 0) {
      output["counted_axis"] = plan.counted_axis(index);
    }
  }
  document["notes"] = session.notes();
  document["calibration"] = report ? json_of(*report) : Json();
  document["steps"] = steps_of(session, kernels);
  if (board) {
    document["profile"] = {{"runs", board->runs}, {"cycles", board->cycles}};
    for (std::size_t index = 0; index < board->step_cycles.size(); ++index) {
      document["steps"][index]["cycles"] = board->step_cycles[index];
    }
  }
  print(document);
}

void print_json(const engine::Session& session, const Timing& timing) {
  Json document = figures_of(session);
  document["runs"] = timing.runs;
  document["median_ms"] = timing.median_ms;
  document["min_ms"] = timing.min_ms;
  document["max_ms"] = timing.max_ms;
  if (timing.step_ms) {
    Json& steps = document["steps"] = steps_of(session, Kernels::in_use);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      steps[index]["median_ms"] = (*timing.step_ms)[index];
    }
  }
  print(document);
}

void print_json(const compiler::ModelDescription& model,
                const std::optional<compiler::TotalledReport>& report) {
  print({{"producer", model.producer},
         {"opsets", model.opsets},
         {"inputs", json_of(model.inputs)},
         {"outputs", json_of(model.outputs)},
         {"operators", model.operators},
         {"notes", model.notes},
         {"calibration", report ? json_of(*report) : Json()},
         {"refusal", model.obstacles.empty() ? Json() : Json(model.obstacles)}});
}

}  // namespace ingot::cli
