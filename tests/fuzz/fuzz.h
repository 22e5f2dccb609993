/* What the libFuzzer targets share. Besides not crashing, each must keep its REQUIREs. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/json.h"

#define REQUIRE(condition)                                                                         \
	((condition) ? (void)0                                                                     \
		     : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition),  \
			abort()))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* For a parser that takes a path: a file in $HOME, which is the run's own, holding the input. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Requires that it is one line of JSON, and frees it. */
void fuzz_require_json(struct buffer *text);

/* Gives the input, in two pieces, to all that read a driver's events. */
struct driver;
void fuzz_events(const struct driver *driver, const char *bytes, size_t length);

#endif
