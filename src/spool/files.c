#include "spool/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

struct spool_path files_directory(job_id id)
{
	return spool_path_printf("files/" JOB_ID, id);
}

struct spool_path files_of_job(job_id id, enum job_file file)
{
	static const char *const names[] = { [FILE_SYSTEM] = "system",
					     [FILE_SCHEMA] = "schema",
					     [FILE_DRIVER] = "driver",
					     [FILE_SCRATCH] = "scratch" };

	return spool_path_printf("files/" JOB_ID "/%s", id, names[file]);
}

struct spool_path files_of_attempt(job_id id, const struct attempt *attempt, enum attempt_file file)
{
	static const char *const endings[] = {
		[FILE_STDOUT] = "out", [FILE_STDERR] = "err",	     [FILE_ANSWER] = "answer",
		[FILE_DATA] = "data",  [FILE_PROGRESS] = "progress", [FILE_REPORTS] = "reports"
	};

	return spool_path_printf("files/" JOB_ID "/%" PRId64 ".%" PRId64 ".%s", id, attempt->turn,
				 attempt->number, endings[file]);
}

struct spool_path files_message(job_id id, int64_t number)
{
	return spool_path_printf("files/" JOB_ID "/message.%" PRId64, id, number);
}

char *files_absolute(const struct spool *spool, struct spool_path path)
{
	return xasprintf("%s/%s", spool->path, path.text);
}

int files_create(const struct spool *spool, job_id id, struct spool_path path, int flags)
{
	int fd = -1;

	if (mkdirat(spool->directory, files_directory(id).text, 0700) == 0 || errno == EEXIST)
		fd = openat(spool->directory, path.text, O_WRONLY | O_CREAT | O_CLOEXEC | flags,
			    0600);
	return fd < 0 ? spool_fail(spool, "create", path.text) : fd;
}

int files_write(const struct spool *spool, job_id id, struct spool_path path, const void *bytes,
		size_t length, bool sync)
{
	if ((mkdirat(spool->directory, files_directory(id).text, 0700) < 0 && errno != EEXIST) ||
	    file_write(spool->directory, path.text, bytes, length,
		       sync && spool->settings->spool.sync) < 0)
		return spool_fail(spool, "write", path.text);
	return 0;
}

int files_commit(const struct spool *spool, job_id id)
{
	if (spool_sync_directory(spool, files_directory(id).text) < 0)
		return -1;
	return spool_sync_directory(spool, "files");
}

