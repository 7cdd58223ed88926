/* The types of the C interface. `ingot export` writes its functions, once for each model.
 *
 *     float first_score(ingot_tensor scores) {
 *       const int8_t level = *(const int8_t*)scores.data;
 *       return (float)(level - scores.zero_point) * scores.scale;
 *     }
 *
 * What a tensor points to lasts as long as its plan and arena. A net serves one thread at a time.
 * interpreter.hpp states what a run does to its inputs and outputs.
 */
#ifndef INGOT_C_TYPES_H
#define INGOT_C_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define INGOT_ARENA_ALIGNMENT 64
#define INGOT_PLAN_ALIGNMENT 16

/* Not for the caller's use: has the linker know a function by another name. */
#if defined(__ELF__) && defined(__GNUC__)
#define INGOT_LINKED_AS(name) __asm__(name)
#else
#define INGOT_LINKED_AS(name)
#endif
#define INGOT_LINK_QUOTE(name) #name
#define INGOT_LINK_TEXT(macro) INGOT_LINK_QUOTE(macro)

/* Whatever is not INGOT_OK leaves a line of text in the net's `error`. */
typedef enum {
  INGOT_OK,
  INGOT_DAMAGED_PLAN,   /* Not a plan, cut short, corrupt, or failing verification. */
  INGOT_NEWER_PLAN,     /* Written in a later format than this interpreter reads. */
  INGOT_MISSING_KERNEL, /* The plan needs a kernel that this build left out. */
  INGOT_BAD_MEMORY,     /* The arena or the plan is too small or misaligned. */
  INGOT_UNKNOWN_TENSOR, /* There is no such input or output. */
  INGOT_WRONG_TENSOR,   /* The wrong size, an input never supplied, or an update's other tensors. */
  INGOT_BAD_INDEX,      /* An index computed from the input is out of range. */
  INGOT_LOST_STATE,     /* Something else, such as another net, overwrote state or a paused run. */
  INGOT_OVERFLOW,       /* A plan compiled with --float16 met a value beyond 65,504. */
  INGOT_BAD_LENGTH,     /* A length that depends on the data passes its bound, or does not fit. */
  INGOT_FAILED_SELF_TEST /* An output of the self-test is not the desk's. */
} ingot_status;

/* As ingot::Type, in type.hpp. */
typedef enum {
  INGOT_FLOAT32,
  INGOT_INT8,
  INGOT_UINT8,
  INGOT_INT32,
  INGOT_INT64,
  INGOT_BOOL,
  INGOT_FLOAT16,
  INGOT_FLOAT64,
  INGOT_INT16,
  INGOT_UINT16,
  INGOT_UINT32,
  INGOT_UINT64
} ingot_type;

/* An input or output. Past the last one, every field is zero, and `name` is NULL. Where an output's
 * length depends on the data, `bytes` and `shape` are those of the last run: ask again after each.
 */
typedef struct {
  const char* name;
  /* In the arena; NULL for an input that is external or comes in rows. */
  void* data;
  size_t bytes;
  /* The size of one row of an input that is external or comes in rows; otherwise 0. */
  size_t row_bytes;
  const uint32_t* shape;
  size_t rank;
  /* A quantised value q stands for (q - zero_point) x scale. The scale is 0 for other tensors. */
  float scale;
  int32_t zero_point;
  /* An ingot_type, in a field whose size does not depend on -fshort-enums. */
  int32_t type;
  /* Whether a run leaves this input as it was. If not, it must be filled before every run, and
   * filling it may overwrite the outputs. */
  int32_t preserved;
} ingot_tensor;

/* Consecutive rows of an input that a run needs now. They are asked for once, in order; but the
 * planes of a camera's frame take turns. Row r starts at byte r x `row_bytes`. */
typedef struct {
  size_t input;
  size_t first_row;
  size_t rows;
  void* destination;
  size_t bytes;
} ingot_rows;

/* One plane of a camera's frame. Rows start `row_stride` bytes apart; 0 means that they are packed.
 */
typedef struct {
  const void* data;
  size_t bytes;
  size_t row_stride;
} ingot_plane;

/* In pixels from the top left corner. A point is a box of no size. */
typedef struct {
  float left;
  float top;
  float right;
  float bottom;
} ingot_box;

/* What a caller may lend to one run. Either function may be NULL. */
typedef struct {
  /* Fills the request. Needed by a plan compiled with --camera-rows. */
  void (*read_rows)(void* context, const ingot_rows* request);
  /* Called with a step's index after each piece of its work, for profiling or a watchdog. */
  void (*after_step)(void* context, size_t step);
  void* context;
} ingot_hooks;

/* The caller's cycle counter, for the profile of `ingot export --profile`. */
typedef struct {
  /* Counts up from 0 to `period` - 1, and then starts again. */
  uint32_t (*read)(void* context);
  void* context;
  /* 0 stands for 2^32. No piece of a step's work may take as long. */
  uint32_t period;
} ingot_counter;

/* A block of RAM, for a plan compiled with --region or --state-apart. It is aligned as an arena is.
 */
typedef struct {
  const char* name;
  void* data;
  size_t bytes;
} ingot_region;

typedef enum {
  INGOT_DONE,   /* No run is under way. Unless it failed or was cancelled, the outputs are ready. */
  INGOT_PAUSED, /* The slice has done its work. */
  INGOT_NEEDS_ROWS /* All the rows that were pushed are used up, and the frame has more. */
} ingot_progress;

/* For a slice that goes as far as it can. */
#define INGOT_UNBOUNDED_WORK SIZE_MAX

/* A run in slices, as ingot::Run in run.hpp. Until it is first used, it must be all zeros. */
typedef struct {
  /* An ingot_progress. */
  int32_t progress;
  /* Not for the caller's use. */
  void* paused[10];
} ingot_run;

/* A plan and its arena. It needs no closing. Until it is opened, it should be all zeros. */
typedef struct {
  /* Why the last call that failed did so. */
  char error[224];
  /* Not for the caller's use. */
  int32_t is_open;
  void* interpreter[28];
} ingot_net;

#endif
