// Runs that pause, are cancelled, or are pushed their rows.

#include <algorithm>
#include <string>

#include "interpreter/board.hpp"
#include "support/noise_samples.hpp"
#include "support/random_graph.hpp"

namespace ingot::compiler::testing {
namespace {

/// Returns the number of slices.
std::size_t finish_in_slices(Run<>& run, std::size_t work) {
  for (std::size_t slices = 1;; ++slices) {
    const Result<Progress> progress = run.resume(work);
    REQUIRE(std::string(progress.error().message()).empty());
    if (*progress == Progress::done) {
      return slices;
    }
  }
}

std::size_t macs_of(const Plan& plan) {
  std::size_t macs = 0;
  for (const schema::Step* step : *detail::root_of(plan).steps()) {
    macs += step->macs();
  }
  return macs;
}

void check_slices(Board& board) {
  const Bytes expected = board.run();
  Run run(board.net);
  for (const std::size_t work : {std::size_t{0}, run.least_work(), 3 * run.least_work()}) {
    CHECK(board.run(2) != Bytes());
    board.fill();
    CHECK(finish_in_slices(run, work) * std::max(work, run.least_work()) >= macs_of(board.plan));
    CHECK(board.outputs() == expected);
  }
}

TEST_CASE("a run in slices of any size gives the bytes of a whole one") {
  for (std::uint32_t seed = 0; seed < graph_count() / 6; ++seed) {
    INFO("seed ", seed);
    Options options;
    options.target = seed % 2 == 0 ? "cortex-m4" : "sse2";
    options.goal = seed % 4 < 2 ? Goal::speed : Goal::memory;
    Board board(random_graph(seed), options);
    check_slices(board);
  }
}

TEST_CASE("a recurrent layer pauses between its steps in time, in float and in integers") {
  for (const bool is_integer : {false, true}) {
    Sketch sketch;
    Builder& builder = sketch.builder();
    const Values inputs{sketch.input({20, 1, 32}), sketch.noise({8, 32}), sketch.noise({1, 8}),
                        sketch.noise({1, 8})};
    Options options;
    if (is_integer) {
      options.int8 = Calibration{noise_for};
    }
    Board board(sketch.finish(builder.add_all(op::Recurrent{Cell::Lstm, true}, inputs)), options);
    check_slices(board);
    CHECK(Run(board.net).least_work() < macs_of(board.plan) / 4);
  }
}

TEST_CASE("--slice-work splits dense, grouped and integer layers until a slice keeps the bound") {
  for (const bool is_integer : {false, true}) {
    Sketch sketch;
    const Value image = sketch.input({1, 6, 10, 32});
    const Value mixed = sketch.conv(sketch.depthwise(image, square(5)), 32, {}, 4) + image;
    const Graph graph = sketch.finish({sketch.conv(reshape(relu(mixed), {1, 1, 1, 1920}), 21)});
    Options options;
    options.target = "cortex-m4";
    if (is_integer) {
      options.int8 = Calibration{noise_for};
    }
    Board whole(graph, options);
    options.slice_work = 2000;
    Board split(graph, options);
    CHECK(Run(whole.net).least_work() == 1920 * 21);
    CHECK(Run(split.net).least_work() <= 2000);
    CHECK(split.run() == whole.run());
    options.slice_work = 1000;
    CHECK_THROWS_WITH(compile_graph(graph, options), doctest::Contains("try: --slice-work 1920"));
  }
}

TEST_CASE("a cancelled run leaves the state as it was, or else lost until it is reset") {
  Board reference(accumulator(), {});
  const Bytes first = reference.run();
  const Bytes second = reference.run();
  std::size_t kept = 0;
  for (std::size_t slices = 1;; ++slices) {
    Board board(accumulator(), {});
    board.run();
    Run run(board.net);
    for (std::size_t slice = 0; slice < slices; ++slice) {
      REQUIRE(run.resume(0));
    }
    if (!run.is_under_way()) {
      CHECK(board.outputs() == second);
      break;
    }
    CHECK(board.net.run().error().code() == ErrorCode::lost_state);
    run.cancel();
    if (board.net.run()) {
      CHECK(board.outputs() == second);
      ++kept;
    } else {
      board.net.reset_state();
      CHECK(board.run() == first);
    }
  }
  CHECK(kept > 4);
}

TEST_CASE("a paused run fails once another net has run in its arena, or its state is reset") {
  Options options;
  options.state_apart = true;
  Board board(accumulator(), options);
  Sketch sketch;
  const AlignedBytes small = compile_graph(sketch.finish({relu(sketch.input({3}))}), {}).plan;
  Run run(board.net);

  board.fill();
  REQUIRE(*run.resume(20'000) == Progress::paused);
  Result<Interpreter<>> other = Interpreter<>::open(small, board.blocks[0]);
  std::fill_n(other->input_bytes(0).data(), 12, std::byte{0x3f});
  REQUIRE(other->run());
  CHECK(run.resume(20'000).error().code() == ErrorCode::lost_state);

  REQUIRE(*run.resume(20'000) == Progress::paused);
  board.net.reset_state();
  CHECK(run.resume(20'000).error().code() == ErrorCode::lost_state);
}

Options rows_from(const std::optional<CameraOptions>& camera) {
  Options options;
  options.target = "cortex-m4";
  options.frame = Frame{{}, {}, false, camera};
  options.camera_rows = true;
  return options;
}

Graph rows_network() {
  Sketch sketch;
  const Value image = channels_last(sketch.input({1, 3, 20, 24}));
  return sketch.finish({sketch.conv(sketch.conv(image, 8, square(3, 2)), 2, square(3))});
}

TEST_CASE("a frame pushed in pieces of any size gives the bytes of one that is pulled") {
  const std::optional<CameraOptions> cameras[] = {
      std::nullopt, CameraOptions{{PixelFormat::rgb565, 100, 50}},
      CameraOptions{{PixelFormat::yuyv, 60, 130}, 0, true, vision::Fit::stretch},
      CameraOptions{{PixelFormat::yuyv, 60, 130}, 0, false, vision::Fit::crop},
      CameraOptions{{PixelFormat::rgb, 10, 6}}};
  for (const std::optional<CameraOptions>& camera : cameras) {
    Board board(rows_network(), rows_from(camera));
    const TensorInfo input = board.plan.input(0);
    Bytes frame(input.bytes);
    std::generate(frame.begin(), frame.end(),
                  [level = 0U]() mutable { return std::byte((level += 7919) % 251); });
    const auto pull = [&](const RowRequest& rows) {
      std::copy_n(&frame[rows.first_row * input.row_bytes], rows.destination.size(),
                  rows.destination.data());
    };
    REQUIRE(board.net.run({{}, pull, {}}));
    const Bytes expected = board.outputs();

    Run run(board.net);
    for (const std::size_t piece : {std::size_t{7}, input.row_bytes, 5 * input.row_bytes + 1}) {
      std::fill(board.blocks[0].begin(), board.blocks[0].end(), std::byte{0});
      for (std::size_t sent = 0; sent < frame.size(); sent += piece) {
        const std::size_t count = std::min(piece, frame.size() - sent);
        const Bytes dma(&frame[sent], &frame[sent] + count);
        Progress progress = *run.push_rows(dma, 3000);
        while (progress == Progress::paused) {
          progress = *run.resume(3000);
        }
        REQUIRE(progress == (sent + count == frame.size() ? Progress::done : Progress::needs_rows));
      }
      CHECK(board.outputs() == expected);
    }
  }
}

TEST_CASE("rows that cannot be pushed are refused with the cause") {
  const auto error_of = [](const Result<Progress>& progress) {
    return std::string(progress.error().message());
  };
  const Bytes frame(1441);
  Board board(rows_network(), rows_from({}));
  Run run(board.net);
  CHECK(error_of(run.push_rows(frame)) == "the frame has 1440 bytes, but 1441 were pushed");
  REQUIRE(*run.push_rows({frame.data(), 1000}, 0) == Progress::paused);
  CHECK(error_of(run.push_rows({frame.data(), 440})).find("not used up") != std::string::npos);
  CHECK(*run.resume(unbounded_work) == Progress::needs_rows);
  CHECK(*run.push_rows({frame.data(), 440}) == Progress::done);

  Board planar(rows_network(), rows_from(CameraOptions{{PixelFormat::nv12, 32, 32}}));
  CHECK(error_of(Run(planar.net).push_rows(frame)).find("need read_rows") != std::string::npos);
  Board plain(accumulator(), {});
  CHECK(error_of(Run(plain.net).push_rows(frame)).find("--camera-rows") != std::string::npos);
}

}  // namespace
}  // namespace ingot::compiler::testing
