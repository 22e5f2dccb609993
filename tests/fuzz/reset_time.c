/* The words of an error. A reset time that is found in them lies ahead, and within two years. */
#include "fuzz.h"

#include "agent/driver/reset_time.h"
#include "base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const msec now = 1798228800 * SECOND;
	char *text = xstrndup((const char *)data, size);
	msec at = reset_time_find(text, now, "EST5");

	REQUIRE(at == 0 || (at > now && at < now + 730 * DAY));
	free(text);
	return 0;
}
