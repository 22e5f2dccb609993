#include "ops/apply_message.h"

#include <string.h>

#include "base/text.h"

enum {
	SUBJECT_LIMIT = 72
};

/* The messages of the commits that the job itself made, oldest first. */
static void read_own_messages(struct apply_item *item, struct list *messages)
{
	struct git *git = &item->found.tree.repository;
	size_t offset = 0;

	if (git_run(git, "log", "-z", "--reverse", "--no-merges", "--format=%cn <%ce>%n%B",
		    item->found.patch.commit, "--not", item->found.patch.base, "--", NULL) < 0)
		return;
	for (const char *record; (record = git_next_record(&git->out, &offset));) {
		const char *message = record + strcspn(record, "\n");

		message += strspn(message, "\n");
		if (*message && !text_after(record, GIT_IDENTITY))
			list_add(messages, message);
	}
}

/* A task that is too long for a subject is cut at a word there, and given whole in the body. */
static void add_task(struct buffer *out, const struct job_spec *spec)
{
	struct buffer words = { 0 }, task = { 0 };

	if (spec->label || spec->agent)
		buffer_add_text(&words, spec->label	? spec->label
					: spec->summary ? spec->summary
							: "");
	for (size_t i = 0; i < spec->argv.count && !spec->label; i++)
		buffer_printf(&words, "%s %s", i ? "" : "Run", spec->argv.items[i]);
	text_add_clean(&task, buffer_text(&words), words.length, false);

	const char *text = task.length ? task.data : "Apply the work of a job";

	if (task.length > SUBJECT_LIMIT) {
		size_t length = text_cut(text, task.length, SUBJECT_LIMIT - strlen("..."));
		const char *space = memrchr(text, ' ', length + 1);

		buffer_printf(out, "%.*s...\n\n",
			      (int)(space && space > text ? (size_t)(space - text) : length), text);
	}
	buffer_printf(out, "%s\n", text);
	buffer_free(&words);
	buffer_free(&task);
}

void apply_message(struct buffer *out, struct apply_item *item, const char *given)
{
	const struct job_spec *spec = &item->job.spec;
	struct list own = { 0 };

	if (!given)
		read_own_messages(item, &own);
	if (given || own.count == 1) {
		buffer_add_text(out, given ? given : own.items[0]);
	} else {
		add_task(out, spec);
		for (size_t i = 0; i < own.count; i++)
			buffer_printf(out, "%s* %.*s\n", i ? "" : "\n",
				      (int)strcspn(own.items[i], "\n"), own.items[i]);
	}
	if (out->data[out->length - 1] != '\n')
		buffer_add_char(out, '\n');
	list_free(&own);
}
