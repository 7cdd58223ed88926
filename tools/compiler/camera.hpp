#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

/// Every `PixelFormat`'s, in order.
std::vector<std::string> pixel_format_names();

/// Refuses a name that is none of those, nor another usual one for the same bytes.
PixelFormat pixel_format_named(std::string_view name);

/// Every `Fit`'s, in order.
std::vector<std::string> fit_names();
vision::Fit fit_named(const std::string& name);

/// Has an input that takes an image's bytes take the camera's frame instead. Its tensor stays the
/// image, which lowering makes from the frame.
void attach_camera(const Graph& graph, Port& input, const CameraOptions& options);

}  // namespace ingot::compiler
