// A QEMU plugin that counts a single-threaded program's instructions. At each of the program's
// marks it prints "MARK INSTRUCTIONS" on standard output, with the count since the mark before.

#include <dlfcn.h>

#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>

#include "marks.hpp"

// Distributions do not all ship qemu-plugin.h, so the little that is used is declared here.
extern "C" {
using Word = std::uint64_t;
using OnTranslation = void (*)(Word plugin, void* block);
using OnExecution = void (*)(unsigned cpu, void* data);
using OnSystemCall = void (*)(Word plugin, unsigned cpu, std::int64_t number, Word, Word, Word,
                              Word, Word, Word, Word, Word);

std::size_t qemu_plugin_tb_n_insns(const void* block);
void qemu_plugin_register_vcpu_tb_trans_cb(Word plugin, OnTranslation callback);
void qemu_plugin_register_vcpu_tb_exec_cb(void* block, OnExecution callback, int flags, void* data);
void qemu_plugin_register_vcpu_syscall_cb(Word plugin, OnSystemCall callback);

// These calls are alike in versions 1 and 2 of the interface. QEMU 9, which brought scoreboards,
// refuses version 1, and earlier releases refuse version 2.
int qemu_plugin_version = dlsym(RTLD_DEFAULT, "qemu_plugin_scoreboard_new") != nullptr ? 2 : 1;
}

namespace {

std::uint64_t instructions = 0;

void on_execution(unsigned /*cpu*/, void* length) {
  instructions += reinterpret_cast<std::uintptr_t>(length);
}

void on_translation(Word /*plugin*/, void* block) {
  constexpr int reads_no_registers = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): QEMU only hands the value back.
  void* length = reinterpret_cast<void*>(qemu_plugin_tb_n_insns(block));
  qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, reads_no_registers, length);
}

template <class... Unused>
void on_system_call(Word /*plugin*/, unsigned /*cpu*/, std::int64_t /*number*/, Word key, Word mark,
                    Unused... /*others*/) {
  if (key == ingot::measure::mark_key) {
    std::printf("%" PRId32 " %" PRIu64 "\n", static_cast<std::int32_t>(mark), instructions);
    std::fflush(stdout);
    instructions = 0;
  }
}

}  // namespace

extern "C" int qemu_plugin_install(Word plugin, const void* /*info*/, int /*count*/,
                                   char** /*arguments*/) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
  qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
  return 0;
}
