#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <system_error>

#include "cli/commands.hpp"

namespace {

constexpr int done = 0;
constexpr int refused = 1;
constexpr int wrong_usage = 2;

}  // namespace

int main(int count, char** words) {
  // Passing a limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    ingot::cli::dispatch(count, words);
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return done;
  } catch (const ingot::cli::UsageError& error) {
    std::fprintf(stderr, "error: %s\n  try: ingot --help, or ingot COMMAND --help\n", error.what());
    return wrong_usage;
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "error: %s\n", error.what());
  }
  return refused;
}
