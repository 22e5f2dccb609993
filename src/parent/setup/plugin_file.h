/* The file that holds errand's plugin, among a CLI's own plugins or extensions. */
#ifndef PARENT_SETUP_PLUGIN_FILE_H
#define PARENT_SETUP_PLUGIN_FILE_H

#include "agent/cli/agent_cli.h"
#include "base/buffer.h"

/* The TypeScript of src/parent/plugins, built into the program. The table ends with a NULL name. */
extern const struct plugin_source {
	const char *cli;
	const unsigned char *text;
} plugin_sources[];

enum plugin_state {
	PLUGIN_ABSENT,
	PLUGIN_CURRENT,
	PLUGIN_OUTDATED, /* written by another version of errand, or for another path */
	PLUGIN_FOREIGN	 /* a file of the person's has that name */
};

/* Appends the plugin that makes `cli` run the errand at `program`. */
void plugin_file_text(struct buffer *text, const struct agent_cli *cli, const char *program);

/* Compares the file with `text`. Returns an enum plugin_state, or -1. */
int plugin_file_state(const char *path, const struct buffer *text);

#endif
