/* The name of a built-in driver on one line, and then what its CLI prints. */
#include "fuzz.h"

#include "agent/driver/driver.h"
#include "base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct list names;
	static struct driver **drivers;
	static size_t count;

	if (!drivers) {
		driver_names(&names);
		for (size_t i = 0; i < names.count; i++)
			*APPEND(drivers, count) = memory_check(driver_load(names.items[i]));
	}
	for (size_t i = 0; i < count; i++) {
		size_t length = strlen(names.items[i]);

		if (size > length && memcmp(data, names.items[i], length) == 0)
			fuzz_events(drivers[i], (const char *)data + length, size - length);
	}
	return 0;
}
