/* What an agent CLI prints, as each built-in driver reads it. */
#include "fuzz.h"

#include "agent/driver.h"
#include "base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct driver **drivers;
	static size_t count;

	if (!drivers) {
		struct list names = { 0 };

		driver_names(&names);
		for (size_t i = 0; i < names.count; i++)
			REQUIRE((*APPEND(drivers, count) = driver_load(names.items[i])));
		list_free(&names);
	}
	REQUIRE(count > 0);
	for (size_t i = 0; i < count; i++)
		fuzz_events(drivers[i], (const char *)data, size);
	return 0;
}
