#include <string.h>
#include <unistd.h>

#include "agent/driver/driver.h"
#include "base/text.h"
#include "base/units.h"
#include "cmd/table.h"
#include "ops/occupancy.h"
#include "ops/prepare.h"
#include "spool/limits.h"
#include "view/table.h"

#define DEFAULT "default"

enum {
	MOST_SLOTS = 1000000
};

/* A driver's limit is listed only once it is set, and a group's belongs to its jobs. */
static bool is_shown_unset(const char *name)
{
	return !text_after(name, LIMIT_GROUP) && !text_after(name, LIMIT_DRIVER);
}

/* Adds the limits that have been given a value, and those that apply to running jobs. */
static void add_known(struct list *names, const struct occupancy *occupancy)
{
	const struct limits *limits = &occupancy->limits;

	list_add_once(names, LIMIT_GLOBAL);
	for (size_t i = 0; i < limits->settings->named_limit_count; i++)
		list_add_once(names, limits->settings->named_limits[i].name);
	for (size_t i = 0; i < limits->set_count; i++)
		list_add_once(names, limits->set[i].name);
	for (size_t i = 0; i < occupancy->count; i++)
		for (size_t j = 0; j < occupancy->running[i].limits.count; j++)
			if (is_shown_unset(occupancy->running[i].limits.items[j]))
				list_add_once(names, occupancy->running[i].limits.items[j]);
}

static int show(struct call *call, const char *only)
{
	static const struct column columns[] = {
		{ .heading = "NAME" },
		{ .heading = "LIMIT", .right = true },
		{ .heading = "RUNNING", .right = true },
	};
	struct table *table = table_new(columns, COUNT_OF(columns));
	struct style style = style_of(STDOUT_FILENO);
	struct occupancy occupancy = { 0 };
	struct list names = { 0 };
	struct buffer out = { 0 };

	occupancy_read(&occupancy, &call->caller.spool);
	if (only)
		list_add(&names, only);
	else
		add_known(&names, &occupancy);
	for (size_t i = 0; i < names.count; i++) {
		int64_t allowed = slots_allowed(&occupancy.limits, names.items[i]);
		int64_t used = slots_used(names.items[i], occupancy.running, occupancy.count, NULL);

		if (call->format == FORMAT_JSON) {
			json_object *object = json_new_object();

			json_set_text(object, "name", names.items[i]);
			json_set_count(object, "limit", allowed);
			json_set_count(object, "running", used);
			json_print_line(&out, object);
		} else if (only) {
			buffer_printf(&out, "%" PRId64 "\n", allowed);
		} else {
			table_add(table, COLOUR_NONE, names.items[i]);
			table_add(table, COLOUR_NONE,
				  allowed ? text_printf("%" PRId64, allowed).text : "none");
			table_add(table, COLOUR_NONE, text_printf("%" PRId64, used).text);
		}
	}
	table_finish(table, &out, &style);
	list_free(&names);
	occupancy_free(&occupancy);
	return stdout_finish(&out);
}

static int check_driver(const char *name)
{
	struct driver *driver = driver_load(name);
	int status = driver ? 0 : -1;

	driver_free(driver);
	return status;
}

static int check_name(const char *name)
{
	const char *rest = text_after(name, LIMIT_PROVIDER);

	if (!rest)
		rest = text_after(name, LIMIT_MODEL);
	if (text_after(name, LIMIT_DRIVER))
		return check_driver(text_after(name, LIMIT_DRIVER));
	return (rest && *rest) || strcmp(name, LIMIT_GLOBAL) == 0 ? 0 : request_check_pool(name);
}

static bool is_set(const struct spool *spool, const char *name)
{
	struct limits limits;
	bool found = false;

	limits_load(&limits, spool);
	for (size_t i = 0; i < limits.set_count && !found; i++)
		found = text_equal(limits.set[i].name, name);
	limits_free(&limits);
	return found;
}

/* A mistyped number must not be taken for the name of a pool. */
static bool looks_like_value(const char *text)
{
	return strcmp(text, DEFAULT) == 0 || !text[strspn(text, "0123456789.,+-")];
}

static int run(struct call *call)
{
	const struct list *operands = &call->operands;
	struct spool *spool = &call->caller.spool;

	if (operands->count == 0)
		return show(call, NULL);

	const char *last = operands->items[operands->count - 1];
	bool sets = operands->count == 2 || looks_like_value(last);
	const char *name = operands->count == 1 && sets ? LIMIT_GLOBAL : operands->items[0];
	int64_t slots = UNKNOWN;

	/* A limit can be taken back after its driver's file is gone. */
	bool takes_back = strcmp(last, DEFAULT) == 0 && is_set(spool, name);

	if (!takes_back && check_name(name) < 0)
		return -1;
	if (!sets)
		return show(call, name);
	if (strcmp(last, DEFAULT) != 0 && units_parse_count(last, MOST_SLOTS, &slots) < 0)
		return -1;

	/* Do not start a runner: without one, no job is waiting for a slot. */
	if (spool_check(spool) < 0 || limits_set(spool, name, slots) < 0)
		return -1;
	return call->format == FORMAT_JSON ? show(call, name) : 0;
}

const struct command limit_command = {
	.name = "limit",
	.synopsis = "[OPTION...] [POOL|driver:D|provider:P|model:P/M] [N|default]",
	.summary = "Show or set how many jobs may run at once; 0 is no limit",
	.most = 2,
	.operand = VALUE_POOL,
	.run = run,
};
