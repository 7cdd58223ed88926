#include "cli/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/progress.hpp"
#include "cli/text.hpp"
#include "files/picture_format.hpp"
#include "files/samples.hpp"

namespace ingot::cli {
namespace {

using compiler::Calibration;

/// Pictures that reach a model in the wrong range would give a plan that is quietly poor.
void note_unscaled_pictures(const Calibration::Samples& samples,
                            const std::vector<Calibration::Input>& inputs) {
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (inputs[index].type == Type::Float32 && !files::is_npy_name(samples.load(0, index).origin)) {
      fmt::print(stderr,
                 "note: input {}: pictures are fed as RGB from 0 to 255; for another range or "
                 "order, use --frame\n",
                 compiler::quote(inputs[index].name));
    }
  }
}

template <class Fidelity>
void print_fidelities(const char* heading, const std::vector<Fidelity>& all, std::size_t most) {
  std::vector<Row> rows;
  for (std::size_t index = 0; index < std::min(most, all.size()); ++index) {
    const double decibels = all[index].decibels;
    rows.push_back({"", decibels == INFINITY ? "exact" : fmt::format("{:.1f} dB", decibels),
                    printable(all[index].name)});
  }
  if (!rows.empty()) {
    fmt::print("\n{}\n", heading);
    print_table(">><", rows);
  }
}

}  // namespace

Calibration calibration_from(const std::filesystem::path& folder) {
  const auto open = [folder](const std::vector<Calibration::Input>& inputs) {
    Calibration::Samples samples = files::open_samples(folder, inputs);
    note_unscaled_pictures(samples, inputs);
    return samples;
  };
  const auto show = [progress = std::make_shared<Progress>()](std::string_view stage,
                                                              std::size_t done, std::size_t total) {
    progress->show(stage, done, total);
  };
  return {open, show};
}

void print_report(const compiler::CalibrationReport& report) {
  constexpr std::size_t worst_layers = 5;
  print_fidelities("each output's signal over its error against float:", report.outputs,
                   report.outputs.size());
  print_fidelities("the layers whose own rounding costs most, which --keep-float can spare:",
                   report.layers, worst_layers);
}

}  // namespace ingot::cli
