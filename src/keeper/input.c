#include "keeper/input.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "keeper/handoff.h"
#include "keeper/results.h"
#include "spool/files.h"

#define GO_ON                                                                                      \
	"You were cut off before you had finished. Go on from where you were, and do not repeat work that is done."

enum {
	CHUNK = 64 * 1024
};

static int join(const struct input *input, job_id id, int64_t first, int64_t last,
		struct buffer *text)
{
	for (int64_t number = first; number <= last; number++) {
		struct spool_path path = files_message(id, number);

		if (number > first)
			buffer_add_text(text, input->protocol ? "\n\n" : "\n");
		if (file_read(input->spool->directory, path.text, text, SIZE_MAX) < 0)
			return spool_fail(input->spool, "read", path.text);
	}
	return 0;
}

static void offer(struct input *input, struct buffer *text, int64_t last)
{
	protocol_send(input->protocol, buffer_text(text), text->length, input->inputs.count == 0);
	ids_add(&input->inputs, last);
	input->offered = last;
}

int input_begin(struct input *input, const struct job *job, const struct buffer *preamble)
{
	int64_t prompt = job_last_turn(job)->prompt, first = job->taken + 1;

	/* A command gets its prompt in one attempt, and any later messages in another. */
	if (!input->protocol) {
		input->offered = job->taken < prompt ? prompt : job->messages;
		if (join(input, job->id, first, input->offered, &input->pending) < 0)
			return -1;
		return results_list_files(&input->files, input->spool, job);
	}

	struct buffer text = { 0 };

	/* If no session holds the prompt, send the prompt again. */
	if (!job->conversing && first > prompt && prompt > 0)
		first = prompt;
	if (handoff_is_due(job))
		first = 1;
	buffer_add(&text, preamble->data, preamble->length);
	if (first > job->messages)
		buffer_add_text(&text, GO_ON);

	int status = join(input, job->id, first, job->messages, &text);

	if (status == 0 && first <= prompt)
		status = results_add_to_prompt(&text, input->spool, job);
	if (handoff_is_due(job))
		handoff_describe(&text, input->spool, job);
	offer(input, &text, job->messages);
	input->live = driver_traits(input->protocol->setup.driver)->live;
	input->open = input->live || protocol_is_two_way(input->protocol);
	buffer_free(&text);
	return status;
}

bool input_has_any(const struct input *input)
{
	return input->pending.length || input->files.count;
}

int input_more(struct input *input, const struct job *job)
{
	int status = 0;

	while (input->open && input->live && input->offered < job->messages && status == 0) {
		struct buffer text = { 0 };
		int64_t number = input->offered + 1;

		status = join(input, job->id, number, number, &text);
		if (status == 0)
			offer(input, &text, number);
		buffer_free(&text);
	}
	return status;
}

int64_t input_confirm(struct input *input, size_t count)
{
	if (count > input->confirmed)
		input->confirmed = count < input->inputs.count ? count : input->inputs.count;
	return input->confirmed ? input->inputs.items[input->confirmed - 1] : 0;
}

void input_answered(struct input *input)
{
	if (input->confirmed == input->inputs.count || input->confirmed == 0)
		input->open = false;
}

/* Refills `pending` from the files. Returns false at their end. */
static bool read_files(struct input *input)
{
	while (input->file >= 0 || input->files_opened < input->files.count) {
		if (input->file < 0)
			input->file = files_open(
				input->spool,
				spool_path_printf("%s", input->files.items[input->files_opened++]));

		buffer_truncate(&input->pending, input->written = 0);

		ssize_t got = read(input->file, buffer_reserve(&input->pending, CHUNK), CHUNK);

		if (got > 0) {
			buffer_truncate(&input->pending, (size_t)got);
			return true;
		}
		input->failed = input->failed || got < 0;
		file_close(&input->file);
	}
	return false;
}

int input_write(struct input *input)
{
	while (input->pipe >= 0 && (input->written < input->pending.length || read_files(input))) {
		ssize_t put = write(input->pipe, input->pending.data + input->written,
				    input->pending.length - input->written);

		if (put < 0 && errno == EAGAIN)
			return input->pipe;
		if (put < 0) {
			input->open = false;
			break;
		}
		input->written += (size_t)put;
	}
	buffer_free(&input->pending);
	input->written = 0;
	if (!input->open)
		file_close(&input->pipe);
	return -1;
}

void input_free(struct input *input)
{
	file_close(&input->pipe);
	file_close(&input->file);
	protocol_free(input->protocol);
	list_free(&input->files);
	buffer_free(&input->pending);
	ids_free(&input->inputs);
}
