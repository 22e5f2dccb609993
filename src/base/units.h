/*
 * Quantities as people type and read them. A parser takes the whole text or fails with a message
 * that quotes it and shows a right form; it never accepts a negative or overflowing value.
 */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

#include "base/clock.h"

/* Money is counted in billionths of a dollar, so that sums and differences are exact. */
#define DOLLAR ((int64_t)1000000000)

int units_parse_duration(const char *text, msec *value); /* 250ms, 90s, 1.5h, 1h30m, 7d, 12 */
int units_parse_size(const char *text, int64_t *value);	 /* 100, 512K, 1.5G, 2MiB */
int units_parse_cost(const char *text, int64_t *value);	 /* 0.50, $2 */
int units_parse_count(const char *text, int64_t maximum, int64_t *value);

/* Returned by value: use .text within the expression, or keep the struct. */
struct units_text {
	char text[32];
};

struct units_text units_duration(msec value); /* at most two units: 250ms, 1.5s, 1m30s, 2h, 3d4h */
struct units_text units_size(int64_t value);  /* 100, 512K, 1.5G */
struct units_text units_cost(int64_t value);  /* $0.0011, $12.50 */
struct units_text units_time(msec wall);      /* RFC 3339 in UTC, with milliseconds */

#endif
