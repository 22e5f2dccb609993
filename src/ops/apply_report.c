/* What came of an apply, for a person, a model or a script. */
#include <string.h>

#include "base/text.h"
#include "ops/apply.h"

enum {
	FILES_NAMED = 5,
	CONFLICTS_NAMED = 50
};

static const char *const result_names[APPLY_RESULT_COUNT] = {
	[APPLY_APPLIED] = "applied",	 [APPLY_ALREADY] = "already_applied",
	[APPLY_UNCHANGED] = "unchanged", [APPLY_CONFLICT] = "conflict",
	[APPLY_RESOLVING] = "resolving", [APPLY_CHECK_FAILED] = "check_failed",
};

static void add_files(struct buffer *out, enum voice voice, const struct list *files, size_t limit)
{
	for (size_t i = 0; i < files->count && i < limit; i++) {
		buffer_add_text(out, i ? ", " : "");
		phrase_quote(out, voice, files->items[i]);
	}
	if (files->count > limit)
		buffer_printf(out, " and %zu more", files->count - limit);
}

static void add_applied(struct buffer *out, enum voice voice, const struct apply_item *item)
{
	const char *commit = item->found.patch.landed;

	if (commit)
		buffer_printf(out, "committed as " GIT_SHORT, commit);
	else
		buffer_add_text(out, "applied");
	buffer_add_text(out, item->files.count ? ": " : "");
	add_files(out, voice, &item->files, FILES_NAMED);
}

static void add_by_hand(struct buffer *out, enum voice voice, const struct apply_item *item)
{
	buffer_add_text(out, "\n  mend and git add them in ");
	phrase_quote(out, voice, item->job.spec.worktree.path);
	buffer_add_text(out, ", and apply again");
}

static void add_conflict(struct buffer *out, enum voice voice, const struct apply *apply,
			 const struct apply_item *item)
{
	job_id id = item->job.id;

	buffer_add_text(out, item->unresolved ? "not applied: its worktree still has conflicts in "
					      : "not applied: conflicts in ");
	add_files(out, voice, &item->files, CONFLICTS_NAMED);
	if (item->new_turn) {
		buffer_printf(out, "\n  its agent is resolving them, in turn " JOB_ID ".%zu", id,
			      item->new_turn);
		if (!apply->waits)
			buffer_printf(out,
				      voice == VOICE_TOOLS
					      ? "; `wait` for job " JOB_ID ", and `apply` it again"
					      : "; errand wait " JOB_ID ", and apply again",
				      id);
	} else if (!item->job.spec.agent && (item->result == APPLY_RESOLVING || item->unresolved)) {
		add_by_hand(out, voice, item);
	} else if (item->resolvable) {
		buffer_printf(out,
			      voice == VOICE_TOOLS ? "\n  `apply` with `resolve` for job " JOB_ID
						     " %s"
						   : "\n  errand apply --resolve " JOB_ID " %s",
			      id,
			      item->job.spec.agent ? "gives them to its agent"
						   : "lays them out in its worktree");
	}
}

static void add_item(struct buffer *out, enum voice voice, const struct apply *apply,
		     const struct apply_item *item)
{
	const struct job *job = &item->job;

	buffer_add_text(out, voice == VOICE_PLAIN ? "job " : "- job ");
	phrase_id(out, job->id, item->target.pinned ? item->target.turn : 1);
	if (job->spec.name)
		buffer_printf(out, " (%s)", job->spec.name);
	buffer_add_char(out, ' ');
	if (item->result == APPLY_APPLIED)
		add_applied(out, voice, item);
	else if (item->result == APPLY_ALREADY)
		buffer_add_text(out, "is already in this checkout");
	else if (item->result == APPLY_UNCHANGED)
		buffer_add_text(out, "changed no file");
	else if (item->result == APPLY_CHECK_FAILED)
		buffer_add_text(out, "not applied: the check failed");
	else
		add_conflict(out, voice, apply, item);
	for (size_t i = 0; i < item->remarks.count; i++) {
		buffer_add_text(out, "\n  ");
		text_add_clean(out, item->remarks.items[i], strlen(item->remarks.items[i]), false);
	}
	buffer_add_char(out, '\n');
}

/* Indented, the output is a code block in Markdown whatever it holds. */
static void add_output(struct buffer *out, const struct buffer *output)
{
	struct buffer clean = { 0 };

	text_add_clean(&clean, buffer_text(output), output->length, true);
	buffer_add_text(out, "\nThe end of its output:\n\n");
	for (const char *line = buffer_text(&clean); *line;) {
		size_t length = strcspn(line, "\n");

		buffer_printf(out, "    %.*s\n", (int)length, line);
		line += length + (line[length] != '\0');
	}
	buffer_free(&clean);
}

void apply_report(struct buffer *out, const struct apply *apply, enum voice voice)
{
	if (apply->recovered)
		buffer_add_text(out, "an earlier apply had been cut short, and was first undone\n");
	for (size_t i = 0; i < apply->count; i++)
		add_item(out, voice, apply, &apply->items[i]);
	if (!apply->check_failure)
		return;
	buffer_printf(out, "%s%s, so the checkout is as it was\n", voice == VOICE_PLAIN ? "" : "\n",
		      apply->check_failure);
	if (!apply->echo_check && apply->check_output.length)
		add_output(out, &apply->check_output);
}

json_object *apply_json(const struct apply *apply, const struct apply_item *item)
{
	json_object *object = json_new_object();

	json_set_id(object, "id", item->job.id);
	json_set_count(object, "turn", (int64_t)item->target.turn);
	json_set_text(object, "result", result_names[item->result]);
	json_set_text(object, "commit", item->found.patch.landed);
	json_set_list(object, "files", list_view(&item->files));
	json_set_list(object, "remarks", list_view(&item->remarks));
	json_set_text(object, "error",
		      item->result == APPLY_CHECK_FAILED ? apply->check_failure : NULL);
	return object;
}
