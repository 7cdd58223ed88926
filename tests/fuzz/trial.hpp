#pragma once

#include <filesystem>

#include "compiler/aligned_bytes.hpp"

namespace ingot::fuzz {

compiler::AlignedBytes read_plan(const std::filesystem::path& path);

/// Opens a plan and, if it opens, runs it on each instruction set in an arena of exactly its size.
/// Under AddressSanitizer, each step may touch only its own operands and scratch, which are
/// what verification has bounded. Returns whether the plan ran.
bool try_plan(const compiler::AlignedBytes& bytes);

/// Runs a sound plan on real threads, on each instruction set. Returns whether it ran.
bool run_on_threads(const compiler::AlignedBytes& bytes);

}  // namespace ingot::fuzz
