#include "config/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/textfile.h"
#include "base/units.h"
#include "config/inifile.h"

enum {
	COUNT_LIMIT = 1000000
};

enum type {
	TYPE_SWITCH,
	TYPE_COUNT,
	TYPE_SIZE,
	TYPE_DURATION,
	TYPE_INTERVAL, /* a duration above 0 */
	TYPE_STALL,
	TYPE_ACCESS,
	TYPE_NAME,
	TYPE_SCRIPT, /* for sh -c; it keeps its quotes, unless they enclose all of it */
	TYPE_WORDS,
	/* The rest are in sections that carry a name, and have neither default nor offset. */
	TYPE_SLOTS,
	TYPE_COMMAND
};

#define AT(member) offsetof(struct settings, member)

static const struct row {
	const char *section, *key;
	enum type type;
	const char *preset;
	size_t offset;
} rows[] = {
	{ "spool", "sync", TYPE_SWITCH, "yes", AT(spool.sync) },
	{ "spool", "keep", TYPE_DURATION, "7d", AT(spool.keep) },
	{ "limits", "global", TYPE_COUNT, "16", AT(limits.global) },
	{ "limits", "pool", TYPE_COUNT, "0", AT(limits.pool) },
	{ "limits", "provider", TYPE_COUNT, "0", AT(limits.provider) },
	{ "limits", "model", TYPE_COUNT, "5", AT(limits.model) },
	{ "limits", "depth", TYPE_COUNT, "3", AT(limits.depth) },
	{ "limits", "output", TYPE_SIZE, "1G", AT(limits.output) },
	{ "limits", "queue", TYPE_DURATION, "0", AT(limits.queue) },
	{ "delivery", "timeout", TYPE_INTERVAL, "30s", AT(delivery.timeout) },
	{ "delivery", "give_up", TYPE_DURATION, "1h", AT(delivery.give_up) },
	{ "delivery", "backoff", TYPE_INTERVAL, "500ms", AT(delivery.backoff.first) },
	{ "delivery", "max_backoff", TYPE_INTERVAL, "30s", AT(delivery.backoff.longest) },
	{ "agent", "driver", TYPE_NAME, "", AT(agent.driver) },
	{ "agent", "access", TYPE_ACCESS, "edit", AT(agent.access) },
	{ "agent", "retries", TYPE_COUNT, "2", AT(agent.retries) },
	{ "agent", "wait_for_reset", TYPE_DURATION, "0", AT(agent.wait_for_reset) },
	{ "agent", "ask_timeout", TYPE_DURATION, "1h", AT(agent.ask_timeout) },
	{ "watchdog", "agent", TYPE_STALL, "3m,8m,15m", AT(watchdog.agent) },
	{ "watchdog", "quiet", TYPE_STALL, "10m,20m,30m", AT(watchdog.quiet) },
	{ "watchdog", "command", TYPE_STALL, "off", AT(watchdog.command) },
	{ "watchdog", "session", TYPE_STALL, "10m,20m,30m", AT(watchdog.session) },
	{ "watchdog", "loop", TYPE_COUNT, "20", AT(watchdog.loop) },
	{ "watchdog", "grace", TYPE_DURATION, "5s", AT(watchdog.grace) },
	{ "watchdog", "backoff", TYPE_DURATION, "1s", AT(watchdog.backoff.first) },
	{ "watchdog", "max_backoff", TYPE_DURATION, "1m", AT(watchdog.backoff.longest) },
	{ "mcp", "access", TYPE_ACCESS, "edit", AT(mcp.access) },
	{ "sandbox", "hide", TYPE_WORDS, "~/.ssh ~/.aws ~/.gnupg", AT(sandbox.hide) },
	{ "worktree", "setup", TYPE_SCRIPT, "", AT(worktree.setup) },
	{ "owner", "keep_jobs", TYPE_SWITCH, "no", AT(owner.keep_jobs) },
	{ .section = "pool", .key = "limit", .type = TYPE_SLOTS },
	{ .section = "provider", .key = "limit", .type = TYPE_SLOTS },
	{ .section = "model", .key = "limit", .type = TYPE_SLOTS },
	{ .section = "driver", .key = "limit", .type = TYPE_SLOTS },
	{ .section = "launcher", .key = "command", .type = TYPE_COMMAND },
};

