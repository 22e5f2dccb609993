/* Printing what a cancellation did: what cancel, owner close and shutdown share. */
#ifndef CLI_CANCELLED_H
#define CLI_CANCELLED_H

#include "cli/command.h"
#include "ops/cancel.h"

int cancelled_print(struct call *call, const struct cancellation *cancellation);

/* Reports an argument that names no job. */
int cancelled_print_unknown(const struct call *call, const char *text);

#endif
