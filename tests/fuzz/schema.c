/* A schema on one line, and then an answer to check against it. */
#include "fuzz.h"

#include "agent/schema/provider.h"
#include "agent/schema/schema.h"

/* A provider's form narrows the schema: an answer that fits the form fits the original. */
static void check_form(char *form, const struct buffer *answer, enum structured result)
{
	struct buffer found = { 0 }, error = { 0 };

	if (!form)
		return;

	struct schema *schema = schema_parse(form, strlen(form));

	if (schema && answer->length &&
	    schema_check(schema, answer->data, answer->length, &found, &error) == STRUCTURED_VALID)
		REQUIRE(result == STRUCTURED_VALID);
	schema_free(schema);
	buffer_free(&found);
	buffer_free(&error);
	free(form);
}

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
		check_form(schema_for_anthropic(schema_text(schema)), &found, result);
		check_form(schema_for_openai(schema_text(schema)), &found, result);
		if (found.length)
			fuzz_require_json(&found);
		schema_free(schema);
	}
	buffer_free(&text);
	buffer_free(&error);
	return 0;
}
