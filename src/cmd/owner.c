#include "spool/owner.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/cancelled.h"
#include "cmd/table.h"
#include "ops/owners.h"
#include "spool/load.h"
#include "view/table.h"

struct tally {
	char *name;
	int64_t unsettled, undelivered;
};

struct tallies {
	struct tally *items;
	size_t count;
};

static struct tally *tally_of(struct tallies *tallies, const char *name)
{
	for (size_t i = 0; i < tallies->count; i++)
		if (text_equal(tallies->items[i].name, name))
			return &tallies->items[i];

	struct tally *tally = APPEND(tallies->items, tallies->count);

	tally->name = xstrdup(name);
	return tally;
}

static int count_job(void *context, struct job *job)
{
	struct tally *tally = tally_of(context, job->owner);

	tally->unsettled += !job_settled(job);
	tally->undelivered += job_undelivered(job);
	return 0;
}

static void free_tallies(struct tallies *tallies)
{
	for (size_t i = 0; i < tallies->count; i++)
		free(tallies->items[i].name);
	free(tallies->items);
}

static const char *state_name(const struct owner *owner)
{
	return owner->closed ? "closed" : owner->stalled ? "stalled" : "open";
}

static json_object *describe(const struct owner *owner, const struct tally *tally)
{
	json_object *object = json_new_object();

	json_set_text(object, "owner", tally->name);
	json_set_text(object, "state", state_name(owner));
	json_set_text(object, "notify", owner->notify);
	json_set_bool(object, "team", owner->team);
	json_set_count(object, "unsettled", tally->unsettled);
	json_set_count(object, "undelivered", tally->undelivered);
	return object;
}

static void add_row(struct table *table, const struct owner *owner, const struct tally *tally)
{
	table_add(table, COLOUR_NONE, tally->name ? tally->name : OWNER_NOBODY);
	table_add(table, owner->stalled ? COLOUR_BAD : COLOUR_NONE, state_name(owner));
	table_add(table, COLOUR_NONE, text_printf("%" PRId64, tally->unsettled).text);
	table_add(table, tally->undelivered ? COLOUR_WARN : COLOUR_NONE,
		  text_printf("%" PRId64, tally->undelivered).text);
	table_add(table, COLOUR_NONE, owner->team ? "lead" : NULL);
	table_add(table, COLOUR_NONE, owner->notify);
}

static int print(struct call *call, const struct tally *tallies, size_t count)
{
	static const struct column columns[] = {
		{ .heading = "OWNER" },
		{ .heading = "STATE" },
		{ .heading = "UNSETTLED", .right = true },
		{ .heading = "UNDELIVERED", .right = true },
		{ .heading = "TEAM", .optional = true },
		{ .heading = "NOTIFY", .elastic = true, .optional = true },
	};
	struct table *table = table_new(columns, COUNT_OF(columns));
	struct style style = style_of(STDOUT_FILENO);
	struct buffer out = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct owner owner;

		if (owner_load(&owner, &call->caller.spool, tallies[i].name) < 0)
			log_error();
		if (call->format == FORMAT_JSON)
			json_print_line(&out, describe(&owner, &tallies[i]));
		else
			add_row(table, &owner, &tallies[i]);
		owner_free(&owner);
	}
	table_finish(table, &out, &style);
	return stdout_finish(&out);
}

/* As text, only the name is printed, so that a script can use it. */
static int show(struct call *call)
{
	struct tallies tallies = { 0 };

	if (call->format == FORMAT_TEXT) {
		struct buffer out = { 0 };
		const char *name = call->caller.owner ? call->caller.owner : OWNER_NOBODY;

		text_add_clean(&out, name, strlen(name), false);
		buffer_add_char(&out, '\n');
		return stdout_finish(&out);
	}

	int status = load_each(&call->caller.spool, DIR_LIVE, DIR_UNREAD, count_job, &tallies);

	if (status == 0)
		status = print(call, tally_of(&tallies, call->caller.owner), 1);
	free_tallies(&tallies);
	return status;
}

static int list(struct call *call)
{
	struct spool *spool = &call->caller.spool;
	struct tallies tallies = { 0 };
	struct list slugs = { 0 };
	int status = load_each(spool, DIR_LIVE, DIR_UNREAD, count_job, &tallies) < 0
			     ? -1
			     : owner_list(spool, &slugs);

	for (size_t i = 0; i < slugs.count; i++) {
		struct owner owner;

		if (owner_load_slug(&owner, spool, slugs.items[i]) == 0 && owner.opened &&
		    !owner.closed)
			tally_of(&tallies, owner.name);
		owner_free(&owner);
	}
	if (status == 0)
		status = print(call, tallies.items, tallies.count);
	list_free(&slugs);
	free_tallies(&tallies);
	return status;
}

static int open_owner(struct call *call)
{
	if (owners_open(&call->caller, call_text(call, "notify"), call_has(call, "team")) < 0)
		return -1;
	return show(call);
}

static int close_owner(struct call *call)
{
	struct cancellation cancellation = { 0 };

	if (!call->caller.owner)
		return error_set(
			"nobody stands for every terminal, and cannot be closed; use cancel --all, or name an owner");

	int status = owners_close(&call->caller, call_has(call, "keep-jobs"), &cancellation);

	if (status == 0)
		status = cancelled_print(call, &cancellation);
	cancel_free(&cancellation);
	return status;
}

static int run(struct call *call)
{
	static const char *const names[] = { "show", "list", "open", "close" };
	static int (*const actions[])(struct call *) = { show, list, open_owner, close_owner };
	const struct list *operands = &call->operands;
	int found = operands->count ? text_find(names, COUNT_OF(names), operands->items[0]) : 0;

	if (found < 0)
		return error_set("owner has no action '%s'; use show, list, open or close",
				 operands->items[0]);
	if (actions[found] != open_owner && (call_has(call, "notify") || call_has(call, "team")))
		return call_misuse(call, "--notify and --team go with owner open");
	if (actions[found] != close_owner && call_has(call, "keep-jobs"))
		return call_misuse(call, "--keep-jobs goes with owner close");
	if (actions[found] == list && operands->count > 1)
		return call_misuse(call, "owner list takes no name");
	if (operands->count > 1 && caller_become(&call->caller, operands->items[1]) < 0)
		return -1;
	return actions[found](call);
}

static const struct flag flags[] = {
	{ "notify", 0, VALUE_TEXT, "CMD", "open: push all its notices to this shell command" },
	{ "team", 0, VALUE_NONE, NULL, "open: make it the lead of a team" },
	{ "keep-jobs", 0, VALUE_NONE, NULL, "close: leave its jobs running" },
	{ 0 },
};

const struct command owner_command = {
	.name = "owner",
	.synopsis = "show|list|open|close [OPTION...] [NAME]",
	.summary = "Show, list, open or close the owners of jobs",
	.flags = flags,
	.most = 2,
	.operand = VALUE_CHOICE,
	.scoped = true,
	.lists = true,
	.run = run,
};