int files_open(const struct spool *spool, struct spool_path path)
{
	int fd = openat(spool->directory, path.text, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	spool_fail(spool, "open", path.text);
	return errno == ENOENT ? SPOOL_MISSING : SPOOL_FAILED;
}

int files_read(const struct spool *spool, struct spool_path path, struct buffer *into)
{
	if (file_read(spool->directory, path.text, into, SIZE_MAX) < 0 && errno != ENOENT)
		return spool_fail(spool, "read", path.text);
	return 0;
}

static int64_t size_of(const struct spool *spool, struct spool_path path)
{
	struct stat status;

	return fstatat(spool->directory, path.text, &status, 0) < 0 ? 0 : status.st_size;
}

struct spool_path files_result(const struct spool *spool, const struct job *job, size_t number,
			       int64_t *size)
{
	const struct turn *turn = job_turn(job, number);
	const struct attempt *last = job_last_work(job, turn);
	struct spool_path path = { "" };

	*size = 0;
	if (!job->spec.driver && last) {
		*size = last->stdout_size;
		return files_of_attempt(job->id, last, FILE_STDOUT);
	}

	/* A turn that did not complete keeps the last answer that any attempt left. */
	for (size_t i = turn->attempt_count; i-- > 0 && *size == 0;) {
		const struct attempt *attempt = &job->attempts[turn->first_attempt + i];

		if (attempt->kind != ATTEMPT_WORK)
			continue;
		path = files_of_attempt(job->id, attempt, FILE_ANSWER);
		*size = size_of(spool, path);
		if (turn->outcome.state == STATE_COMPLETED)
			break;
	}
	return path;
}

enum spool_status files_read_part(const struct spool *spool, struct spool_path path, int64_t offset,
				  size_t limit, struct buffer *into)
{
	int fd = files_open(spool, path), status = fd < 0 ? fd : 0;

	if (fd >= 0 && (lseek(fd, offset, SEEK_SET) < 0 ||
			(file_read_all(fd, into, limit) < 0 && errno != EFBIG)))
		status = spool_fail(spool, "read", path.text);
	file_close(&fd);

	size_t whole = text_cut(into->data, into->length, limit);

	buffer_truncate(into, whole || !into->length ? whole : limit);
	return status;
}

/* A file that someone deleted must not keep the owner from hearing how the job ended. */
static int read_part(const struct spool *spool, struct spool_path path, int64_t offset,
		     size_t limit, struct buffer *into)
{
	enum spool_status status = files_read_part(spool, path, offset, limit, into);

	return status == SPOOL_MISSING ? 0 : status;
}

static int load_result(const struct spool *spool, struct notice *notice, struct notice_part part)
{
	struct spool_path path =
		files_result(spool, notice->job, notice->turn, &notice->result_size);

	notice->result_offset = part.offset;
	if (part.offset > notice->result_size)
		return error_set("the result of job " JOB_ID " has %" PRId64
				 " bytes; give an offset within it",
				 notice->job->id, notice->result_size);
	if (!notice->result_size)
		return 0;
	notice->result_path = files_absolute(spool, path);
	return read_part(spool, path, part.offset, part.limit, &notice->result);
}

static int load_structured(const struct spool *spool, struct notice *notice,
			   const struct attempt *last, struct notice_part part)
{
	struct spool_path path = files_of_attempt(notice->job->id, last, FILE_DATA);
	int64_t size = size_of(spool, path);
	struct buffer text = { 0 };

	if (size)
		notice->structured_path = files_absolute(spool, path);
	if (part.brief && size > (int64_t)part.limit)
		return 0;

	int status = files_read(spool, path, &text);

	notice->structured = text.length ? buffer_take(&text) : NULL;
	buffer_free(&text);
	return status;
}

/* A tail that is not all of stderr starts at a line, or failing that at a character. */
static int load_stderr_tail(const struct spool *spool, struct notice *notice,
			    const struct attempt *last)
{
	struct spool_path path = files_of_attempt(notice->job->id, last, FILE_STDERR);
	struct buffer *tail = &notice->stderr_tail;
	int64_t offset = size_of(spool, path) - NOTICE_STDERR_LIMIT;
	int status = read_part(spool, path, offset > 0 ? offset : 0, NOTICE_STDERR_LIMIT, tail);
	size_t start = 0;

	if (status < 0 || offset <= 0 || !tail->length)
		return status;

	const char *newline = memchr(tail->data, '\n', tail->length / 2);

	while (start < 3 && (tail->data[start] & 0xc0) == 0x80)
		start++;
	buffer_consume(tail, newline ? (size_t)(newline - tail->data) + 1 : start);
	return 0;
}

/*
 * The attempt whose stderr may say why the turn failed, or NULL. An agent's error and a check's
 * output are in the outcome already.
 */
static const struct attempt *failed_command(const struct job *job, const struct turn *turn)
{
	const struct attempt *last = job_last_attempt(job, turn);

	if (!last || turn_urgency(turn) != URGENCY_FAILED)
		return NULL;
	return last->kind == ATTEMPT_SETUP || (last->kind == ATTEMPT_WORK && !job->spec.agent)
		       ? last
		       : NULL;
}

int files_load_part(const struct spool *spool, struct notice *notice, struct notice_part part)
{
	/* All of a question is in the record. */
	if (notice->question)
		return 0;

	const struct job *job = notice->job;
	const struct turn *turn = job_turn(job, notice->turn);
	const struct attempt *work = job_last_work(job, turn), *failed = failed_command(job, turn);
	int status = load_result(spool, notice, part);

	if (status == 0 && work && turn->outcome.structured != STRUCTURED_NONE)
		status = load_structured(spool, notice, work, part);
	if (status == 0 && failed && failed->stderr_size)
		status = load_stderr_tail(spool, notice, failed);
	for (int64_t i = 0; i < turn->unread_count && status == 0; i++) {
		struct buffer text = { 0 };

		status = read_part(spool, files_message(job->id, turn->first_unread + i), 0,
				   part.limit, &text);
		list_add_owned(&notice->unread, buffer_take(&text));
	}
	if (status < 0)
		notice_free(notice);
	return status;
}
