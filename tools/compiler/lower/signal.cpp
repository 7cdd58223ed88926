// Lowers what a model's audio front end is made of: transforms, and banks of filters.

#include "ingot/detail/catalogue/signal.hpp"
#include "compiler/graph/bands.hpp"
#include "compiler/graph/fourier.hpp"
#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

/// As plan.fbs lays them out.
std::vector<float> twiddles_of(const detail::FftShape& shape) {
  std::vector<float> twiddles;
  for (std::uint32_t remaining = shape.points(); remaining > 1;) {
    const std::uint32_t radix = detail::next_radix(remaining);
    for (std::int64_t leg = 1; leg < radix; ++leg) {
      for (const auto part : {&Phasor::real, &Phasor::imaginary}) {
        for (std::int64_t place = 0; place < remaining / radix; ++place) {
          twiddles.push_back(static_cast<float>(phasor(-leg * place, remaining).*part));
        }
      }
    }
    remaining /= radix;
  }
  for (std::int64_t bin = 1; twiddles.size() < shape.twiddles(); ++bin) {
    const auto [real, imaginary] = phasor(-bin, shape.size);
    twiddles.push_back(static_cast<float>(real / 2));
    twiddles.push_back(static_cast<float>(imaginary / 2));
  }
  return twiddles;
}

void set_row_cycles(Step& step, double each) {
  step.cycles = [each](std::int64_t rows) {
    return call_cycles + each * static_cast<double>(rows);
  };
}

}  // namespace

void lower_node(Lowering& lowering, const op::Fft& fft) {
  const Shape& signal = lowering.shape(lowering.input());
  const Shape& spectra = lowering.shape(lowering.output());
  const std::int64_t rows = element_count(signal, 0, signal.size() - 2);
  const std::int64_t frames = fft.hop == 0 ? 1 : spectra.end()[-3];
  std::vector<Access> inputs{
      lowering.access(lowering.input(), {rows, 1, element_count(signal) / rows})};
  if (lowering.node().inputs.size() > 1) {
    inputs.push_back(lowering.access(lowering.input(1)));
  }
  Step& step = lowering.add_step(
      inputs, {lowering.access(lowering.output(), {rows, frames, fft.bins * spectra.back()})});
  const detail::FftShape shape{static_cast<std::uint32_t>(fft.size),
                               static_cast<std::uint32_t>(fft.bins), signal.back() == 1};
  step.scratch_bytes = static_cast<std::int64_t>(shape.scratch_bytes());
  step.macs = rows * frames * catalogue::fft_macs(shape);
  set_row_cycles(step, static_cast<double>(frames) *
                           catalogue::fft_cycles(shape, float_lanes(lowering.options.target)));
  const ConstantPool::Shared table = lowering.constants.made(
      {"twiddles", {shape.size, shape.points()}, {}}, [&] { return bytes_of(twiddles_of(shape)); });
  step.parameters = [fft, shape, table](Writer& writer) {
    const Span<const float> values = view_as<float>(*table);
    return schema::CreateFft(writer, shape.size, shape.bins, static_cast<std::uint32_t>(fft.hop),
                             shape.is_real, fft.inverse, fft.power,
                             writer.CreateVector(values.data(), values.size()));
  };
}

bool lower_as_bands(Lowering& lowering, double dense_cycles) {
  const std::vector<Band> bands = bands_of(lowering.graph, lowering.node());
  if (bands.empty()) {
    return false;
  }
  const Access input = lowering.access(lowering.input());
  const std::int64_t lanes = float_lanes(lowering.options.target);
  double cycles = catalogue::band_scan_cycles(input.channels, lanes);
  for (const Band& band : bands) {
    cycles += catalogue::band_cycles(band.count, lanes);
  }
  cycles *= static_cast<double>(input.width);
  if (call_cycles + cycles * static_cast<double>(input.height) >= dense_cycles) {
    return false;
  }
  const float* filter = view_as<float>(*lowering.graph[lowering.input(1)].data).data();
  const float* bias = view_as<float>(*lowering.graph[lowering.input(2)].data).data();
  std::vector<float> weights;
  std::vector<schema::Band> stored_bands;
  for (const Band& band : bands) {
    weights.push_back(*bias++);
    weights.insert(weights.end(), filter + band.first, filter + band.first + band.count);
    stored_bands.emplace_back(band.first, band.count);
    filter += input.channels;
  }
  Step& step = lowering.add_step({input, lowering.constant(Type::Float32, bytes_of(weights))},
                                 {lowering.access(lowering.output())});
  step.macs = input.height * input.width * static_cast<std::int64_t>(weights.size() - bands.size());
  set_row_cycles(step, cycles);
  const Activation& given = lowering.node().as<op::Conv>()->activation;
  const schema::Activation activation(given.min, given.max, given.kind);
  step.parameters = [stored_bands, activation](Writer& writer) {
    return schema::CreateBandedDirect(writer, &stored_bands, &activation);
  };
  return true;
}

}  // namespace ingot::compiler
