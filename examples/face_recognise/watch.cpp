#include "watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <vector>

#include "stage_times.hpp"

namespace face_recognise {
namespace {

/// A door camera would act here.
void report(const vision::Face& face, const Match& match, float least_similarity) {
  fmt::print("  face at ({:.0f}, {:.0f}) size {:.0f}x{:.0f}", face.box.left, face.box.top,
             face.box.width(), face.box.height());
  if (match.name.empty()) {
    fmt::print(" not compared\n");
  } else if (match.similarity < least_similarity) {
    fmt::print(" similarity {:.2f} unknown\n", match.similarity);
  } else {
    fmt::print(" similarity {:.2f} is {}\n", match.similarity, match.name);
  }
}

}  // namespace

void watch(Source& source, Models& models, const Gallery& gallery, const Limits& limits,
           const StopFlag& stop) {
  auto& [detector, refiner, embedder] = models;
  std::vector<Match> matches(face_detect::Detector::max_candidates);
  StageTimes totals;
  std::size_t count = 0;
  for (; count < limits.frames; ++count) {
    StageTimes times;
    const ingot::Frame* const frame = source.next(stop);
    if (frame == nullptr) {
      break;
    }
    times.lap(Stage::wait);

    auto before = detector.network().times();
    const vision::FaceList& faces = detector.detect(*frame);
    times.lap(Stage::decode, before, detector.network().times(), Stage::resize, Stage::detect);

    std::fill_n(matches.begin(), faces.size(), Match());
    for (std::size_t index = 0; index < std::min(faces.size(), limits.faces); ++index) {
      const vision::Face face = refiner.refine(*frame, faces[index]);
      times.lap(Stage::refine);
      before = embedder.network().times();
      const Embedding embedding = embedder.embed(*frame, face);
      times.lap(Stage::align, before, embedder.network().times(), Stage::align, Stage::embed);
      matches[index] = embedding.empty() ? Match() : gallery.nearest(embedding);
      times.lap(Stage::match);
    }

    fmt::print("frame {}: {} face{}; ", count, faces.size(), faces.size() == 1 ? "" : "s");
    times.print();
    for (std::size_t index = 0; index < faces.size(); ++index) {
      report(faces[index], matches[index], limits.similarity);
    }
    if (std::fflush(stdout) != 0 && stop == 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write the report");
    }
    totals.add(times);
  }
  fmt::print("frames: {}, and {} dropped; on average ", count, source.dropped());
  totals.print(std::max<std::size_t>(count, 1));
}

}  // namespace face_recognise