struct reading {
	struct settings *settings;
	const char *section; /* the table's spelling; NULL before the first */
	char *name;	     /* NAME of [SECTION NAME] */
	struct list seen;
};

static bool is_named(const struct row *row)
{
	return row->type >= TYPE_SLOTS;
}

static int parse_tiers(const char *text, struct stall *stall)
{
	msec *tiers[] = { &stall->warn, &stall->retry, &stall->fail }, latest = 0;
	const char *at = text;

	for (size_t i = 0; i < COUNT_OF(tiers); i++) {
		size_t length = strcspn(at, ",");
		char *piece = xstrndup(at, length);
		int status = units_parse_duration(piece, tiers[i]);

		free(piece);
		if (status < 0 || (at[length] == ',') != (i + 1 < COUNT_OF(tiers)))
			return error_set("'%s' is not three durations; write 3m,8m,15m", text);
		if (*tiers[i] && *tiers[i] < latest)
			return error_set("'%s' is not in rising order; write WARN,RETRY,FAIL",
					 text);
		latest = *tiers[i] ? *tiers[i] : latest;
		at += length + 1;
	}
	return 0;
}

int settings_parse_stall(const char *text, struct stall *stall)
{
	struct stall parsed = { 0 };

	if (strchr(text, ',')) {
		if (parse_tiers(text, &parsed) < 0)
			return -1;
	} else if (strcasecmp(text, "off") != 0) {
		if (units_parse_duration(text, &parsed.fail) < 0)
			return error_set("'%s' is not a stall limit; write 15m, 3m,8m,15m or off",
					 text);
		parsed.warn = parsed.fail / 2;
	}
	*stall = parsed;
	return 0;
}

static int parse_value(struct settings *settings, const struct row *row, const char *text)
{
	void *value = (char *)settings + row->offset;

	switch (row->type) {
	case TYPE_SWITCH:
		if (text_switch(text, value))
			return 0;
		return error_set("'%s' is neither yes nor no; write one of those", text);
	case TYPE_COUNT:
		return units_parse_count(text, COUNT_LIMIT, value);
	case TYPE_SIZE:
		return units_parse_size(text, value);
	case TYPE_DURATION:
		return units_parse_duration(text, value);
	case TYPE_INTERVAL:
		if (units_parse_duration(text, value) < 0)
			return -1;
		return *(msec *)value ? 0 : error_set("it cannot be 0; try %s", row->preset);
	case TYPE_STALL:
		return settings_parse_stall(text, value);
	case TYPE_ACCESS:
		return access_parse(text, value);
	case TYPE_WORDS:
		list_split(value, text, " ");
		return 0;
	case TYPE_NAME:
	case TYPE_SCRIPT:
		*(char **)value = *text ? xstrdup(text) : NULL;
		return 0;
	default:
		return 0;
	}
}

static int add_limit(struct reading *reading, const char *text)
{
	struct settings *settings = reading->settings;
	struct named_limit *limit = APPEND(settings->named_limits, settings->named_limit_count);

	limit->name = text_equal(reading->section, "pool")
			      ? xstrdup(reading->name)
			      : xasprintf("%s:%s", reading->section, reading->name);
	return units_parse_count(text, COUNT_LIMIT, &limit->slots);
}

static int add_launcher(struct reading *reading, const struct list *words)
{
	struct settings *settings = reading->settings;
	struct launcher_setting *launcher = APPEND(settings->launchers, settings->launcher_count);

	launcher->name = xstrdup(reading->name);
	list_add_all(&launcher->command, words);
	return words->count && *words->items[0] ? 0 : error_set("it is empty; name a program");
}

/* Fails with the near names among `known`, or else with all of them. */
static int refuse_unknown(const char *what, const char *typed, struct list *known)
{
	char *near = text_suggest(typed, known), *all = list_join(known, ", ");

	error_set("unknown %s '%s'%s%s", what, typed, *near ? near : "; use one of ",
		  *near ? "" : all);
	free(near);
	free(all);
	list_free(known);
	return -1;
}

