#include <malloc.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <sstream>
#include <string>
#include <system_error>

#include "cli/commands.hpp"
#include "compiler/refusal.hpp"

namespace {

constexpr int done = 0;
constexpr int refused = 1;
constexpr int wrong_usage = 2;

/// Paths, and the interpreter's messages, may hold any bytes.
void report(const std::exception& error) {
  std::fflush(stdout);
  std::fputs("error: ", stderr);
  std::istringstream lines(error.what());
  for (std::string line; std::getline(lines, line);) {
    std::fprintf(stderr, "%s\n", ingot::compiler::printable(line).c_str());
  }
}

}  // namespace

int main(int count, char** words) {
  // Passing a limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  // Large blocks go back to the system when freed, so weights are not held in every form at once.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  try {
    ingot::cli::dispatch(count, words);
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return done;
  } catch (const ingot::cli::UsageError& error) {
    report(error);
    std::fputs("  try: ingot --help, or ingot COMMAND --help\n", stderr);
    return wrong_usage;
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    report(error);
  }
  return refused;
}
