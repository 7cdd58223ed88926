#pragma once

// The envelope of a plan: size prefix, FlatBuffer, checksum.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "ingot/detail/format/schema.hpp"
#include "ingot/span.hpp"
#include "ingot/status.hpp"

namespace ingot::INGOT_DETAIL {

inline constexpr std::uint32_t format_version = 6;
inline constexpr std::size_t plan_alignment = 16;
inline constexpr std::size_t word_bytes = sizeof(std::uint32_t);

inline std::uint32_t word_at(const std::byte* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Each round is a bijection of both the sum and the word, so damage within one word always shows.
/// It needs no table and takes a quarter of the rounds of a bytewise CRC.
inline std::uint32_t checksum(Span<const std::byte> bytes) {
  std::uint32_t sum = 1;
  for (std::size_t at = 0; at + word_bytes <= bytes.size(); at += word_bytes) {
    sum += word_at(bytes.data() + at) * 0x85EBCA77U;
    sum = (sum << 13U | sum >> 19U) * 0x9E3779B1U;
  }
  return sum;
}

/// Starts the message of an error of that kind.
inline Error& fail(Error& error, ErrorCode code) {
  return error = Error(code);
}

using VerifyParameters = bool (*)(flatbuffers::Verifier&, const schema::Step&);

inline bool verify_any_parameters(flatbuffers::Verifier& verifier, const schema::Step& step) {
  return schema::VerifyOp(verifier, step.op(), step.op_type());
}

template <schema::Op kind>
using TableOf = decltype(schema::table_of(std::integral_constant<schema::Op, kind>()));

/// For an interpreter that refuses every other kind of step without reading its parameters.
template <schema::Op... kinds>
bool verify_parameters(flatbuffers::Verifier& verifier, const schema::Step& step) {
  const schema::Op kind = step.op_type();
  const void* const table = step.op();
  return ((kind != kinds || verifier.VerifyTable(static_cast<TableOf<kinds>>(table))) && ...);
}

/// The root of a whole, structurally sound plan; or null, with the reason in `error`.
inline const schema::Plan* open_container(Span<const std::byte> bytes, bool verify_checksum,
                                          VerifyParameters verify_step, Error& error) {
  constexpr std::size_t header_bytes = 3 * word_bytes;
  if (bytes.size() < header_bytes ||
      std::memcmp(bytes.data() + 2 * word_bytes, schema::PlanIdentifier(), word_bytes) != 0) {
    fail(error, ErrorCode::damaged_plan) << "not an Ingot plan; `ingot compile` makes one";
    return nullptr;
  }
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % plan_alignment != 0) {
    fail(error, ErrorCode::bad_memory) << "the plan must be aligned to 16 bytes";
    return nullptr;
  }
  const std::size_t prefix = word_at(bytes.data());
  if (prefix % word_bytes != 0 || prefix < header_bytes || prefix >= 0x7FFFFFF0U) {
    fail(error, ErrorCode::damaged_plan) << "the plan is damaged: its size field is impossible";
    return nullptr;
  }
  const std::size_t sealed = word_bytes + prefix;
  if (sealed + word_bytes > bytes.size()) {
    fail(error, ErrorCode::damaged_plan)
        << "the plan is cut short: " << bytes.size() << " of " << sealed + word_bytes << " bytes";
    return nullptr;
  }
  if (verify_checksum && checksum({bytes.data(), sealed}) != word_at(bytes.data() + sealed)) {
    fail(error, ErrorCode::damaged_plan) << "the plan is damaged: its checksum does not match";
    return nullptr;
  }
  constexpr flatbuffers::uoffset_t max_depth = 8;
  constexpr flatbuffers::uoffset_t max_tables = 1U << 24U;
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), sealed,
                                 max_depth, max_tables);
  const auto has_sound_steps = [&](const schema::Plan& plan) {
    for (const schema::Step* step : *plan.steps()) {
      if (!verify_step(verifier, *step)) {
        return false;
      }
    }
    return true;
  };
  // Checking the identifier again would link `strncmp` into firmware.
  if (!verifier.VerifySizePrefixedBuffer<schema::Plan>(/*identifier=*/nullptr) ||
      !has_sound_steps(*schema::GetSizePrefixedPlan(bytes.data()))) {
    fail(error, ErrorCode::damaged_plan) << "the plan is damaged: its structure is unsound";
    return nullptr;
  }
  const schema::Plan* root = schema::GetSizePrefixedPlan(bytes.data());
  if (root->version() == 0 || root->version() > format_version) {
    fail(error, root->version() == 0 ? ErrorCode::damaged_plan : ErrorCode::newer_plan)
        << "the plan has format version " << root->version()
        << ", and this interpreter reads up to version " << format_version;
    return nullptr;
  }
  return root;
}

}  // namespace ingot::INGOT_DETAIL
