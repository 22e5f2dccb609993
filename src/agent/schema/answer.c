#include "agent/schema/answer.h"

#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "base/json_strict.h"
#include "base/memory.h"

#define FENCE "```"

/* Limits the unclosed brackets in prose, since each costs a pass over the rest of the text. */
enum {
	STRAY_LIMIT = 16
};

static const char *skip_space(const char *at, const char *end)
{
	while (at < end && isspace((unsigned char)*at))
		at++;
	return at;
}

static const char *line_end(const char *at, const char *end)
{
	const char *newline = memchr(at, '\n', (size_t)(end - at));

	return newline ? newline : end;
}

static bool is_fence(const char *at, const char *end)
{
	return (size_t)(end - at) >= strlen(FENCE) && memcmp(at, FENCE, strlen(FENCE)) == 0;
}

static bool is_opening(char byte)
{
	return byte == '{' || byte == '[';
}

/* The position just past the bracket that closes the one at `at`, or NULL. */
static const char *find_closing(const char *at, const char *end)
{
	for (size_t depth = 0; at < end;) {
		if (is_opening(*at))
			depth++;
		else if ((*at == '}' || *at == ']') && --depth == 0)
			return at + 1;
		at = *at == '"' ? json_strict_skip_string(at, end) : at + 1;
	}
	return NULL;
}

static bool starts_like_json(const char *at, const char *end)
{
	const char *next = skip_space(at + 1, end);

	return next < end && (*next == '"' || (*at == '[' && is_opening(*next)));
}

/* Where the value that starts at `at` ends, or NULL if none starts there. */
static const char *find_end(const char *at, const char *end, bool after_fence, int *strays)
{
	if (is_opening(*at)) {
		const char *closing = find_closing(at, end);

		if (!closing && (starts_like_json(at, end) || ++*strays > STRAY_LIMIT))
			return end;
		return closing;
	}

	/* A string, number or word is told from prose only by the fences around it. */
	const char *stop = after_fence ? line_end(at, end) : NULL;

	return stop && *at && strchr("\"-0123456789tfn", *at) &&
			       is_fence(skip_space(stop, end), end)
		       ? stop
		       : NULL;
}

static bool ends_line(const char *at, const char *end)
{
	while (at < end && *at != '\n' && isspace((unsigned char)*at))
		at++;
	return at == end || *at == '\n' || is_fence(at, end);
}

int answer_find_spans(const char *text, size_t length, struct span **spans, size_t *count)
{
	const char *at = text, *end = text + length;
	bool fenced = false, after_fence = false, starts_line = true;
	int strays = 0;

	*spans = NULL;
	*count = 0;
	while (at < end && *count <= ANSWER_SPAN_LIMIT) {
		if (isspace((unsigned char)*at)) {
			starts_line |= *at++ == '\n';
			continue;
		}
		if (is_fence(at, end)) {
			after_fence = fenced = !fenced;
			while (at < end && (*at == '`' || isalnum((unsigned char)*at)))
				at++;
			continue;
		}

		const char *stop = find_end(at, end, after_fence, &strays);

		if (stop)
			*APPEND(*spans, *count) = (struct span){
				.start = at,
				.length = (size_t)(stop - at),
				.apart = (starts_line || after_fence) && ends_line(stop, end),
				.cut_off = stop == end && !find_closing(at, end),
			};
		at = stop ? stop : at + 1;
		starts_line = after_fence = false;
	}
	if (*count > ANSWER_SPAN_LIMIT)
		return error_set("it has over %d bracketed passages", ANSWER_SPAN_LIMIT);
	return 0;
}
