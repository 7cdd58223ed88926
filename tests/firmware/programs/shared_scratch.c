/* Two models take turns in the same two regions. `ear` has state, and runs in slices. `eye` has its
 * frame pushed. The test writes their inputs and the desk's outputs to cases.h. */

#include <stdalign.h>
#include <string.h>

#include "cases.h"
#include "ear.h"
#include "eye.h"

#define CHECK(condition) \
  if (!(condition))      \
  return __LINE__
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

/* The board has a second RAM at this address. */
#define FAST ((unsigned char*)0x20000000)
#define FAST_BYTES LARGER(EAR_REGION_FAST_BYTES, EYE_REGION_FAST_BYTES)

static alignas(
    INGOT_ARENA_ALIGNMENT) unsigned char slow[LARGER(EAR_REGION_SLOW_BYTES, EYE_REGION_SLOW_BYTES)];
static alignas(INGOT_ARENA_ALIGNMENT) unsigned char state[EAR_REGION_STATE_BYTES];
static ingot_net ear;
static ingot_net eye;
static ingot_run listening;
static ingot_run looking;

static int holds(ingot_tensor output, const unsigned char* expected) {
  return memcmp(output.data, expected, output.bytes) == 0;
}

static int look(void) {
  const size_t piece = 100;
  for (size_t sent = 0; sent < sizeof frame; sent += piece) {
    const size_t bytes = sizeof frame - sent < piece ? sizeof frame - sent : piece;
    CHECK(eye_push_rows(&eye, &looking, frame + sent, bytes, INGOT_UNBOUNDED_WORK, NULL) ==
          INGOT_OK);
    CHECK(looking.progress == (sent + bytes == sizeof frame ? INGOT_DONE : INGOT_NEEDS_ROWS));
  }
  CHECK(holds(eye_output(&eye, 0), seen));
  return 0;
}

static ingot_status begin_hop(size_t hop) {
  const ingot_tensor input = ear_input(&ear, 0);
  memcpy(input.data, hops + hop * input.bytes, input.bytes);
  return ear_resume(&ear, &listening, WORK, NULL);
}

int main(void) {
  const ingot_region regions[] = {
      {"slow", slow, sizeof slow}, {"fast", FAST, FAST_BYTES}, {"state", state, sizeof state}};
  CHECK(ear_open_in_regions(&ear, regions, 2) == INGOT_BAD_MEMORY && strstr(ear.error, "'state'"));
  CHECK(ear_open_in_regions(&ear, regions, 3) == INGOT_OK);
  CHECK(eye_open_in_regions(&eye, regions, 3) == INGOT_OK);

  /* Neither a run that is cancelled at once nor one that is trampled on counts as a hop. */
  CHECK(begin_hop(1) == INGOT_OK && listening.progress == INGOT_PAUSED);
  ear_cancel(&ear, &listening);
  CHECK(begin_hop(2) == INGOT_OK && look() == 0);
  CHECK(ear_resume(&ear, &listening, WORK, NULL) == INGOT_LOST_STATE);
  ear_reset_state(&ear);

  for (size_t hop = 0; hop < HOPS; ++hop) {
    size_t slices = 1;
    CHECK(begin_hop(hop) == INGOT_OK);
    for (; listening.progress == INGOT_PAUSED; ++slices) {
      CHECK(ear_resume(&ear, &listening, WORK, NULL) == INGOT_OK);
    }
    CHECK(slices * WORK >= MACS);
    CHECK(holds(ear_output(&ear, 0), heard + hop * (sizeof heard / HOPS)));
    CHECK(look() == 0);
  }
  return 0;
}
