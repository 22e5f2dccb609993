#include "os/resources.h"

#include <string.h>

#include "check.h"

TEST(resources_read_back_as_they_were_written)
{
	static const char text[] =
		"nice=-3 policy=5 io=24576 cpus=0-0,2-5,1023-1023 fsize=0:-1 nofile=10:20";
	struct resources resources;
	struct buffer again = { 0 };

	resources_parse(&resources, text);
	CHECK_NUMBER(CPU_COUNT(&resources.cpus), 6);
	CHECK(resources.limits[RLIMIT_FSIZE].rlim_max == RLIM_INFINITY);
	CHECK(resources.limits[RLIMIT_AS].rlim_cur == RLIM_INFINITY);
	resources_format(&again, &resources);
	CHECK(strcmp(again.data, text) == 0);
	buffer_free(&again);
}

TEST(resources_skip_words_that_make_no_sense)
{
	struct resources resources;

	resources_parse(&resources,
			"new=1 = nofile=7 cpus=5000-99999999999999999999,, nice nice=4");
	CHECK_NUMBER(resources.nice, 4);
	CHECK_NUMBER(CPU_COUNT(&resources.cpus), 0);
	CHECK(resources.limits[RLIMIT_NOFILE].rlim_cur == RLIM_INFINITY);
}
