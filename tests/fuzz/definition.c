/* An agent's Markdown file, with its front matter. */
#include "fuzz.h"

#include "agent/definition/definition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct definition definition;

	definition_read(&definition, fuzz_file(data, size));
	REQUIRE(definition.name && definition.path);
	REQUIRE(!definition.error || (!definition.prompt && !definition.tools.count));
	definition_free(&definition);
	return 0;
}