static int refuse_section(const char *typed)
{
	struct list known = { 0 };

	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
		list_add_once(&known, row->section);
	return refuse_unknown("section", typed, &known);
}

static int refuse_key(const char *section, const char *typed)
{
	struct list known = { 0 };

	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
		if (!is_named(row) && strcasecmp(row->key, typed) == 0)
			return error_set("'%s' is not a key %s%s%s; did you mean it under [%s]?",
					 typed, section ? "of [" : "outside a section",
					 section ? section : "", section ? "]" : "", row->section);
	if (!section)
		return error_set("'%s' is outside any section; put a [SECTION] above it", typed);
	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
		if (text_equal(row->section, section))
			list_add(&known, row->key);
	return refuse_unknown("key", typed, &known);
}

/* With no key, the section's first row. */
static const struct row *find_row(const char *section, const char *key)
{
	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
		if (strcasecmp(row->section, section) == 0 &&
		    (!key || strcasecmp(row->key, key) == 0))
			return row;
	return NULL;
}

static int take_section(void *context, const struct list *words)
{
	struct reading *reading = context;
	const char *typed = words->count ? words->items[0] : "";
	const struct row *row = find_row(typed, NULL);

	if (!row)
		return refuse_section(typed);
	if (is_named(row) && (words->count != 2 || !*words->items[1]))
		return error_set("this section takes one name; write [%s NAME]", row->section);
	if (!is_named(row) && words->count != 1)
		return error_set("this section takes no name; write [%s]", row->section);
	reading->section = row->section;
	free(reading->name);
	reading->name = xstrdup(words->items[1]);
	return 0;
}

static int replace_words(struct settings *settings, const struct row *row, const struct list *words)
{
	struct list *value = (struct list *)((char *)settings + row->offset);

	list_free(value);
	list_add_all(value, words);
	return 0;
}

static int take_setting(void *context, const char *key, const struct list *words,
			const char *written)
{
	struct reading *reading = context;
	const struct row *row = reading->section ? find_row(reading->section, key) : NULL;

	if (!row)
		return refuse_key(reading->section, key);

	char *place =
		xasprintf("%s %s %s", row->section, row->key, reading->name ? reading->name : "");
	char *text = list_join(words, " ");
	int status;

	if (list_has(&reading->seen, place))
		status = error_set("it is set twice; keep one of the lines");
	else if (row->type == TYPE_COMMAND)
		status = add_launcher(reading, words);
	else if (row->type == TYPE_WORDS)
		status = replace_words(reading->settings, row, words);
	else if (row->type == TYPE_SCRIPT && words->count > 1)
		status = parse_value(reading->settings, row, written);
	else if (row->type == TYPE_SLOTS)
		status = add_limit(reading, text);
	else
		status = parse_value(reading->settings, row, text);
	list_add_owned(&reading->seen, place);
	free(text);
	return status < 0 ? error_wrap("%s", row->key) : 0;
}

static char *find_path(void)
{
	const char *named = getenv("ERRAND_CONFIG");

	if (named && *named)
		return file_absolute(named);

	char *base = file_xdg_directory("XDG_CONFIG_HOME", ".config");
	char *path = base ? xasprintf("%s/config", base) : NULL;

	free(base);
	return path;
}

static void preset(struct settings *settings)
{
	*settings = (struct settings){ .path = find_path() };
	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
		if (!is_named(row))
			parse_value(settings, row, row->preset);
}

int settings_load(struct settings *settings)
{
	preset(settings);
	if (!settings->path)
		return 0;

	char *text = textfile_read(settings->path, SETTINGS_SIZE_LIMIT);

	if (!text)
		return errno == ENOENT || errno == ENOTDIR ? 0 : -1;

	struct reading reading = { .settings = settings };
	struct inifile_handler handler = { take_section, take_setting, &reading };
	int status = inifile_parse(settings->path, text, &handler);

	list_free(&reading.seen);
	free(reading.name);
	free(text);
	if (status < 0) {
		settings_free(settings);
		preset(settings);
	}
	return status;
}

