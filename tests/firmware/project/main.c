/* Firmware in C with two exported models. It prints what each trial gives, a line each. */

#include <string.h>

#include "door.h"
#include "meter.h"

static _Alignas(INGOT_ARENA_ALIGNMENT) unsigned char door_arena[DOOR_ARENA_BYTES];
static _Alignas(INGOT_ARENA_ALIGNMENT) unsigned char meter_arena[METER_ARENA_BYTES];
static ingot_net door;
static ingot_net meter;

/* GCC refuses this beside an inline variable of the same section. */
__attribute__((section(".weights"), used)) const char font[] = "font";

/* Through semihosting. */
static void put(void* context, char letter) {
  (void)context;
  __asm__ volatile("movs r0, #3\n mov r1, %0\n bkpt 0xAB" : : "r"(&letter) : "r0", "r1", "memory");
}

static void say(const char* trial, const char* outcome) {
  for (const char* const* text = (const char* const[]){trial, ": ", outcome, "\n", NULL}; *text;
       ++text) {
    for (const char* letter = *text; *letter != '\0'; ++letter) {
      put(NULL, *letter);
    }
  }
}

static void tell(const char* trial, const ingot_net* net, ingot_status status) {
  say(trial, status == INGOT_OK ? "passed" : net->error);
}

static void spoil_scores(void* context, size_t step) {
  (void)context;
  if (step + 1 == sizeof(((door_profile*)0)->cycles) / sizeof(uint64_t)) {
    ((int8_t*)door_output(&door, 0).data)[3] = -128;
  }
}

/* A counter that wraps often. Each reading takes 7 cycles, and each hook 400. */
enum { period = 1000 };
static uint32_t now = 990;

static uint32_t read_counter(void* context) {
  (void)context;
  return now = (now + 7) % period;
}

static uint32_t hook_calls;

static void dawdle(void* context, size_t step) {
  (void)context;
  (void)step;
  ++hook_calls;
  now = (now + 400) % period;
}

static void read_rows(void* context, const ingot_rows* request) {
  memset(request->destination, 9, request->bytes);
  dawdle(context, 0);
}

static void try_door(void) {
  tell("unopened", &door, door_self_test(&door, NULL));
  tell("door opens", &door, door_open(&door, door_arena, sizeof door_arena));
  tell("door", &door, door_self_test(&door, NULL));
  const ingot_hooks spoiling = {.after_step = spoil_scores};
  const ingot_status spoilt = door_self_test(&door, &spoiling);
  say("spoilt", spoilt == INGOT_FAILED_SELF_TEST ? door.error : "not found");

  static door_profile profile;
  const ingot_counter counter = {read_counter, NULL, period};
  const ingot_hooks hooks = {.read_rows = read_rows, .after_step = dawdle};
  tell("first run", &door, door_run_profiled(&door, &hooks, &counter, &profile));
  tell("failed run", &door, door_run_profiled(&door, NULL, &counter, &profile));
  hook_calls = 0;
  for (int run = 0; run < 2; ++run) {
    tell("profiled", &door, door_run_profiled(&door, &hooks, &counter, &profile));
  }
  uint64_t total = 0;
  for (size_t step = 0; step < sizeof profile.cycles / sizeof *profile.cycles; ++step) {
    total += profile.cycles[step];
  }
  say("hooks", total == 7 * hook_calls ? "not counted" : "counted");
  door_write_profile(&profile, put, NULL);
}

static void try_meter(void) {
  static const float sample[16] = {0.25F};
  tell("meter opens", &meter, meter_open(&meter, meter_arena, sizeof meter_arena));
  tell("bound", &meter, meter_bind_input(&meter, METER_INPUT_X, sample, sizeof sample, 0));
  tell("before", &meter, meter_run(&meter, NULL));
  tell("meter", &meter, meter_self_test(&meter, NULL));
  tell("after", &meter, meter_run(&meter, NULL));
  const float* const total = meter_output(&meter, METER_OUTPUT_TOTAL).data;
  say("state and binding", total[0] == sample[0] && total[1] == 0 ? "right" : "wrong");
}

int main(void) {
  try_door();
  try_meter();
  return 0;
}
