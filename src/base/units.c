#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/error.h"
#include "base/memory.h"

/* The largest value accepted. A few such values can be added to a timestamp without overflow. */
#define LARGEST (INT64_MAX / 16)

struct unit {
	const char *name;
	int64_t scale;
};

/* The first five are the units that are printed, largest first. The rest are accepted spellings. */
static const struct unit time_units[] = {
	{ "d", DAY },	      { "h", HOUR },	     { "m", MINUTE },	{ "s", SECOND },
	{ "ms", 1 },	      { "day", DAY },	     { "days", DAY },	{ "hr", HOUR },
	{ "hour", HOUR },     { "hours", HOUR },     { "min", MINUTE }, { "mins", MINUTE },
	{ "minute", MINUTE }, { "minutes", MINUTE }, { "sec", SECOND }, { "secs", SECOND },
	{ "second", SECOND }, { "seconds", SECOND },
};

static const char size_letters[] = "KMGT";

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

/* Reads a decimal, whatever the locale. Returns where it ends, or NULL if none is there. */
static const char *read_number(const char *text, long double *number)
{
	long double place = 1;
	bool any = false;

	for (*number = 0; isdigit((unsigned char)*text); text++, any = true)
		*number = *number * 10 + (*text - '0');
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text); text++, any = true)
			*number += (place /= 10) * (*text - '0');
	return any ? skip_blanks(text) : NULL;
}

/* A tiny amount is not rounded to 0, which would mean no limit at all. */
static bool round_off(long double number, int64_t *value)
{
	if (number > LARGEST)
		return false;
	*value = number > 0 && number < 1 ? 1 : (int64_t)(number + 0.5L);
	return true;
}

static const char *read_time_unit(const char *text, int64_t *scale)
{
	size_t length = 0;

	while (isalpha((unsigned char)text[length]))
		length++;
	for (size_t i = 0; i < COUNT_OF(time_units); i++) {
		if (strlen(time_units[i].name) == length &&
		    strncasecmp(text, time_units[i].name, length) == 0) {
			*scale = time_units[i].scale;
			return skip_blanks(text + length);
		}
	}
	return NULL;
}

int units_parse_duration(const char *text, msec *value)
{
	long double total = 0, number;
	const char *at = read_number(skip_blanks(text), &number);
	int64_t scale = SECOND, last = INT64_MAX;

	if (at && !*at)
		total = number * SECOND;
	while (at && *at) {
		at = read_time_unit(at, &scale);
		if (!at || scale >= last) {
			at = NULL;
			break;
		}
		total += number * scale;
		last = scale;
		if (*at && (at = read_number(at, &number)) && !*at)
			at = NULL;
	}
	if (!at || !round_off(total, value))
		return error_set("'%s' is not a duration; write 250ms, 90s, 1.5h or 1h30m", text);
	return 0;
}

int units_parse_size(const char *text, int64_t *value)
{
	long double number;
	const char *at = read_number(skip_blanks(text), &number);
	const char *letter = at && *at ? strchr(size_letters, toupper((unsigned char)*at)) : NULL;

	if (letter) {
		number *= (long double)(INT64_C(1024) << 10 * (letter - size_letters));
		at += 1 + (tolower((unsigned char)at[1]) == 'i');
	} else if (strchr(text, '.')) {
		/* Refuse a fraction of a byte: in some countries 1.000 means a thousand. */
		at = NULL;
	}
	if (at && toupper((unsigned char)*at) == 'B')
		at++;
	if (!at || *skip_blanks(at) || !round_off(number, value))
		return error_set("'%s' is not a size; write 4096, 512K or 1.5G", text);
	return 0;
}

int units_parse_cost(const char *text, int64_t *value)
{
	long double number;
	const char *at = skip_blanks(text);

	at = read_number(at + (*at == '$'), &number);
	if (!at || *at || !round_off(number * DOLLAR, value))
		return error_set("'%s' is not an amount in dollars; write 0.50 or 2", text);
	return 0;
}

int units_parse_count(const char *text, int64_t maximum, int64_t *value)
{
	long double number;
	const char *at = read_number(skip_blanks(text), &number);

	if (!at || *at || strchr(text, '.') || number > maximum || !round_off(number, value))
		return error_set("'%s' is not a count; write a whole number from 0 to %" PRId64,
				 text, maximum);
	return 0;
}

struct units_text units_duration(msec value)
{
	struct units_text out;
	const struct unit *unit = time_units;

	while (unit->scale > SECOND && value < unit->scale)
		unit++;
	if (value > 0 && value < SECOND) {
		snprintf(out.text, sizeof(out.text), "%dms", (int)value);
	} else if (unit->scale == SECOND) {
		int seconds = value > 0 ? (int)(value / SECOND) : 0;
		int tenths = seconds < 10 && value > 0 ? (int)(value % SECOND / 100) : 0;

		snprintf(out.text, sizeof(out.text), "%d%s%.0ds", seconds, tenths ? "." : "",
			 tenths);
	} else {
		int rest = (int)(value % unit->scale / unit[1].scale);

		snprintf(out.text, sizeof(out.text), "%" PRId64 "%s%.0d%s", value / unit->scale,
			 unit->name, rest, rest ? unit[1].name : "");
	}
	return out;
}

struct units_text units_size(int64_t value)
{
	struct units_text out;
	double amount = (double)value;
	size_t steps = 0;

	for (; amount >= 1024 && size_letters[steps]; steps++)
		amount /= 1024;
	snprintf(out.text, sizeof(out.text), "%.7g%.*s", (double)(int64_t)(amount * 10) / 10,
		 steps > 0, size_letters + (steps ? steps - 1 : 0));
	return out;
}

struct units_text units_cost(int64_t value)
{
	struct units_text out;

	snprintf(out.text, sizeof(out.text), "$%.*f", value > 0 && value < DOLLAR / 10 ? 4 : 2,
		 (double)value / DOLLAR);
	return out;
}

struct units_text units_time(msec wall)
{
	struct units_text out = { "" };
	time_t seconds = (time_t)(wall / SECOND);
	struct tm parts;

	if (gmtime_r(&seconds, &parts)) {
		size_t length = strftime(out.text, sizeof(out.text), "%Y-%m-%dT%H:%M:%S", &parts);

		snprintf(out.text + length, sizeof(out.text) - length, ".%03dZ",
			 (int)(wall % SECOND));
	}
	return out;
}
