/*
 * Unbuffered writes to stdout. A result counts as delivered once it is printed, so these return 0
 * only when every byte has been written. They fail with EINTR if a caught SIGINT or SIGTERM is
 * pending.
 */
#ifndef CLI_STDOUT_H
#define CLI_STDOUT_H

#include "base/json.h"

int stdout_write(int fd, const char *bytes, size_t length);
int stdout_text(const char *text);

/* Writes the buffer and frees it. */
int stdout_finish(struct buffer *out);

/* Writes and empties the buffer, if enough has gathered to be worth a write. */
int stdout_spill(struct buffer *out);

/* Writes the value as a line, and releases it. */
int stdout_json(json_object *value);

/* Whether stdout's reader has gone, so that the process should end with SIGPIPE. */
bool stdout_is_broken(void);

#endif
