#include "fuzz/damage.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <random>
#include <vector>

#include "ingot/plan.hpp"

namespace ingot::fuzz {
namespace {

using detail::word_bytes;

std::uint32_t changed(std::uint32_t word, std::uint32_t other, std::mt19937& random) {
  const auto small = static_cast<std::uint32_t>(random() % 9);
  const auto bit = std::uint32_t{1} << random() % 32;
  const auto lane = static_cast<std::uint32_t>(random() % word_bytes * 8);
  const std::uint32_t one_byte = (word & ~(0xFFU << lane)) | small << lane;
  const std::uint32_t choices[] = {
      word + 1,   word - 1, word * 2, word / 2,  small,     other,     word + small, word - small,
      word ^ bit, bit,      bit - 1,  0 - small, word + 16, word - 16, word * 3,     one_byte};
  return choices[random() % std::size(choices)];
}

}  // namespace

void widen_arena(compiler::AlignedBytes& plan) {
  constexpr std::uint32_t roomy = 1U << 16U;
  const Result<Plan> opened = Plan::open(plan, Checksum::skip);
  if (opened && opened->arena_bytes() != 0 && opened->arena_bytes() < roomy) {
    const detail::schema::Plan& root = detail::root_of(*opened);
    const auto widen = [more = roomy - root.arena_bytes()](const void* table, auto field) {
      const std::uint8_t* size = static_cast<const flatbuffers::Table*>(table)->GetAddressOf(field);
      const std::uint32_t wider = flatbuffers::ReadScalar<std::uint32_t>(size) + more;
      std::memcpy(const_cast<std::uint8_t*>(size), &wider, sizeof wider);
    };
    widen(&root, detail::schema::Plan::VT_ARENA_BYTES);
    // The regions must still add up to it.
    if (const std::uint32_t count = detail::region_count(root); count != 0) {
      widen(root.regions()->Get(count - 1), detail::schema::RamRegion::VT_BYTES);
    }
  }
}

// Inserting a byte breaks every offset after it, so changes are to single words. Sizes must agree
// between operands, so some change every word of one value alike.
void damage(compiler::AlignedBytes& plan, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::size_t structure = plan.size();
  if (const Result<Plan> opened = Plan::open(plan, Checksum::skip)) {
    // The weights come last, and are seldom worth changing.
    const detail::schema::Plan& root = detail::root_of(*opened);
    structure = reinterpret_cast<const std::byte*>(root.constants()->data()) - plan.data();
    if (random() % 2 == 0) {
      widen_arena(plan);
    }
  }
  std::vector<std::uint32_t> words(structure / word_bytes);
  if (words.empty()) {
    return;
  }
  std::memcpy(words.data(), plan.data(), words.size() * word_bytes);
  do {
    const std::size_t at = random() % words.size();
    const std::uint32_t before = words[at];
    const std::uint32_t after = changed(before, words[random() % words.size()], random);
    words[at] = after;
    if (before != 0 && random() % 3 == 0) {
      std::replace(words.begin(), words.end(), before, after);
    }
  } while (random() % 4 == 0);
  std::memcpy(plan.data(), words.data(), words.size() * word_bytes);
}

void reseal(compiler::AlignedBytes& plan) {
  if (plan.size() >= 2 * word_bytes) {
    const std::uint64_t sealed = std::uint64_t{word_bytes} + detail::word_at(plan.data());
    if (sealed <= plan.size() - word_bytes) {
      const std::uint32_t sum = detail::checksum({plan.data(), static_cast<std::size_t>(sealed)});
      std::memcpy(plan.data() + sealed, &sum, sizeof sum);
    }
  }
}

}  // namespace ingot::fuzz
