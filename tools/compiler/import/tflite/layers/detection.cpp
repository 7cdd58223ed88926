#include "compiler/import/tflite/layers/detection.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/tflite/layers/custom_options.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// Vectors with a place for each box that might be kept. Those that are not used hold 0.
struct Kept {
  Value is_used;
  Value boxes;
  Value classes;

  Value count() const { return sum(convert(is_used, Type::Int32), {0}); }
  /// Has a row for each place, and zeros in those that are not used.
  Value cleared(Value rows) const { return masked(along(is_used, 0, rows.rank()), rows, 0); }
};

/// Of boxes [n, 4] and scores [classes, n], with at least so many places.
Kept suppressed(const Layer& layer, Value boxes, Value scores, const lengths::SuppressionRule& rule,
                std::int64_t places) {
  bounded(scores.count(), 1, "the number of scores");
  const Bounded found = counted_along(
      lengths::suppress(unsqueeze(boxes, 0), unsqueeze(scores, 0), rule, std::nullopt), 0);
  const Value rows =
      pad_axis(found.rows, 0, 0, std::max<std::int64_t>(places - found.rows.size(0), 0));
  Kept kept{less(iota(layer.call(), rows.size(0)), found.count)};
  kept.boxes = kept.cleared(element(rows, 1, 2));
  kept.classes = kept.cleared(element(rows, 1, 1));
  return kept;
}

/// Corners [n, 4], from each anchor's centre and size and the model's changes to them.
Value decoded_boxes(const Layer& layer, const CustomOptions& options) {
  const Value changes = element(layer.input(0, 3, 3), 0, 0);
  const Value anchors = layer.input(2);
  expect_shape(anchors, {changes.size(0), 4}, "its list of anchors");
  const auto change = [&](std::int64_t first, const char* down, const char* across) {
    const std::vector scales{options.number(down), options.number(across)};
    return slice(changes, 1, first, 2) / real_constant(layer.call(), Type::Float32, {2}, scales);
  };
  const Value extents = slice(anchors, 1, 2, 2);
  const Value centres = change(0, "y_scale", "x_scale") * extents + slice(anchors, 1, 0, 2);
  const Value halves = exponential(change(2, "h_scale", "w_scale")) * (extents * 0.5);
  return concat({centres - halves, centres + halves}, 1);
}

class Detector {
 public:
  explicit Detector(const Layer& layer)
      : layer_(layer),
        options_(layer),
        most_(options_.count("max_detections")),
        labels_(options_.count("max_classes_per_detection")),
        boxes_(decoded_boxes(layer, options_)),
        scores_(class_scores()) {}

  Results detect() const {
    Builder::check_size(Type::Float32, {most_, labels_, 4});
    Values results = options_.number("use_regular_nms", 0) != 0 ? by_each_class() : by_best_class();
    for (std::size_t index = 0; index < 3; ++index) {
      const Value rows = as_float(results[index]);
      results[index] = unsqueeze(pad_axis(rows, 0, 0, most_ * labels_ - rows.size(0)), 0);
    }
    results[3] = as_float(results[3]);
    return results;
  }

 private:
  /// [n, classes] as the file stores them, which for bytes is a quarter of their size as floats.
  Value class_scores() const {
    const Value all = layer_.stored(1).tensor();
    const std::int64_t classes = options_.count("num_classes");
    const std::int64_t background = all.size(-1) > classes ? 1 : 0;
    expect_shape(all, {1, boxes_.size(0), background + classes}, "its tensor of scores");
    return slice(element(all, 0, 0), 1, background, classes);
  }

  Value real(Value scores) const { return layer_.dequantised(Item::of(scores), 1).value; }

  Kept suppress(Value scores, std::int64_t per_class) const {
    Builder& builder = layer_.builder();
    const auto number = [&](const char* name) {
      return builder.scalar(Type::Float32, options_.number(name));
    };
    // A score that equals the threshold passes it.
    const float below = std::nextafter(number("nms_score_threshold").floats().front(), -infinity);
    return suppressed(layer_, boxes_, real(scores),
                      {Size(builder, per_class), number("nms_iou_threshold"),
                       builder.scalar(Type::Float32, below)},
                      most_);
  }

  /// Each box competes with its best score, and is then listed once for each of its best classes.
  Values by_best_class() const {
    const Kept kept = suppress(swap_last_axes(reduce(Reduction::Maximum, scores_, {1})), most_);
    const std::int64_t count = std::min(labels_, scores_.size(1));
    const Values best =
        layer_.builder().add_all(op::TopK{count}, {real(gather(scores_, kept.boxes, 0))});
    const auto listed = [&](Value rows) {
      return merge_axes(pad_axis(kept.cleared(rows), 1, 0, labels_ - count), 0, 2);
    };
    const Value corners = expand(unsqueeze(gather(boxes_, kept.boxes, 0), 1), {most_, count, 4});
    return {listed(corners), listed(best[1]), listed(best[0]), kept.count()};
  }

  Values by_each_class() const {
    constexpr double usual_per_class = 100;
    const Kept all =
        suppress(swap_last_axes(scores_),
                 std::min(options_.count("detections_per_class", usual_per_class), most_));
    const Value places = all.boxes * static_cast<double>(scores_.size(1)) + all.classes;
    const Value scores = real(gather(reshape(scores_, {scores_.count()}), places, 0));
    const Values best =
        layer_.builder().add_all(op::TopK{most_}, {masked(all.is_used, scores, -infinity)});
    const Kept kept{gather(all.is_used, best[1], 0), gather(all.boxes, best[1], 0),
                    gather(all.classes, best[1], 0)};
    return {kept.cleared(gather(boxes_, kept.boxes, 0)), kept.classes, kept.cleared(best[0]),
            kept.count()};
  }

  const Layer& layer_;
  CustomOptions options_;
  std::int64_t most_;
  std::int64_t labels_;
  Value boxes_;
  Value scores_;
};

}  // namespace

Results non_max_suppression(const Layer& layer) {
  const bool gives_scores = layer.has(5);
  if (gives_scores && layer.call().known_number(5) != 0) {
    refuse("soft suppression, with a sigma other than 0, is not supported");
  }
  const std::int64_t most = bounded(layer.call().known_integer(2), 1, "the most boxes to keep");
  const Value scores = layer.input(1, 1, 1);
  const Kept kept = suppressed(
      layer, layer.input(0, 2, 2), unsqueeze(scores, 0),
      {Size(layer.builder(), most), reshape(layer.input(3), {}), reshape(layer.input(4), {})},
      most);
  const Value count = reshape(kept.count(), {});
  return gives_scores ? Values{kept.boxes, kept.cleared(gather(scores, kept.boxes, 0)), count}
                      : Values{kept.boxes, count};
}

Results detection_post_process(const Layer& layer) {
  return Detector(layer).detect();
}

}  // namespace ingot::compiler::importer::tflite
