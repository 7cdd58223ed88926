#include "engine/session.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "ingot/thread_pool.hpp"

namespace ingot::engine {
namespace {

using Allocator = compiler::CacheLineAllocator<std::byte>;

void require(const Status& status) {
  if (!status) {
    throw Failure(status.error());
  }
}

template <class T>
T value_of(const Result<T>& result) {
  require(result);
  return *result;
}

}  // namespace

std::vector<std::uint32_t> saturated_sizes(const compiler::Shape& shape) {
  constexpr std::int64_t largest = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> sizes;
  for (const std::int64_t size : shape) {
    sizes.push_back(static_cast<std::uint32_t>(std::min(size, largest)));
  }
  return sizes;
}

/// A forked process has none of its parent's threads, so it may neither use nor join them.
class Session::Threads {
 public:
  explicit Threads(std::size_t count) : pool_(count) {}
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() {
    if (are_alive()) {
      pool_.~ThreadPool();
    }
  }

  bool are_alive() const { return process_ == getpid(); }
  ThreadPool& pool() { return pool_; }

 private:
  pid_t process_ = getpid();
  union {
    ThreadPool pool_;
  };
};

void Session::FreeArena::operator()(std::byte* arena) const {
  Allocator().deallocate(arena, 0);
}

// The arena is left as it comes, so that a plan that is refused or only inspected touches no pages.
Session::Session(compiler::AlignedBytes plan, std::string_view instruction_set)
    : bytes_(std::move(plan)),
      plan_(value_of(Plan::open(bytes_))),
      arena_(Allocator().allocate(plan_.arena_bytes())),
      engine_(make_engine(instruction_set)),
      supplied_(plan_.input_count()) {
  require(engine_->open(plan_, {arena_.get(), plan_.arena_bytes()}));
}

Session::Session(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<std::string_view> Session::notes() const {
  std::vector<std::string_view> notes;
  if (const auto* stored = detail::root_of(plan_).notes()) {
    for (const flatbuffers::String* note : *stored) {
      notes.push_back(detail::text_of(note));
    }
  }
  return notes;
}

void Session::set_input(std::string_view name, const TensorView& values) {
  const std::size_t index = value_of(plan_.find_input(name));
  const TensorInfo info = plan_.input(index);
  require(info.source == Source::Rows ? detail::check_input(info, values)
                                      : engine_->set_input(name, values));
  supplied_[index] = static_cast<const std::byte*>(values.data);
}

void Session::set_input(std::string_view name, const compiler::Array& values) {
  set_input(name, values.type, values.shape, values.bytes);
}

void Session::set_input(std::string_view name, Type type, const compiler::Shape& shape,
                        Span<const std::byte> bytes) {
  const std::vector<std::uint32_t> sizes = saturated_sizes(shape);
  set_input(name, TensorView{type, sizes, bytes.data(), bytes.size()});
}

void Session::forget_inputs() {
  std::fill(supplied_.begin(), supplied_.end(), std::nullopt);
}

void Session::require_inputs() const {
  for (std::size_t index = 0; index < supplied_.size(); ++index) {
    if (supplied_[index]) {
      continue;
    }
    if (const TensorInfo info = plan_.input(index); info.source != Source::State) {
      throw Failure(detail::mismatch("input", info, "was not given"));
    }
  }
}

void Session::run(Callback<std::size_t> after_step) {
  require_inputs();
  auto read_rows = [this](const RowRequest& request) {
    const std::size_t start = request.first_row * plan_.input(request.input).row_bytes;
    std::copy_n(*supplied_[request.input] + start, request.destination.size(),
                request.destination.data());
  };
  RunOptions options;
  options.read_rows = read_rows;
  options.after_step = after_step;
  if (plan_.threads() > 1) {
    if (!threads_ || !threads_->are_alive()) {
      threads_ = std::make_unique<Threads>(plan_.threads());
    }
    options.executor = threads_->pool();
  }
  const Status status = engine_->run(options);
  forget_inputs();
  require(status);
}

compiler::Array Session::output(std::size_t index) const {
  const TensorInfo info = output_info(index);
  const Span<const std::byte> bytes = output_bytes(index);
  return {info.type, {info.shape.begin(), info.shape.end()}, {bytes.begin(), bytes.end()}};
}

}  // namespace ingot::engine