void settings_free(struct settings *settings)
{
	for (size_t i = 0; i < settings->named_limit_count; i++)
		free(settings->named_limits[i].name);
	for (size_t i = 0; i < settings->launcher_count; i++) {
		free(settings->launchers[i].name);
		list_free(&settings->launchers[i].command);
	}
	free(settings->named_limits);
	free(settings->launchers);
	free(settings->agent.driver);
	free(settings->worktree.setup);
	list_free(&settings->sandbox.hide);
	free(settings->path);
	*settings = (struct settings){ 0 };
}

/* Uses the short form of a duration only if that is exact, since it rounds. */
static void show_duration(struct buffer *out, const char *before, msec value)
{
	struct units_text brief = units_duration(value);
	msec again;

	if (value && units_parse_duration(brief.text, &again) == 0 && again == value)
		buffer_printf(out, "%s%s", before, brief.text);
	else
		buffer_printf(out, "%s%" PRId64 "%s", before, value, value ? "ms" : "");
}

static void show_size(struct buffer *out, int64_t value)
{
	struct units_text brief = units_size(value);
	int64_t again;

	if (units_parse_size(brief.text, &again) == 0 && again == value)
		buffer_printf(out, " %s", brief.text);
	else
		buffer_printf(out, " %" PRId64, value);
}

static void show_stall(struct buffer *out, const struct stall *stall)
{
	if (!stall->warn && !stall->retry && !stall->fail) {
		buffer_add_text(out, " off");
		return;
	}
	show_duration(out, " ", stall->warn);
	show_duration(out, ",", stall->retry);
	show_duration(out, ",", stall->fail);
}

static void show_word(struct buffer *out, const char *word)
{
	const char *quote = !*word || strpbrk(word, " \t'\"\\#;") ? "\"" : "";

	buffer_printf(out, " %s", quote);
	for (; *word; word++)
		buffer_printf(out, "%s%c", strchr("\"\\", *word) ? "\\" : "", *word);
	buffer_add_text(out, quote);
}

static void show_words(struct buffer *out, const struct list *words)
{
	for (size_t i = 0; i < words->count; i++)
		show_word(out, words->items[i]);
}

static void show_value(struct buffer *out, enum type type, const void *value)
{
	if (type == TYPE_SWITCH)
		show_word(out, *(const bool *)value ? "yes" : "no");
	else if (type == TYPE_COUNT)
		buffer_printf(out, " %" PRId64, *(const int64_t *)value);
	else if (type == TYPE_SIZE)
		show_size(out, *(const int64_t *)value);
	else if (type == TYPE_DURATION || type == TYPE_INTERVAL)
		show_duration(out, " ", *(const msec *)value);
	else if (type == TYPE_STALL)
		show_stall(out, value);
	else if (type == TYPE_ACCESS)
		show_word(out, access_names[*(const enum access *)value]);
	else if (type == TYPE_WORDS)
		show_words(out, value);
	else if (*(char *const *)value)
		show_word(out, *(char *const *)value);
}

static void show_limit(struct buffer *out, const struct named_limit *limit)
{
	const char *colon = strchr(limit->name, ':'); /* a pool's name has none */

	buffer_printf(out, "[%.*s", colon ? (int)(colon - limit->name) : 4,
		      colon ? limit->name : "pool");
	show_word(out, colon ? colon + 1 : limit->name);
	buffer_printf(out, "] limit = %" PRId64, limit->slots);
}

void settings_list(const struct settings *settings, struct list *lines)
{
	struct buffer line = { 0 };

	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
		if (is_named(row))
			continue;
		buffer_printf(&line, "[%s] %s =", row->section, row->key);
		show_value(&line, row->type, (const char *)settings + row->offset);
		list_add_owned(lines, buffer_take(&line));
	}
	for (size_t i = 0; i < settings->named_limit_count; i++) {
		show_limit(&line, &settings->named_limits[i]);
		list_add_owned(lines, buffer_take(&line));
	}
	for (size_t i = 0; i < settings->launcher_count; i++) {
		const struct launcher_setting *launcher = &settings->launchers[i];

		buffer_add_text(&line, "[launcher");
		show_word(&line, launcher->name);
		buffer_add_text(&line, "] command =");
		show_words(&line, &launcher->command);
		list_add_owned(lines, buffer_take(&line));
	}
}
