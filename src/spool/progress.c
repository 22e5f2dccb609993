#include "spool/progress.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "spool/files.h"
#include "spool/format.h"
#include "spool/journal.h"

struct snapshot {
	struct progress progress;
	int64_t offset;
};

static const struct field snapshot_fields[] = {
	PROGRESS_FIELDS(struct snapshot, progress),
	FIELD("reports", NUMBER, struct snapshot, offset),
	END_OF_FIELDS,
};

static const struct field report_fields[] = {
	FIELD("stage", TEXT, struct progress_report, stage),
	FIELD("percent", MAYBE, struct progress_report, percent),
	FIELD("tool", TEXT, struct progress_report, tool),
	END_OF_FIELDS,
};

int progress_append_report(struct spool *spool, job_id id, const struct attempt *attempt,
			   const struct progress_report *report)
{
	struct spool_path path = files_of_attempt(id, attempt, FILE_REPORTS);
	struct buffer line = { 0 };
	int fd = files_create(spool, id, path, O_APPEND), status = fd < 0 ? -1 : 0;

	line_write(&line, clock_wall(), "report", report_fields, report);
	if (fd >= 0 && file_write_all(fd, line.data, line.length) < 0)
		status = spool_fail(spool, "write to", path.text);
	file_close(&fd);
	buffer_free(&line);
	return status < 0 ? -1
			  : journal_announce(spool, (struct journal_entry){ .kind = JOURNAL_REPORT,
									    .id = id });
}

static void fold(struct progress *progress, const struct progress_report *report, msec at)
{
	if (at > progress->last_at)
		progress->last_at = at;
	if (report->stage)
		progress->stage = report->stage;
	if (report->percent != UNKNOWN)
		progress->percent = report->percent;
	if (report->tool) {
		progress->activity = report->tool;
		progress->usage.tool_calls = usage_sum(progress->usage.tool_calls, 1);
	}
}

void progress_read_reports(const struct spool *spool, job_id id, const struct attempt *attempt,
			   int64_t *offset, struct progress *progress, struct arena *arena,
			   void (*each)(void *context, const struct progress_report *report),
			   void *context)
{
	int fd = openat(spool->directory, files_of_attempt(id, attempt, FILE_REPORTS).text,
			O_RDONLY | O_CLOEXEC);
	struct buffer text = { 0 };
	size_t read = 0, length;

	if (fd >= 0 && lseek(fd, *offset, SEEK_SET) >= 0)
		file_read_all(fd, &text, SIZE_MAX);
	file_close(&fd);
	for (const char *next; (next = line_next(&text, &read, &length));) {
		struct progress_report report = { 0 };
		struct line line;

		if (line_split(next, length, arena, &line) < 0 ||
		    line_read(&line, report_fields, &report, arena) < 0)
			continue;
		fold(progress, &report, line.at);
		if (each)
			each(context, &report);
	}
	*offset += (int64_t)read;
	buffer_free(&text);
}

void progress_publish(const struct spool *spool, job_id id, const struct attempt *attempt,
		      const struct progress *progress, int64_t offset)
{
	struct buffer line = { 0 };

	line_write(&line, clock_wall(), "progress", snapshot_fields,
		   &(struct snapshot){ *progress, offset });
	mkdirat(spool->directory, files_directory(id).text, 0700);
	file_replace(spool->directory, files_of_attempt(id, attempt, FILE_PROGRESS).text, line.data,
		     line.length, false);
	buffer_free(&line);
}

void progress_load(const struct spool *spool, struct job *job)
{
	if (job_state(job) != STATE_RUNNING)
		return;

	struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	struct snapshot snapshot = { 0 };
	struct buffer text = { 0 };
	size_t read = 0, length;

	files_read(spool, files_of_attempt(job->id, attempt, FILE_PROGRESS), &text);

	const char *line = line_next(&text, &read, &length);

	if (line && line_parse(line, length, snapshot_fields, &snapshot, &job->arena) == 0)
		attempt->progress = snapshot.progress;
	buffer_free(&text);
	progress_read_reports(spool, job->id, attempt, &snapshot.offset, &attempt->progress,
			      &job->arena, NULL, NULL);
}
