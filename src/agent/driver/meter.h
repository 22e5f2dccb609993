/*
 * One quantity, tokens or cost, which a CLI may report three times over: for each request, for
 * each turn, and for the session since it began. Each unit is counted once.
 */
#ifndef AGENT_DRIVER_METER_H
#define AGENT_DRIVER_METER_H

#include <stdbool.h>
#include <stdint.h>

struct meter {
	int64_t total;	 /* of this run, or UNKNOWN */
	int64_t at_turn; /* the total when the last turn ended */
	int64_t at_mark; /* the total when the session's counter was last read */
	int64_t mark;	 /* that reading, or UNKNOWN */
	bool exact;	 /* the CLI has given a turn's own figure */
};

/* `baseline` is an earlier run's meter_baseline(), or UNKNOWN. */
struct meter meter_start(int64_t baseline);

/* These ignore an UNKNOWN amount. */
void meter_add(struct meter *meter, int64_t amount);
void meter_turn(struct meter *meter, int64_t amount);
void meter_session(struct meter *meter, int64_t reading);

/* What the session's counter should read once it has all that was counted here. */
int64_t meter_baseline(const struct meter *meter);

#endif
