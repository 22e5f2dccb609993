#include "cli/cancelled.h"

#include <stdlib.h>

#include "base/text.h"
#include "cli/printer.h"
#include "cli/stdout.h"
#include "delivery/handover.h"
#include "spool/load.h"
#include "view/json.h"

static void add_line(struct buffer *out, const struct call *call, const struct job *job,
		     const struct cancelled *item)
{
	const char *outcome = cancel_outcome_names[item->outcome];

	if (call->format == FORMAT_JSON) {
		json_object *object = view_json_job(job, item->turn);

		json_set_text(object, "outcome", outcome);
		json_print_line(out, object);
		return;
	}

	char *title = job_title(job), *clean = text_clean(title);

	buffer_printf(out, JOB_ID " %s: %s\n", item->id, outcome, clean);
	free(title);
	free(clean);
}

/* A job that had completed gets no notice here, so the report lists its result as undelivered. */
static int print_report(struct call *call, const struct cancellation *cancellation)
{
	struct printer printer = { .call = call };
	struct receiver receiver = printer_receiver(&printer);
	struct handover handover = { .caller = &call->caller, .receiver = &receiver };
	int status = 0;

	receiver.peek = true;
	for (size_t i = 0; i < cancellation->count && status == 0; i++) {
		const struct cancelled *item = &cancellation->items[i];

		if (item->outcome == CANCEL_CANCELLED)
			status = handover_add(&handover,
					      (struct target){ item->id, item->turn, true }, 0);
	}
	if (status == 0)
		status = handover_commit(&handover);
	handover_free(&handover);
	return status;
}

int cancelled_print(struct call *call, const struct cancellation *cancellation)
{
	struct buffer out = { 0 };
	int status = 0;

	if (call->format == FORMAT_MARKDOWN)
		return print_report(call, cancellation);
	for (size_t i = 0; i < cancellation->count && status == 0; i++) {
		struct job job;

		if (load_job(&job, &call->caller.spool, cancellation->items[i].id, RECORD_PEEK) ==
		    0)
			add_line(&out, call, &job, &cancellation->items[i]);
		job_free(&job);
		status = stdout_spill(&out);
	}
	return status < 0 ? -1 : stdout_finish(&out);
}

int cancelled_print_unknown(const struct call *call, const char *text)
{
	if (call->format != FORMAT_JSON)
		return 0;

	json_object *object = json_new_object();

	json_set_text(object, "id", text);
	json_set_text(object, "outcome", cancel_outcome_names[CANCEL_NOT_FOUND]);
	return stdout_json(object);
}
