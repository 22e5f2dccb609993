#include <stdlib.h>
#include <unistd.h>

#include "cli/printer.h"
#include "cmd/table.h"
#include "ops/listing.h"
#include "view/json.h"
#include "view/markdown.h"
#include "view/plain.h"

static int run(struct call *call)
{
	struct style style = style_of(STDOUT_FILENO);
	struct arena arena = { 0 };
	struct buffer out = { 0 };
	struct summary *summaries;
	size_t count;
	int status = listing_history(&call->caller, &summaries, &count, &arena);

	if (call->format == FORMAT_TEXT)
		view_history(&out, summaries, count, &style);
	if (call->format == FORMAT_MARKDOWN)
		view_markdown_history(&out, summaries, count, style.now, printer_room(call));
	for (size_t i = 0; i < count && call->format == FORMAT_JSON; i++)
		json_print_line(&out, view_json_summary(&summaries[i]));
	if (status == 0)
		status = stdout_finish(&out);
	buffer_free(&out);
	free(summaries);
	arena_free(&arena);
	return status;
}

const struct command history_command = {
	.name = "history",
	.synopsis = "[OPTION...]",
	.summary = "List your last 100 jobs, including removed ones",
	.markdown = true,
	.run = run,
};
