#include "embedder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <ingot/vision/align.hpp>
#include <optional>
#include <stdexcept>

namespace face_recognise {

Embedder::Embedder(const std::string& plan_path) try : network_(plan_path) {
  if (network_.camera()) {
    throw std::runtime_error("an embedder takes an aligned face; compile without --camera");
  }
  if (network_.plan().output_count() != 1 || !network_.numbers().empty()) {
    throw std::runtime_error(fmt::format("an embedder has one input and one output, not {} and {}",
                                         network_.plan().input_count(),
                                         network_.plan().output_count()));
  }
  constexpr float middle = 127.5F;
  vision::InputFormat model{{}, vision::Colours::rgb, {}, {middle, middle, middle}, 1 / middle};
  if (network_.input().swap_rb) {
    model.colours = vision::Colours::bgr;
  }
  network_.expect(model);
  output_ = network_.output(0);
  const ingot::TensorInfo output = network_.plan().output(0);
  embedding_.resize(output.bytes / ingot::size_of(output.type));
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("{}: {}", plan_path, error.what()));
}

Embedding Embedder::embed(const ingot::Frame& frame, const vision::Face& face) {
  const std::optional<vision::Transform> transform =
      face.landmarks ? vision::align(*face.landmarks, network_.input_size()) : std::nullopt;
  if (!transform || !network_.run(frame, *transform)) {
    return {};
  }
  float squares = 0;
  for (std::size_t index = 0; index < embedding_.size(); ++index) {
    embedding_[index] = output_[index];
    squares += embedding_[index] * embedding_[index];
  }
  if (!std::isnormal(squares)) {
    return {};
  }
  const float scale = 1 / std::sqrt(squares);
  for (float& value : embedding_) {
    value *= scale;
  }
  return embedding_;
}

}  // namespace face_recognise
