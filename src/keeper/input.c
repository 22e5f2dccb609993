#include "keeper/input.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "spool/files.h"

#define GO_ON                                                                                      \
	"You were cut off before you had finished. Go on from where you were, and do not repeat work that is done."

static int join(const struct feed *feed, job_id id, int64_t first, int64_t last,
		struct buffer *text)
{
	for (int64_t number = first; number <= last; number++) {
		struct place place = files_message(id, number);

		if (number > first)
			buffer_add_text(text, feed->driver ? "\n\n" : "\n");
		if (file_read(feed->spool->directory, place.text, text, SIZE_MAX) < 0)
			return spool_fail(feed->spool, "read", place.text);
	}
	return 0;
}

static void offer(struct feed *feed, struct buffer *text, int64_t last)
{
	driver_encode(feed->driver, buffer_text(text), text->length, feed->inputs.count == 0,
		      &feed->pending);
	ids_add(&feed->inputs, last);
	feed->offered = last;
}

int feed_begin(struct feed *feed, const struct job *job, const struct buffer *preamble)
{
	int64_t prompt = job_last_turn(job)->prompt, first = job->taken + 1;

	/* A command is run once for its prompt, and again for what came after. */
	if (!feed->driver) {
		feed->offered = job->taken < prompt ? prompt : job->messages;
		return join(feed, job->id, first, feed->offered, &feed->pending);
	}

	struct buffer text = { 0 };

	/* With no session to remember the prompt, it is given again. */
	if (!job->conversing && first > prompt && prompt > 0)
		first = prompt;
	buffer_add(&text, preamble->data, preamble->length);
	if (first > job->messages)
		buffer_add_text(&text, GO_ON);

	int status = join(feed, job->id, first, job->messages, &text);

	offer(feed, &text, job->messages);
	feed->open = driver_traits(feed->driver)->live;
	buffer_free(&text);
	return status;
}

int feed_more(struct feed *feed, const struct job *job)
{
	int status = 0;

	while (feed->open && feed->offered < job->messages && status == 0) {
		struct buffer text = { 0 };
		int64_t number = feed->offered + 1;

		status = join(feed, job->id, number, number, &text);
		if (status == 0)
			offer(feed, &text, number);
		buffer_free(&text);
	}
	return status;
}

int64_t feed_confirm(struct feed *feed, size_t count)
{
	if (count > feed->confirmed)
		feed->confirmed = count < feed->inputs.count ? count : feed->inputs.count;
	return feed->confirmed ? feed->inputs.items[feed->confirmed - 1] : 0;
}

void feed_answered(struct feed *feed)
{
	if (feed->confirmed == feed->inputs.count || feed->confirmed == 0)
		feed->open = false;
}

int feed_write(struct feed *feed)
{
	while (feed->pipe >= 0 && feed->written < feed->pending.length) {
		ssize_t put = write(feed->pipe, feed->pending.data + feed->written,
				    feed->pending.length - feed->written);

		if (put < 0 && errno == EAGAIN)
			return feed->pipe;
		if (put < 0) {
			feed->open = false;
			break;
		}
		feed->written += (size_t)put;
	}
	buffer_free(&feed->pending);
	feed->written = 0;
	if (!feed->open)
		file_close(&feed->pipe);
	return -1;
}

void feed_free(struct feed *feed)
{
	file_close(&feed->pipe);
	buffer_free(&feed->pending);
	ids_free(&feed->inputs);
}
