/* What an agent has used. */
#ifndef JOB_USAGE_H
#define JOB_USAGE_H

#include <stdint.h>

/* A number that nobody reported. It is shown as null, never as 0. */
#define UNKNOWN ((int64_t)-1)

struct usage {
	/* Totals over attempts. `tokens` counts input (cached or not) and output. */
	int64_t requests, tool_calls, tokens;
	int64_t cost; /* in billionths of a dollar; see DOLLAR */

	/* Not totals: each report replaces the one before. */
	int64_t context_tokens, context_window;
};

#define USAGE_UNKNOWN ((struct usage){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN })

/* A sum is unknown only if both its parts are. */
int64_t usage_sum(int64_t a, int64_t b);
void usage_add(struct usage *total, const struct usage *later);

#endif
