/* Files that people write in an editor. */
#ifndef BASE_TEXTFILE_H
#define BASE_TEXTFILE_H

#include <stddef.h>

/*
 * The file's text, allocated, with no byte order mark and with every line ending as LF. It never
 * blocks: a FIFO is refused, as are NUL bytes and more than `limit` bytes. On failure the message
 * names the path, and errno is ENOENT only if there is no such file.
 */
char *textfile_read(const char *path, size_t limit);

/* Text copied from a web page often has this character where it shows a space. */
#define TEXTFILE_NO_BREAK_SPACE "\xc2\xa0"

/* What follows the byte order mark, if `text` starts with one. */
const char *textfile_skip_mark(const char *text, size_t length);

#endif
