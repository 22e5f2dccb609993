/* ECMA-262 regular expressions, as JSON Schema has them, over PCRE2. */
#ifndef AGENT_SCHEMA_PATTERN_H
#define AGENT_SCHEMA_PATTERN_H

#include <stddef.h>
#include <stdint.h>

struct pattern;

/* `text` has a NUL after its `length` bytes, and may hold others. */
struct pattern *pattern_compile(const char *text, size_t length);
void pattern_free(struct pattern *pattern);

/*
 * 1 if it matches anywhere in the UTF-8 text, else 0. The work is taken off `budget`; -1 if that
 * or the matcher's memory ran out.
 */
int pattern_search(const struct pattern *pattern, const char *text, size_t length, int64_t *budget);

#endif
