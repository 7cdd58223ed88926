#include "compiler/write/stored_report.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "compiler/aligned_bytes.hpp"
#include "compiler/program/parameters.hpp"
#include "compiler/refusal.hpp"
#include "report_generated.h"

namespace ingot::compiler {
namespace {

constexpr std::size_t most_layers = 8;
constexpr std::size_t most_promotions = 16;
constexpr std::size_t most_warnings = 4;

template <class Narrow, class Wide>
Narrow clamped_to(Wide value) {
  using Limits = std::numeric_limits<Narrow>;
  return static_cast<Narrow>(std::clamp<Wide>(value, Limits::min(), Limits::max()));
}

/// Converts no more than `most` items of a list, which may be null.
template <class List, class Convert>
auto first_of(const List* list, std::size_t most, const Convert& convert) {
  std::vector<decltype(convert(*list->begin()))> items;
  if (list != nullptr) {
    for (auto item = list->begin(); item != list->end() && items.size() < most; ++item) {
      items.push_back(convert(*item));
    }
  }
  return items;
}

/// Numbers the names, so that the report stores only those that the plan lacks.
class NameNumbers {
 public:
  explicit NameNumbers(std::vector<std::string_view> known)
      : names_(std::move(known)), known_(names_.size()) {}

  std::uint32_t of(std::string_view name) {
    const auto found = std::find(names_.begin(), names_.end(), name);
    const auto number = static_cast<std::uint32_t>(found - names_.begin());
    if (found == names_.end()) {
      names_.push_back(name);
    }
    return number;
  }

  std::vector<std::string> added() const {
    return {names_.begin() + static_cast<std::ptrdiff_t>(known_), names_.end()};
  }

