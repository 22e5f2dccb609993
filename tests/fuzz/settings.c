/* The settings file. What it lists reads back as the same. */
#include "fuzz.h"

#include "config/settings.h"

/* Returns whether it could be read. */
static bool list_settings(const uint8_t *data, size_t size, struct buffer *out)
{
	struct settings settings;
	struct list lines = { 0 };

	setenv("ERRAND_CONFIG", fuzz_file(data, size), 1);

	bool read = settings_load(&settings) == 0;

	settings_list(&settings, &lines);
	for (size_t i = 0; i < lines.count; i++)
		buffer_printf(out, "%s\n", lines.items[i]);
	list_free(&lines);
	settings_free(&settings);
	return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer first = { 0 }, second = { 0 };

	if (list_settings(data, size, &first)) {
		REQUIRE(list_settings((const uint8_t *)first.data, first.length, &second));
		REQUIRE(strcmp(buffer_text(&first), buffer_text(&second)) == 0);
	}
	buffer_free(&first);
	buffer_free(&second);
	return 0;
}
