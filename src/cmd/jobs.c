#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/printer.h"
#include "cmd/table.h"
#include "delivery/report.h"
#include "view/json.h"
#include "view/phrase.h"
#include "view/plain.h"
#include "view/table_jobs.h"
#include "view/table_totals.h"

struct page {
	const struct call *call;
	struct style style;
	struct table *table;
	struct totals totals;
	struct buffer out;
};

static int add_json(void *context, struct job *job)
{
	struct page *page = context;

	json_print_line(&page->out, view_json_job(job, job->turn_count));
	return stdout_spill(&page->out);
}

static int add_for_pipe(void *context, struct job *job)
{
	struct page *page = context;

	view_listing_add(page->table, job, &page->style, page->call->caller.all);
	return 0;
}

static int add_for_terminal(void *context, struct job *job)
{
	struct page *page = context;

	table_jobs_add(page->table, job, &page->style, page->call->caller.all);
	totals_add(&page->totals, job);
	return 0;
}

static struct short_text describe_older(const struct listing *listing)
{
	return text_printf("%s%zu older job%s left out; errand jobs --all lists %s",
			   listing->older_is_minimum ? "at least " : "", listing->older,
			   listing->older == 1 ? " is" : "s are",
			   listing->older == 1 ? "it" : "them");
}

static void add_foot(struct page *page, const struct listing *listing)
{
	const struct totals *totals = &page->totals;
	struct buffer *out = &page->out;

	if (totals->jobs) {
		buffer_add_char(out, '\n');
		totals_describe(out, totals, &page->style);
		buffer_add_char(out, '\n');
	} else {
		buffer_add_text(out, "no jobs\n");
	}
	if (totals->waits_for.count) {
		totals_describe_wait(out, totals);
		buffer_add_char(out, '\n');
	}
	if (totals->undelivered)
		buffer_printf(out, "%zu undelivered; errand inbox%s collects %s\n",
			      totals->undelivered, page->call->caller.all ? " -A" : "",
			      totals->undelivered == 1 ? "it" : "them");
	if (listing->in_other_states)
		buffer_printf(out, "%zu in other states left out\n", listing->in_other_states);
	if (listing->older)
		buffer_printf(out, "%s\n", describe_older(listing).text);
}

static int print_listing(struct call *call, struct listing *listing)
{
	struct page page = { .call = call, .style = style_of(STDOUT_FILENO) };
	bool json = call->format == FORMAT_JSON, terminal = !json && page.style.columns > 0;

	page.table = terminal ? table_jobs_new() : view_listing_new();
	listing->visit = json ? add_json : terminal ? add_for_terminal : add_for_pipe;
	listing->context = &page;
	listing->counts_older = true;

	int status = listing_run(listing, &call->caller);

	table_finish(page.table, &page.out, &page.style);
	if (terminal)
		add_foot(&page, listing);
	if (status == 0)
		status = stdout_finish(&page.out);
	if (status == 0 && !terminal && listing->older)
		log_say("%s", describe_older(listing).text);
	if (status == 0)
		printer_others(call, listing->others);
	buffer_free(&page.out);
	totals_free(&page.totals);
	return status;
}

static int print_markdown(struct call *call, const struct listing *listing)
{
	struct buffer out = { 0 };
	int status = report_write_listing(&out, &call->caller,
					  (struct report){ .room = printer_room(call) }, *listing);

	if (status == 0)
		status = stdout_finish(&out);
	buffer_free(&out);
	return status;
}

static int read_filter(struct listing_filter *filter, struct call *call)
{
	struct list states = { 0 };
	int status = 0;

	call_list(call, "state", ",", &states);
	if (call_has(call, "state"))
		status = listing_filter_states(filter, &states);
	list_free(&states);
	return status < 0 ? -1 : listing_filter_jobs(filter, &call->caller, &call->operands);
}

static int run(struct call *call)
{
	struct listing_filter filter = { 0 };
	struct listing listing = { .extent = call_has(call, "all") ? EXTENT_ALL : EXTENT_RECENT,
				   .filter = &filter };
	int status = read_filter(&filter, call);

	if (status == 0)
		status = call->format == FORMAT_MARKDOWN ? print_markdown(call, &listing)
							 : print_listing(call, &listing);
	listing_filter_free(&filter);
	return status;
}

static const struct flag flags[] = {
	{ "all", 'a', VALUE_NONE, NULL, "every job that is on record" },
	{ "state", 0, VALUE_STATE, "STATE[,...]",
	  "all in these states, such as running or failed" },
	{ 0 },
};

const struct command jobs_command = {
	.name = "jobs",
	.synopsis = "[OPTION...] [ID...]",
	.summary = "List your unfinished, unread and recent jobs",
	.flags = flags,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.lists = true,
	.markdown = true,
	.run = run,
};
