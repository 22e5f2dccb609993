#include <unistd.h>

#include "cli/printer.h"
#include "cmd/table.h"
#include "delivery/report.h"
#include "view/json.h"
#include "view/plain.h"

struct page {
	const struct call *call;
	struct style style;
	struct table *table;
	struct buffer out;
};

static int add(void *context, struct job *job)
{
	struct page *page = context;

	if (page->call->format == FORMAT_TEXT) {
		view_listing_add(page->table, job, &page->style, page->call->caller.all);
		return 0;
	}
	json_print_line(&page->out, view_json_job(job, job->turn_count));
	return stdout_spill(&page->out);
}

static int run(struct call *call)
{
	struct page page = { call, style_of(STDOUT_FILENO), view_listing_new(), { 0 } };
	struct listing listing = { .extent = call_has(call, "all") ? EXTENT_ALL : EXTENT_RECENT,
				   .visit = add,
				   .context = &page };
	int status = call->format == FORMAT_MARKDOWN
			     ? report_write(&page.out, &call->caller, (struct report){ 0 },
					    listing.extent)
			     : listing_run(&listing, &call->caller);

	table_finish(page.table, &page.out, &page.style);
	if (status == 0)
		status = stdout_finish(&page.out);
	buffer_free(&page.out);
	if (status == 0)
		printer_others(call, listing.others);
	return status;
}

static const struct flag flags[] = {
	{ "all", 'a', VALUE_NONE, NULL, "every job that is on record" },
	{ 0 },
};

const struct command jobs_command = {
	.name = "jobs",
	.synopsis = "[OPTION...]",
	.summary = "List live, undelivered and recent jobs",
	.flags = flags,
	.scoped = true,
	.lists = true,
	.markdown = true,
	.run = run,
};
