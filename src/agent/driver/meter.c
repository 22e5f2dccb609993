#include "agent/driver/meter.h"

#include "job/usage.h"

static int64_t since(const struct meter *meter, int64_t then)
{
	return meter->total > then ? meter->total - then : 0;
}

struct meter meter_start(int64_t baseline)
{
	return (struct meter){ .total = UNKNOWN, .mark = baseline };
}

void meter_add(struct meter *meter, int64_t amount)
{
	meter->total = usage_sum(meter->total, amount);
}

void meter_turn(struct meter *meter, int64_t amount)
{
	int64_t counted = since(meter, meter->at_turn);

	if (amount < 0)
		return;
	meter_add(meter, amount > counted ? amount - counted : 0);
	meter->at_turn = meter->total;
	meter->exact = true;
}

void meter_session(struct meter *meter, int64_t reading)
{
	int64_t counted = since(meter, meter->at_mark), used;

	/* A CLI that fails before loading its session reports 0. Its counter did not restart. */
	if (reading <= 0) {
		meter_add(meter, reading);
		return;
	}

	/*
	 * A counter below the mark has restarted, or never learnt of a run that was killed. Only
	 * a count of our own can tell how much of it is new.
	 */
	if (meter->mark == UNKNOWN)
		used = meter->exact ? counted : reading;
	else if (reading < meter->mark)
		used = counted ? counted : reading;
	else
		used = reading - meter->mark;
	meter_add(meter, used > counted ? used - counted : 0);
	meter->mark = reading;
	meter->at_mark = meter->at_turn = meter->total;
}

int64_t meter_baseline(const struct meter *meter)
{
	return usage_sum(meter->mark, since(meter, meter->at_mark));
}
