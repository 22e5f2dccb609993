/* Durations, sizes, costs and counts. None is negative, and each can be shown. */
#include "fuzz.h"

#include "base/memory.h"
#include "base/units.h"
#include "config/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct stall stall;
	int64_t value;

	if (units_parse_duration(text, &value) == 0)
		REQUIRE(value >= 0 && units_duration(value).text[0]);
	if (units_parse_size(text, &value) == 0)
		REQUIRE(value >= 0 && units_size(value).text[0]);
	if (units_parse_cost(text, &value) == 0)
		REQUIRE(value >= 0 && units_cost(value).text[0]);
	if (units_parse_count(text, 1000, &value) == 0)
		REQUIRE(value >= 0 && value <= 1000);
	if (settings_parse_stall(text, &stall) == 0)
		REQUIRE(stall.warn >= 0 && stall.retry >= 0 && stall.fail >= 0);
	free(text);
	return 0;
}
