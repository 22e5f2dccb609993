#include "spool/replay.h"

#include "spool/format.h"

/* Only the lines of a notice name their turn, which need not be the last. */
static const struct field turn_fields[] = {
	{ .key = "turn", .kind = FIELD_NUMBER },
	END_OF_FIELDS,
};

size_t replay_until(const struct record *record, int64_t offset, struct job *then)
{
	const char *line;
	size_t next = 0, length, whole;
	int64_t turn = 0;

	/* Opening the record has folded all of it, so no part of it can fail to. */
	*then = (struct job){ .id = record->job.id };
	do {
		line = line_next(&record->text, &next, &length);
		format_fold(then, &(struct buffer){ .data = (char *)line, .length = length + 1 },
			    &whole);
	} while (next < record->text.length && (next <= (size_t)offset || then->turn_count == 0));
	line_parse(line, length, turn_fields, &turn, &then->arena);
	return turn > 0 && (size_t)turn < then->turn_count ? (size_t)turn : then->turn_count;
}
