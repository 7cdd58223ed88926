#pragma once

#include <chrono>
#include <cstddef>
#include <ingot/ingot.hpp>
#include <ingot/vision/resample.hpp>
#include <ingot/vision/transform.hpp>
#include <ingot/vision/values.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace face_detect {

namespace vision = ingot::vision;

using Milliseconds = std::chrono::duration<double, std::milli>;

/// What a network is shown.
using Scene = std::variant<vision::Picture, ingot::Frame>;

vision::Size size_of(const Scene& scene);

/// Such as `'scores' is float32 [1, 896, 1]`.
std::string describe(const ingot::TensorInfo& tensor);

/// Throws a result's error.
template <class T>
T checked(const ingot::Result<T>& result) {
  if (!result) {
    throw std::runtime_error(result.error().message());
  }
  return *result;
}

/// Zeroed bytes, aligned for a plan or an arena.
class AlignedBuffer {
 public:
  explicit AlignedBuffer(std::size_t size = 0)
      : blocks_((size + sizeof(Block) - 1) / sizeof(Block)), size_(size) {}

  [[nodiscard]] std::byte* data() { return reinterpret_cast<std::byte*>(blocks_.data()); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct alignas(ingot::arena_alignment) Block {
    std::byte bytes[ingot::arena_alignment];
  };

  std::vector<Block> blocks_;
  std::size_t size_;
};

/// An open plan that takes one image, with all the memory that it needs. No run allocates.
class Network {
 public:
  /// An input of one number beside the image, such as a threshold.
  struct Number {
    std::size_t input;
    double value = 0;
  };

  /// Totals over all runs.
  struct Times {
    std::size_t runs = 0;
    Milliseconds filling{};
    Milliseconds running{};
  };

  /// Throws if the file is not such a plan.
  explicit Network(const std::string& plan_path);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  [[nodiscard]] const ingot::Plan& plan() const { return interpreter_.plan(); }
  [[nodiscard]] ingot::TensorInfo input() const { return plan().input(image_); }
  /// That of the model's own input.
  [[nodiscard]] vision::Size input_size() const { return format_.size; }
  /// Set if the plan was compiled with --camera.
  [[nodiscard]] const std::optional<ingot::Camera>& camera() const { return camera_; }
  /// Each run gives the plan these.
  [[nodiscard]] std::vector<Number>& numbers() { return numbers_; }

  /// Takes the colours, mean and scale that the model was trained with. Throws if its input
  /// differs.
  void expect(const vision::InputFormat& model);

  /// Where each run leaves an output, and how many values the last one did.
  [[nodiscard]] vision::Values output(std::size_t index) const;
  [[nodiscard]] std::size_t output_length(std::size_t index) const;

  /// Runs the plan on a whole scene, and returns where that lay in the model's input. A plan with a
  /// `camera` takes only its frames, and only this way.
  vision::Placement run(const Scene& scene);
  /// Runs it on part of a scene.
  void run(const Scene& scene, const vision::Placement& placement);
  /// Returns false, with no run, for a transform that reaches absurdly far.
  [[nodiscard]] bool run(const ingot::Frame& frame, const vision::Transform& transform);

  [[nodiscard]] const Times& times() const { return times_; }

 private:
  void sort_inputs(const ingot::Plan& opened);
  /// `fill` takes a pointer to the input's bytes or floats, and returns a status.
  template <class Fill>
  ingot::Status fill_and_run(Fill fill);

  AlignedBuffer plan_bytes_;
  AlignedBuffer arena_;
  AlignedBuffer external_input_;
  ingot::Interpreter<> interpreter_;
  std::size_t image_ = 0;
  std::vector<Number> numbers_;
  std::optional<ingot::Camera> camera_;
  std::byte* input_ = nullptr;
  vision::InputFormat format_;
  Times times_;
};

}  // namespace face_detect
