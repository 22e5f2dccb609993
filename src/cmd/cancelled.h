/* Printing what a cancellation did: what cancel, owner close and shutdown share. */
#ifndef CMD_CANCELLED_H
#define CMD_CANCELLED_H

#include "cmd/command.h"
#include "ops/cancel.h"

int cancelled_print(struct call *call, const struct cancellation *cancellation);

/* For an argument that stands for no job. */
int cancelled_print_unknown(const struct call *call, const char *text);

#endif