 private:
  std::vector<std::string_view> names_;
  std::size_t known_;
};

[[noreturn]] void refuse_damaged_report() {
  refuse("the plan's report of its calibration is damaged");
}

std::string name_numbered(std::size_t number, const Plan& plan, const schema::Report& report) {
  if (number < plan.output_count()) {
    return std::string(plan.output(number).name);
  }
  number -= plan.output_count();
  if (number < plan.step_count()) {
    return std::string(detail::text_of(detail::root_of(plan).steps()->Get(number)->name()));
  }
  number -= plan.step_count();
  if (report.names() == nullptr || number >= report.names()->size()) {
    refuse_damaged_report();
  }
  return report.names()->Get(number)->str();
}

TotalledReport decode_report(const schema::Report& stored, const Plan& plan) {
  const auto name = [&](const auto* item) { return name_numbered(item->name(), plan, stored); };
  TotalledReport report;
  report.calibration_samples = stored.calibration_samples();
  report.held_out_samples = stored.held_out_samples();
  report.aim_decibels = stored.aim_decibels();
  report.outputs =
      first_of(stored.outputs(), plan.output_count(), [&](const schema::ReportedOutput* output) {
        OutputFidelity fidelity{name(output), output->decibels(), output->unpromoted_decibels()};
        fidelity.has_aim = output->has_aim();
        if (output->agreement() >= 0) {
          fidelity.agreement = output->agreement();
        }
        return fidelity;
      });
  report.layers = first_of(stored.layers(), most_layers, [&](const schema::ReportedLayer* layer) {
    return Fidelity{name(layer), layer->decibels()};
  });
  report.promotions =
      first_of(stored.promotions(), most_promotions, [&](const schema::ReportedPromotion* layer) {
        return Promotion{name(layer), layer->to_float() ? Type::Float32 : Type::Int16,
                         layer->decibels(), layer->bytes()};
      });
  report.promotion_count =
      std::max<std::size_t>(stored.promotion_count(), report.promotions.size());
  report.promotion_bytes = stored.promotion_bytes();
  report.int8_macs = stored.int8_macs();
  report.int16_macs = stored.int16_macs();
  report.float_macs = stored.float_macs();
  report.warnings = first_of(stored.warnings(), most_warnings,
                             [](const flatbuffers::String* text) { return text->str(); });
  return report;
}

}  // namespace

std::optional<TotalledReport> totalled(const CalibrationReport& report) {
  if (report.calibration_samples == 0 && report.outputs.empty()) {
    return std::nullopt;
  }
  TotalledReport totals{report, report.promotions.size()};
  for (const Promotion& promotion : report.promotions) {
    totals.promotion_bytes += promotion.bytes;
  }
  return totals;
}

// Some exporters' names run to hundreds of bytes of flash. The end is the telling part.
std::string_view stored_name(std::string_view name) {
  constexpr std::size_t longest = 40;
  if (name.size() > longest) {
    name.remove_prefix(name.size() - longest);
    while (!name.empty() && (static_cast<unsigned char>(name.front()) & 0xC0U) == 0x80U) {
      name.remove_prefix(1);  // the rest of a UTF-8 character that was cut
    }
  }
  return name;
}

std::vector<std::uint8_t> encode_report(const TotalledReport& report,
                                        std::vector<std::string_view> names) {
  NameNumbers numbers(std::move(names));
  const auto outputs =
      first_of(&report.outputs, report.outputs.size(), [&](const OutputFidelity& output) {
        return schema::ReportedOutput(numbers.of(output.name), static_cast<float>(output.decibels),
                                      static_cast<float>(output.unpromoted_decibels),
                                      static_cast<float>(output.agreement.value_or(-1)),
                                      output.has_aim);
      });
  const auto layers = first_of(&report.layers, most_layers, [&](const Fidelity& layer) {
    return schema::ReportedLayer(numbers.of(stored_name(layer.name)),
                                 static_cast<float>(layer.decibels));
  });
  const auto promotions =
      first_of(&report.promotions, most_promotions, [&](const Promotion& layer) {
        return schema::ReportedPromotion(
            numbers.of(stored_name(layer.name)), static_cast<float>(layer.decibels),
            clamped_to<std::int32_t>(layer.bytes), layer.type == Type::Float32);
      });
  // Advice is for whoever compiles, and may name files, which must not change the plan.
  const auto warnings = first_of(&report.warnings, most_warnings, [](const std::string& text) {
    return text.substr(0, text.find('\n'));
  });

  // A statement each, since their order decides the bytes.
  Writer writer;
  const auto stored_outputs = writer.CreateVectorOfStructs(outputs);
  const auto stored_layers = writer.CreateVectorOfStructs(layers);
  const auto stored_promotions = writer.CreateVectorOfStructs(promotions);
  const auto stored_warnings = writer.CreateVectorOfStrings(warnings);
  const auto stored_names = writer.CreateVectorOfStrings(numbers.added());
  writer.Finish(schema::CreateReport(
      writer, clamped_to<std::uint32_t>(report.calibration_samples),
      clamped_to<std::uint32_t>(report.held_out_samples), static_cast<float>(report.aim_decibels),
      stored_outputs, stored_layers, stored_promotions,
      clamped_to<std::uint32_t>(report.promotion_count), report.promotion_bytes, report.int8_macs,
      report.int16_macs, report.float_macs, stored_warnings, stored_names));
  return {writer.GetBufferPointer(), writer.GetBufferPointer() + writer.GetSize()};
}

std::optional<TotalledReport> stored_report(const Plan& plan) {
  const flatbuffers::Vector<std::uint8_t>* nested = detail::root_of(plan).report();
  if (nested == nullptr) {
    return std::nullopt;
  }
  // The plan's verifier has not proved that these bytes are aligned.
  const auto* first = reinterpret_cast<const std::byte*>(nested->data());
  const AlignedBytes bytes(first, first + nested->size());
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  if (bytes.empty() || !schema::VerifyReportBuffer(verifier)) {
    refuse_damaged_report();
  }
  return decode_report(*schema::GetReport(bytes.data()), plan);
}

}  // namespace ingot::compiler
