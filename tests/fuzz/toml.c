/* TOML, by itself and as a definition of Codex's. */
#include "fuzz.h"

#include "agent/definition/codex_file.h"
#include "base/error.h"
#include "base/text.h"
#include "base/toml.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct definition definition = { 0 };
	struct buffer text = { 0 }, printed = { 0 };
	json_object *lines;

	text_add_utf8(&text, (const char *)data, size);

	json_object *table = toml_parse(buffer_text(&text), &lines);

	if (table) {
		REQUIRE(json_object_object_length(table) == json_object_object_length(lines));
		json_print(&printed, lines);
		fuzz_require_json(&printed);
	} else {
		REQUIRE(!lines && text_after(error_message(), "line "));
	}
	REQUIRE(codex_file_read(&definition, buffer_text(&text)) < 0 || table);
	definition_free(&definition);
	json_object_put(table);
	json_object_put(lines);
	buffer_free(&text);
	return 0;
}
