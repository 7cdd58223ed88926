/* Calls neither the self-test nor the profile, nor the other model. */

#include "meter.h"

static _Alignas(INGOT_ARENA_ALIGNMENT) unsigned char arena[METER_ARENA_BYTES];
static ingot_net net;

int main(void) {
  return meter_open(&net, arena, sizeof arena) == INGOT_OK && meter_run(&net, NULL) == INGOT_OK;
}
