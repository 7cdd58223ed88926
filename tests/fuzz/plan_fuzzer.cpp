// Opens a plan whose checksum has been made right again, and runs it if it opens: on each
// instruction set, in an arena of exactly its size. Verification is thus all that stands between
// the damage and the sanitizers.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "engine/session.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using namespace ingot;
using detail::word_bytes;

/// A sound plan may ask for gigabytes, which would only slow the search.
constexpr std::size_t most_bytes = 1U << 20U;

void reseal(compiler::AlignedBytes& plan) {
  if (plan.size() >= 2 * word_bytes) {
    const std::size_t sealed = word_bytes + detail::word_at(plan.data());
    if (sealed <= plan.size() - word_bytes) {
      const std::uint32_t sum = detail::checksum({plan.data(), sealed});
      std::memcpy(&plan[sealed], &sum, sizeof sum);
    }
  }
}

bool is_small(const Plan& plan) {
  std::size_t bytes = plan.arena_bytes();
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    bytes += plan.input(index).bytes;
  }
  return bytes <= most_bytes;
}

/// Mostly zeros, which are valid as indices, or else noise.
compiler::Array values_for(const TensorInfo& info, std::uint32_t seed) {
  compiler::Array values{
      info.type, {info.shape.begin(), info.shape.end()}, compiler::Bytes(info.bytes)};
  if (std::minstd_rand random(seed); seed % 2 == 0) {
    std::generate(values.bytes.begin(), values.bytes.end(),
                  [&] { return static_cast<std::byte>(random()); });
  }
  return values;
}

void run(const compiler::AlignedBytes& bytes, const std::string& instruction_set) {
  engine::Session session(bytes, instruction_set);
  const Plan& plan = session.plan();
  std::vector<compiler::Array> inputs(plan.input_count());
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    inputs[index] = values_for(plan.input(index), detail::checksum(bytes));
    session.set_input(plan.input(index).name, inputs[index]);
  }
  session.run();
  for (std::size_t index = 0; index < plan.output_count(); ++index) {
    session.output(index);
  }
}

/// Where the tables end and the weights, which are seldom worth changing, begin.
std::size_t structure_bytes(const std::uint8_t* data, std::size_t size) {
  const compiler::AlignedBytes bytes(reinterpret_cast<const std::byte*>(data),
                                     reinterpret_cast<const std::byte*>(data) + size);
  const Result<Plan> plan = Plan::open(bytes, Checksum::skip);
  if (!plan) {
    return size;
  }
  const auto* constants =
      reinterpret_cast<const std::byte*>(detail_root(*plan).constants()->data());
  return static_cast<std::size_t>(constants - bytes.data());
}

std::uint32_t changed(std::uint32_t word, std::uint32_t other, std::minstd_rand& random) {
  const auto small = static_cast<std::uint32_t>(random() % 9);
  const auto bit = std::uint32_t{1} << random() % 32;
  const std::uint32_t choices[] = {word + 1, word - 1,     word * 2,     word / 2,   small,
                                   other,    word + small, word - small, word ^ bit, bit,
                                   bit - 1,  0 - small,    word + 16,    word - 16};
  return choices[random() % std::size(choices)];
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto* first = reinterpret_cast<const std::byte*>(data);
  compiler::AlignedBytes bytes(first, first + size);
  reseal(bytes);
  if (const Result<Plan> plan = Plan::open(bytes); !plan || !is_small(*plan)) {
    return 0;
  }
  try {
    for (const std::string& instruction_set : engine::instruction_sets()) {
      run(bytes, instruction_set);
    }
  } catch (const engine::Failure&) {
    // Refusing the plan, or an index in its input, is a right answer.
  }
  return 0;
}

/// Inserting a byte breaks every offset after it, so most changes are to single words, in place.
/// Sizes must agree between operands, so some change every word of one value alike.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<std::uint32_t> words(structure_bytes(data, size) / word_bytes);
  if (words.empty() || random() % 8 == 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  std::memcpy(words.data(), data, words.size() * word_bytes);
  const std::size_t at = random() % words.size();
  const std::uint32_t before = words[at];
  words[at] = changed(before, words[random() % words.size()], random);
  if (before != 0 && random() % 4 == 0) {
    std::replace(words.begin(), words.end(), before, std::uint32_t{words[at]});
  }
  std::memcpy(data, words.data(), words.size() * word_bytes);
  return size;
}
