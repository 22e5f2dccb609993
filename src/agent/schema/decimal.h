/* multipleOf, worked out on a number's digits: as doubles, 19.99 is no multiple of 0.01. */
#ifndef AGENT_SCHEMA_DECIMAL_H
#define AGENT_SCHEMA_DECIMAL_H

#include <stdbool.h>

enum {
	DECIMAL_DIGIT_LIMIT = 18 /* significant digits of a divisor */
};

/* The arguments are JSON numbers, as text. A divisor is above 0 and within the limit. */
bool decimal_is_divisor(const char *number);
bool decimal_is_multiple(const char *number, const char *divisor);

#endif
