#pragma once

#include "compiler/import/tflite/layer.hpp"

namespace ingot::compiler::importer::tflite {

// Both give outputs of a fixed size, with zeros behind the boxes that were found.
Results non_max_suppression(const Layer& layer);
Results detection_post_process(const Layer& layer);

}  // namespace ingot::compiler::importer::tflite
