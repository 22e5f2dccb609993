#include "job/usage.h"

int64_t usage_sum(int64_t a, int64_t b)
{
	if (a < 0 || b < 0)
		return a < 0 ? b : a;
	return a > INT64_MAX - b ? INT64_MAX : a + b;
}

void usage_add(struct usage *total, const struct usage *later)
{
	total->requests = usage_sum(total->requests, later->requests);
	total->tool_calls = usage_sum(total->tool_calls, later->tool_calls);
	total->tokens = usage_sum(total->tokens, later->tokens);
	total->cost = usage_sum(total->cost, later->cost);
	if (later->context_tokens != UNKNOWN)
		total->context_tokens = later->context_tokens;
	if (later->context_window != UNKNOWN)
		total->context_window = later->context_window;
}
