#include "keeper/results.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "spool/files.h"
#include "spool/record.h"
#include "view/phrase.h"

enum {
	STDERR_LIMIT = 8 * 1024
};

static size_t count_inputs(const struct job *job)
{
	size_t count = (size_t)job->spec.input_count;

	return count < job->spec.after.count ? count : job->spec.after.count;
}

/* Loads that input's job, and sets *turn to the settled turn whose result is wanted. */
static enum spool_status load_input(struct job *other, size_t *turn, struct spool *spool,
				    const struct job *job, size_t position)
{
	enum spool_status status =
		record_load(other, spool, job->spec.after.items[position], RECORD_PEEK);

	*turn = job_after_turn(&job->spec, position);
	if (status < 0) {
		error_wrap("--input");
		return status;
	}

	/* The input's job may have been resumed since this job was allowed to start. */
	if (!*turn || *turn > other->turn_count)
		*turn = other->turn_count - (other->turn_count > 1 && !job_settled(other));
	return SPOOL_OK;
}

static int add_excerpt(struct buffer *prompt, struct spool *spool, struct spool_path path,
		       int64_t from, size_t limit)
{
	struct buffer raw = { 0 }, clean = { 0 };
	int status = files_read_part(spool, path, from, limit, &raw) < 0 ? -1 : 0;

	text_add_clean(&clean, raw.data, raw.length, true);
	phrase_fence(prompt, buffer_text(&clean));
	buffer_free(&raw);
	buffer_free(&clean);
	return status;
}

/* Adds why the input's job failed, which the next step needs in order to mend it. */
static int add_failure(struct buffer *prompt, struct spool *spool, const struct job *other,
		       const struct turn *turn)
{
	const struct attempt *work = job_last_work(other, turn);

	if (turn->outcome.check.status == CHECK_FAILED && turn->outcome.check.output) {
		buffer_add_text(prompt, "\nThe end of its check's output:\n\n");
		phrase_fence(prompt, turn->outcome.check.output);
	}
	if (other->spec.agent || !work || !work->stderr_size || !work->outcome.reason)
		return 0;
	buffer_add_text(prompt, "\nThe end of its stderr:\n\n");
	return add_excerpt(prompt, spool, files_of_attempt(other->id, work, FILE_STDERR),
			   work->stderr_size > STDERR_LIMIT ? work->stderr_size - STDERR_LIMIT : 0,
			   STDERR_LIMIT);
}

static int add_result(struct buffer *prompt, struct spool *spool, const struct job *other,
		      size_t number)
{
	const struct turn *turn = job_turn(other, number);
	char *title = job_title(other);
	int64_t size;
	struct spool_path path = files_result(spool, other, number, &size);

	buffer_add_text(prompt, "\n\n## The result of ");
	phrase_ending(prompt, VOICE_MARKDOWN, other, number);
	buffer_add_text(prompt, "\n\nIts task: ");
	phrase_quote(prompt, VOICE_MARKDOWN, title);
	free(title);
	if (turn->outcome.error) {
		buffer_add_text(prompt, "\nIts error: ");
		phrase_quote(prompt, VOICE_MARKDOWN, turn->outcome.error);
	}
	if (size > RESULTS_PROMPT_LIMIT)
		buffer_printf(prompt, "\nOnly the first %s of its %s follow.",
			      units_size(RESULTS_PROMPT_LIMIT).text, units_size(size).text);
	buffer_add_text(prompt, size ? "\n\n" : "\nIt gave no output.\n");
	if (size && add_excerpt(prompt, spool, path, 0, RESULTS_PROMPT_LIMIT) < 0)
		return -1;
	return add_failure(prompt, spool, other, turn);
}

/* When the last earlier turn that reached the agent's present session began; 0 if none did. */
static msec last_told_at(const struct job *job)
{
	for (size_t i = job->attempt_count; job->conversing && i-- > 0;)
		if (job->attempts[i].kind == ATTEMPT_WORK &&
		    job->attempts[i].taken_before < job->taken &&
		    (size_t)job->attempts[i].turn < job->turn_count)
			return job_turn(job, (size_t)job->attempts[i].turn)->started_at;
	return 0;
}

int results_add_to_prompt(struct buffer *prompt, struct spool *spool, const struct job *job)
{
	msec told_at = last_told_at(job);
	int status = 0;

	for (size_t i = 0; i < count_inputs(job) && status == 0; i++) {
		struct job other;
		size_t turn;

		status = load_input(&other, &turn, spool, job, i);
		if (status == SPOOL_MISSING && told_at)
			status = 0;
		else if (status == SPOOL_OK && job_turn(&other, turn)->ended_at > told_at)
			status = add_result(prompt, spool, &other, turn);
		job_free(&other);
	}
	return status < 0 ? -1 : 0;
}

int results_list_files(struct list *paths, struct spool *spool, const struct job *job)
{
	for (size_t i = 0; i < count_inputs(job); i++) {
		struct job other;
		size_t turn;
		int64_t size;

		if (load_input(&other, &turn, spool, job, i) < 0)
			return -1;

		struct spool_path path = files_result(spool, &other, turn, &size);

		job_free(&other);
		if (size && spool_age(spool, path.text) == NEVER)
			return error_set("--input: the output of job " JOB_ID " has been deleted",
					 job->spec.after.items[i]);
		if (size)
			list_add(paths, path.text);
	}
	return 0;
}
