#pragma once

#include "compiler/import/tflite/layer.hpp"

namespace ingot::compiler::importer::tflite {

/// From [samples, channels] to [channels, frames, bins].
Results audio_spectrogram(const Layer& layer);
/// From a spectrogram of squared magnitudes to its mel-frequency cepstral coefficients.
Results mfcc(const Layer& layer);

}  // namespace ingot::compiler::importer::tflite
