#include "runner/throttle.h"

#include <errno.h>

#include "check.h"

TEST(throttle_leaves_processes_for_the_jobs_themselves)
{
	struct throttle tight = throttle_new(8), loose = throttle_new(UINT64_MAX);

	CHECK_NUMBER(throttle_check(&tight, 0, 1), 0);
	CHECK_NUMBER(throttle_check(&tight, 1, 1), EAGAIN);
	CHECK_NUMBER(throttle_check(&tight, 1, DAY), EAGAIN);
	CHECK_NUMBER(throttle_deadline(&tight, 1), NEVER);
	CHECK_NUMBER(throttle_check(&loose, 100000, 1), 0);
}

TEST(throttle_halves_after_a_failed_fork_and_grows_back)
{
	struct throttle throttle = throttle_new(UINT64_MAX);

	throttle_fail(&throttle, EAGAIN, 16, SECOND);
	CHECK_NUMBER(throttle_check(&throttle, 0, SECOND), EAGAIN);
	CHECK_NUMBER(throttle_check(&throttle, 7, 3 * SECOND), 0);
	CHECK_NUMBER(throttle_check(&throttle, 8, 3 * SECOND), EAGAIN);

	msec later = throttle_deadline(&throttle, 3 * SECOND);

	CHECK_NUMBER(throttle_check(&throttle, 15, later), 0);
	CHECK_NUMBER(throttle_check(&throttle, 16, later), EAGAIN);
	CHECK_NUMBER(throttle_check(&throttle, 100000, HOUR), 0);
	CHECK_NUMBER(throttle_deadline(&throttle, HOUR), NEVER);
}

TEST(throttle_only_delays_after_a_full_disk)
{
	struct throttle throttle = throttle_new(UINT64_MAX);

	throttle_fail(&throttle, ENOSPC, 16, SECOND);
	CHECK_NUMBER(throttle_check(&throttle, 0, SECOND), ENOSPC);

	msec retry = throttle_deadline(&throttle, SECOND);

	CHECK_NUMBER(throttle_check(&throttle, 16, retry), 0);
	CHECK_NUMBER(throttle_recent_cause(&throttle, retry), ENOSPC);
	CHECK_NUMBER(throttle_recent_cause(&throttle, throttle_deadline(&throttle, retry)), 0);
}
