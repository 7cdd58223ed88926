#include "compiler/write/stored_report.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "compiler/refusal.hpp"
#include "compiler/target.hpp"
#include "compiler/write/write_plan.hpp"

namespace ingot::compiler {
namespace {

/// A plan of no steps, with the outputs "scores" and "boxes".
AlignedBytes plan_reporting(const CalibrationReport& report) {
  Program program;
  program.target = &find_target("portable");
  program.arena_bytes = 16;
  for (const char* name : {"scores", "boxes"}) {
    ProgramPort& port = program.outputs.emplace_back();
    port.name = name;
    port.access.buffer = program.add({});
  }
  return write_plan(std::move(program), report);
}

CalibrationReport report_of_layers(int count) {
  CalibrationReport report;
  report.calibration_samples = 24;
  report.held_out_samples = 8;
  report.aim_decibels = 30;
  report.outputs = {{"boxes", INFINITY, 12.5}, {"scores", 31.25, -2, 0.875}};
  for (int index = 0; index < count; ++index) {
    const std::string name = std::string(100, '/') + std::to_string(index);
    report.layers.push_back({name, 10.0 + index});
    report.promotions.push_back({name, index == 1 ? Type::Float32 : Type::Int16, 5.0 + index, 100});
  }
  report.int8_macs = std::int64_t{1} << 40U;
  report.int16_macs = 7;
  report.float_macs = 3;
  report.warnings = {"few samples\n  try: more"};
  return report;
}

TEST_CASE("a plan keeps the head of each list of its report, and all the totals") {
  const CalibrationReport whole = report_of_layers(300);
  const AlignedBytes bytes = plan_reporting(whole);
  CHECK(bytes.size() < plan_reporting({}).size() + 1400);
  const Plan plan = *Plan::open(bytes);
  CHECK(detail::root_of(plan).version() == 1);
  const TotalledReport kept = stored_report(plan).value_or(TotalledReport());

  CHECK(kept.calibration_samples == 24);
  CHECK(kept.held_out_samples == 8);
  CHECK(kept.aim_decibels == 30);
  REQUIRE(kept.outputs.size() == 2);
  CHECK(kept.outputs[0].name == "boxes");
  CHECK(std::isinf(kept.outputs[0].decibels));
  CHECK(!kept.outputs[0].agreement);
  CHECK(kept.outputs[1].decibels == 31.25);
  CHECK(kept.outputs[1].unpromoted_decibels == -2);
  CHECK(kept.outputs[1].agreement == 0.875);
  REQUIRE(kept.layers.size() == 8);
  CHECK(kept.layers[7].name == std::string(39, '/') + "7");
  CHECK(kept.layers[7].decibels == 17);
  REQUIRE(kept.promotions.size() == 16);
  CHECK(kept.promotions[1].type == Type::Float32);
  CHECK(kept.promotions[15].name == std::string(38, '/') + "15");
  CHECK(kept.promotions[15].type == Type::Int16);
  CHECK(kept.promotions[15].decibels == 20);
  CHECK(kept.promotions[15].bytes == 100);
  CHECK(kept.promotion_count == 300);
  CHECK(kept.promotion_bytes == 30'000);
  CHECK(kept.int8_macs == whole.int8_macs);
  CHECK(kept.int16_macs == 7);
  CHECK(kept.float_macs == 3);
  CHECK(kept.warnings == std::vector<std::string>{"few samples"});
}

TEST_CASE("a plan that was not calibrated has no report") {
  const AlignedBytes bytes = plan_reporting({});
  CHECK(!stored_report(*Plan::open(bytes)));
}

TEST_CASE("a damaged report is read or refused, and its plan still opens") {
  const AlignedBytes sound = plan_reporting(report_of_layers(3));
  const auto& nested = *detail::root_of(*Plan::open(sound)).report();
  const auto start =
      static_cast<std::size_t>(reinterpret_cast<const std::byte*>(nested.data()) - sound.data());
  int refused = 0;
  for (std::size_t at = start; at < start + nested.size(); ++at) {
    for (const int value : {0, 1, 4, 0x7F, 0x80, 0xFF}) {
      AlignedBytes bytes = sound;
      bytes[at] = static_cast<std::byte>(value);
      const Result<Plan> plan = Plan::open(bytes, Checksum::skip);
      REQUIRE(plan);
      try {
        CHECK(stored_report(*plan));
      } catch (const Refusal&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace ingot::compiler
