#include "cli/calibration.hpp"

#include <memory>

#include "cli/progress.hpp"
#include "compiler/refusal.hpp"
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

}  // namespace ingot::cli
