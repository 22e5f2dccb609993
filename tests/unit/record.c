#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "check.h"
#include "scratch.h"
#include "spool/format.h"
#include "spool/spool.h"
#include "view/json.h"

/* All that can be seen of the job, as text to compare. */
static char *describe(const struct job *job)
{
	struct buffer text = { 0 };

	for (size_t turn = 1; turn <= job->turn_count; turn++)
		json_print_line(&text, view_json_job(job, turn));
	return buffer_take(&text);
}

static char *fold_start(const struct buffer *record, size_t length, size_t want_whole)
{
	struct buffer start = { 0 };
	struct job job = { .id = 1 };
	size_t whole;

	buffer_add(&start, record->data, length);
	CHECK_NUMBER(format_fold(&job, &start, &whole), 0);
	CHECK_NUMBER(whole, want_whole);

	char *description = describe(&job);

	job_free(&job);
	buffer_free(&start);
	return description;
}

static void cut_at_every_byte(const struct buffer *record)
{
	char *last_whole = NULL;
	size_t whole = 0;

	for (size_t length = 0; length <= record->length; length++) {
		if (length > 0 && record->data[length - 1] == '\n')
			whole = length;

		char *description = fold_start(record, length, whole);

		if (length == whole) {
			free(last_whole);
			last_whole = description;
		} else {
			CHECK_TEXT(description, last_whole);
			free(description);
		}
	}
	CHECK_HOLDS(last_whole, "\"state\"");
	free(last_whole);
}

static void cut_each_on(const char *dir)
{
	int directory = open(scratch_fixture(dir), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct list names = { 0 };

	CHECK(file_list(directory, ".", &names) == 0 && names.count > 0);
	for (size_t i = 0; i < names.count; i++) {
		struct buffer record = { 0 };

		CHECK(file_read(directory, names.items[i], &record, SIZE_MAX) == 0);
		cut_at_every_byte(&record);
		buffer_free(&record);
	}
	list_free(&names);
	file_close(&directory);
}

TEST(record_cut_at_any_byte_is_the_job_as_of_its_last_whole_line)
{
	scratch_start();
	cut_each_on("fixtures/spool-1/live");
	cut_each_on("fixtures/spool-1/unread");
	cut_each_on("fixtures/spool-1/done");
	scratch_end();
}

/* If this fails, a record can hold something new: raise SPOOL_FORMAT, and add a fixture for it. */
TEST(record_format_number_follows_what_a_record_can_hold)
{
	CHECK_NUMBER(SPOOL_FORMAT, 2);
	CHECK_NUMBER(format_size(), 438);
}
