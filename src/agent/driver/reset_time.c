#include "agent/driver/reset_time.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ZONE_BYTES LETTERS "0123456789/_+-"
#define LONGEST_WAIT (400 * DAY)

/* A time of day that passed less than this long ago is taken for today's, not tomorrow's. */
#define JUST_PASSED (10 * MINUTE)

/* A function that takes `const char **at` moves *at past what it has read. */

static bool skip(const char **at, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(*at, word, length) != 0)
		return false;
	*at += length;
	return true;
}

static bool skip_format(const char **at, const char *format, struct tm *fields)
{
	struct tm read = *fields;
	const char *end = strptime(*at, format, &read);

	if (end) {
		*fields = read;
		*at = end;
	}
	return end != NULL;
}

/* The length of the unit that is named, or 0. */
static msec read_unit(const char **at)
{
	static const struct {
		const char *name;
		msec length;
	} units[] = {
		{ "ms", 1 },	      { "millisecond", 1 }, { "s", SECOND },   { "sec", SECOND },
		{ "second", SECOND }, { "m", MINUTE },	    { "min", MINUTE }, { "minute", MINUTE },
		{ "h", HOUR },	      { "hr", HOUR },	    { "hour", HOUR },  { "d", DAY },
		{ "day", DAY },
	};
	size_t length = strspn(*at, LETTERS);
	size_t singular = length > 2 && (*at)[length - 1] == 's' ? length - 1 : length;

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (strlen(units[i].name) == singular &&
		    !strncasecmp(*at, units[i].name, singular)) {
			*at += length;
			return units[i].length;
		}
	}
	return 0;
}

/* Not strtod(), which would also take signs, exponents and hexadecimal. */
static double read_number(const char **at)
{
	double number = 0, scale = 1;

	while (isdigit((unsigned char)**at))
		number = number * 10 + (*(*at)++ - '0');
	if (**at == '.' && isdigit((unsigned char)(*at)[1]))
		for ((*at)++; isdigit((unsigned char)**at); (*at)++)
			number += (**at - '0') * (scale /= 10);
	return number;
}

/* "14h32m", "~158 min" or "2 days and 3 hours"; 0 if it is none of those. */
static double parse_span(const char *at)
{
	double span = 0;

	for (at += strspn(at, " ~"); isdigit((unsigned char)*at); at += strspn(at, " ,")) {
		double number = read_number(&at);

		skip(&at, " ");

		msec unit = read_unit(&at);

		if (!unit)
			break;
		span += number * (double)unit;
		skip(&at, " and");
	}
	return span;
}

/* A date and a time of day, of which the year, or the whole date, may be left out. */
struct stated_time {
	struct tm fields;
	bool has_year, has_date, has_seconds, twelve_hour;
	char zone[64]; /* a value for TZ, or empty */
};

/* "2027-01-03", "Jan 3", or "Jan 3rd, 2027", and what joins it to the time. */
static void read_date(const char **at, struct stated_time *stated)
{
	if (strspn(*at, "0123456789") == 4 && skip_format(at, "%Y-%m-%d", &stated->fields)) {
		stated->has_date = stated->has_year = true;
	} else if (skip_format(at, "%b %d", &stated->fields)) {
		stated->has_date = true;
		*at += strspn(*at, LETTERS);
		*at += strspn(*at, ", ");
		stated->has_year =
			strspn(*at, "0123456789") == 4 && skip_format(at, "%Y", &stated->fields);
	}
	*at += strspn(*at, "T, ");
	skip(at, "at ");
}

static bool read_time_of_day(const char **at, struct stated_time *stated)
{
	struct tm *fields = &stated->fields;

	stated->twelve_hour =
		skip_format(at, "%I:%M %p", fields) || skip_format(at, "%I %p", fields);
	if (stated->twelve_hour)
		return true;
	stated->has_seconds = skip_format(at, "%H:%M:%S", fields);
	if (stated->has_seconds && **at == '.')
		*at += 1 + strspn(*at + 1, "0123456789");
	return stated->has_seconds || skip_format(at, "%H:%M", fields);
}

/* The C library would take a zone that it has no file for to be UTC. */
static bool is_installed(const char *name, size_t length)
{
	const char *directory = getenv("TZDIR");
	char *path = xasprintf("%s/%.*s", directory ? directory : "/usr/share/zoneinfo",
			       (int)length, name);
	bool installed = access(path, R_OK) == 0;

	free(path);
	return installed;
}

