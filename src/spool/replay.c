#include "spool/replay.h"

#include "spool/format.h"

/* Only the lines of a notice name their turn, which need not be the last. */
static const struct field turn_fields[] = {
	{ .key = "turn", .kind = FIELD_NUMBER },
	END_OF_FIELDS,
};

size_t replay_until(struct replay *replay, const struct record *record, size_t offset)
{
	struct job *job = &replay->job;
	const char *line;
	size_t length, whole;
	int64_t turn = 0;

	if (offset < replay->next)
		replay_free(replay);
	job->id = record->job.id;

	/* These lines were all folded when the record was opened, so none can fail now. */
	do {
		line = line_next(&record->text, &replay->next, &length);
		format_fold(job, &(struct buffer){ .data = (char *)line, .length = length + 1 },
			    &whole);
	} while (replay->next < record->text.length &&
		 (replay->next <= offset || job->turn_count == 0));
	line_parse(line, length, turn_fields, &turn, &job->arena);
	return turn > 0 && (size_t)turn < job->turn_count ? (size_t)turn : job->turn_count;
}

void replay_free(struct replay *replay)
{
	job_free(&replay->job);
	*replay = (struct replay){ 0 };
}
