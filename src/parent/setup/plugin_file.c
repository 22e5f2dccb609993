#include "parent/setup/plugin_file.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "parent/setup/userfile.h"

#define HEADING "// Written by `errand setup`."
#define PLACEHOLDER "\"" CLI_PROGRAM "\""

/* The manual of errand 0.1 had people save an extension with this call under the plugin's name. */
#define OLD_EXTENSION "spawn(\"errand\", [\"inbox\", \"--follow\", \"--json\"])"

void plugin_file_text(struct buffer *text, const struct agent_cli *cli, const char *program)
{
	const struct plugin_source *source = plugin_sources;
	json_object *quoted = json_new_text(program);

	while (!text_equal(source->cli, cli->name))
		source++;

	const char *code = (const char *)source->text, *hole = strstr(code, PLACEHOLDER);

	buffer_printf(text, HEADING " Do not edit: the next setup replaces this file.\n\n%.*s",
		      (int)(hole - code), code);
	json_print(text, quoted);
	buffer_add_text(text, hole + strlen(PLACEHOLDER));
	json_object_put(quoted);
}

int plugin_file_state(const char *path, const struct buffer *text)
{
	struct buffer file = { 0 };
	int state = userfile_read(path, &file);

	if (state == 0 && file.length) {
		if (strcmp(file.data, text->data) == 0)
			state = PLUGIN_CURRENT;
		else if (strstr(file.data, HEADING) || strstr(file.data, OLD_EXTENSION))
			state = PLUGIN_OUTDATED;
		else
			state = PLUGIN_FOREIGN;
	}
	buffer_free(&file);
	return state;
}
