/* A schema on one line, and then an answer to check against it. */
#include "fuzz.h"

#include "agent/schema/schema.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer text = { 0 }, found = { 0 }, error = { 0 };

	buffer_add(&text, data, size);

	const char *start = buffer_text(&text);
	size_t length = strcspn(start, "\n");
	struct schema *schema = schema_parse(start, length);

	if (schema) {
		enum structured result =
			schema_check(schema, start + length, size - length, &found, &error);

		REQUIRE((result == STRUCTURED_VALID) == (error.length == 0));
		REQUIRE((result == STRUCTURED_MISSING) == (found.length == 0));
		if (found.length)
			fuzz_require_json(&found);
		schema_free(schema);
	}
	buffer_free(&text);
	buffer_free(&error);
	return 0;
}
