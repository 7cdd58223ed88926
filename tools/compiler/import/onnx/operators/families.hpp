#pragma once

#include "compiler/import/onnx/registry.hpp"

namespace ingot::compiler::importer {

// Each is the table at the end of the file of that name.
Family activation_operators();
Family arithmetic_operators();
Family attention_operators();
Family block_quantised_operators();
Family constant_operators();
Family control_flow_operators();
Family convolution_operators();
Family features_operators();
Family indexing_operators();
Family loss_operators();
Family machine_learning_operators();
Family matrix_operators();
Family movement_operators();
Family normalisation_operators();
Family pooling_operators();
Family quantised_operators();
Family recurrent_operators();
Family reduction_operators();
Family resize_operators();
Family sampling_operators();
Family selection_operators();
Family sequence_operators();
Family shape_operators();
Family signal_operators();
Family tree_operators();
Family vendor_operators();

}  // namespace ingot::compiler::importer