/* "Z", "UTC", "+08:00", "UTC+8" or "(Europe/Berlin)". */
static void read_zone(const char *at, struct stated_time *stated)
{
	at += strspn(at, " ");

	bool bracketed = skip(&at, "(");
	size_t length = strspn(at, ZONE_BYTES);
	bool universal = skip(&at, "UTC") || skip(&at, "GMT") || (*at == 'Z' && length == 1);

	if ((*at == '+' || *at == '-') && isdigit((unsigned char)at[1])) {
		/* TZ counts westwards, so its sign is the opposite of an offset's. */
		char sign = *at++ == '+' ? '-' : '+';
		struct tm offset = { 0 };

		if (skip_format(&at, "%H:%M", &offset) || skip_format(&at, "%H%M", &offset) ||
		    skip_format(&at, "%H", &offset))
			snprintf(stated->zone, sizeof(stated->zone), "UTC%c%d:%d", sign,
				 offset.tm_hour, offset.tm_min);
	} else if (universal) {
		snprintf(stated->zone, sizeof(stated->zone), "UTC0");
	} else if (bracketed && isalpha((unsigned char)*at) && is_installed(at, length)) {
		snprintf(stated->zone, sizeof(stated->zone), "%.*s", (int)length, at);
	}
}

static void set_zone(const char *zone)
{
	if (zone)
		setenv("TZ", zone, 1);
	else
		unsetenv("TZ");
	tzset();
}

static msec to_wall(const struct stated_time *stated, struct tm fields)
{
	fields.tm_isdst = -1;
	return (msec)mktime(&fields) * SECOND + (stated->has_seconds ? 0 : MINUTE - 1);
}

/* A missing date is today and a missing year is this one, unless the time would then be past. */
static msec next_occurrence(const struct stated_time *stated, msec now)
{
	struct tm fields = stated->fields, today;

	localtime_r(&(time_t){ now / SECOND }, &today);
	if (!stated->has_year)
		fields.tm_year = today.tm_year;
	if (!stated->has_date) {
		fields.tm_mon = today.tm_mon;
		fields.tm_mday = today.tm_mday;
	}
	if (!stated->has_year &&
	    to_wall(stated, fields) < now - (stated->has_date ? DAY : JUST_PASSED))
		++*(stated->has_date ? &fields.tm_year : &fields.tm_mday);
	return to_wall(stated, fields);
}

static msec parse_time(const char *at, msec now, const char *zone)
{
	struct stated_time stated = { 0 };

	read_date(&at, &stated);
	if (!read_time_of_day(&at, &stated))
		return 0;
	read_zone(at, &stated);

	/*
	 * The CLIs write local times with AM or PM. A 24-hour time with no zone comes from a
	 * provider, whose zone is unknown.
	 */
	if (!*stated.zone && !stated.twelve_hour)
		return 0;

	char *own = xstrdup(getenv("TZ"));

	set_zone(*stated.zone ? stated.zone : zone);

	msec wall = next_occurrence(&stated, now);

	set_zone(own);
	free(own);
	return wall;
}

enum form {
	FORM_EPOCH_SECONDS,
	FORM_SECONDS,
	FORM_MILLISECONDS,
	FORM_WORDS /* a span or a time */
};

/* What comes before a time. Of those in one text, the first in this table counts. */
static const struct cue {
	const char *words;
	enum form form;
} cues[] = {
	{ "\"resets_at\":", FORM_EPOCH_SECONDS },
	{ "limit reached|", FORM_EPOCH_SECONDS },
	{ "\"resets_in_seconds\":", FORM_SECONDS },
	{ "retry-after-ms=", FORM_MILLISECONDS },
	{ "retry-after:", FORM_SECONDS },
	{ "resets ", FORM_WORDS },
	{ "reset ", FORM_WORDS },
	{ "try again ", FORM_WORDS },
	{ "retry ", FORM_WORDS },
	{ "regain access ", FORM_WORDS },
	{ "requested ", FORM_WORDS },
};

static msec parse_after_cue(const char *at, enum form form, msec now, const char *zone)
{
	double span;

	at += strspn(at, " ");
	if (form == FORM_WORDS) {
		(void)(skip(&at, "at ") || skip(&at, "on ") || skip(&at, "in ") ||
		       skip(&at, "after "));
		span = parse_span(at);
		if (span <= 0)
			span = (double)(parse_time(at, now, zone) - now);
	} else {
		span = read_number(&at) * (form == FORM_MILLISECONDS ? 1 : (double)SECOND);
		if (form == FORM_EPOCH_SECONDS)
			span -= (double)now;
	}
	return span >= 1 && span <= (double)LONGEST_WAIT ? now + (msec)(span + 0.5) : 0;
}

msec reset_time_find(const char *text, msec now, const char *zone)
{
	for (const struct cue *cue = cues; cue < cues + COUNT_OF(cues); cue++) {
		for (const char *at = text; (at = strcasestr(at, cue->words));) {
			msec wall = parse_after_cue(at += strlen(cue->words), cue->form, now, zone);

			if (wall)
				return wall;
		}
	}
	return 0;
}
