// For LD_PRELOAD with the GNU C library: counts a program's allocations, and prints that at its
// end.

#include <cstddef>
#include <cstdio>

namespace {

std::size_t allocations = 0;

[[gnu::destructor]] void print_allocations() {
  std::fprintf(stderr, "allocations: %zu\n", allocations);
}

}  // namespace

extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  return ++allocations, __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
void* realloc(void* memory, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(memory, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
}
