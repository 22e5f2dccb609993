/* Where each agent CLI keeps its user settings, and how errand's server is put in them. */
#ifndef PARENT_SETUP_CLI_SETUP_H
#define PARENT_SETUP_CLI_SETUP_H

#include <stdbool.h>

/* In the texts and argvs below, these stand for errand's path and for the server's entry. */
#define CLI_SETUP_PROGRAM "@PROGRAM@"
#define CLI_SETUP_ENTRY "@ENTRY@"

struct cli_setup {
	const char *name;

	/* Its directory is $variable/`below_variable` if that is set, else $HOME/`below_home`. */
	const char *variable, *below_variable, *below_home;

	const char *servers_file, *other_servers_file; /* the second, if only it exists */
	bool servers_at_home;	 /* and not in the directory, unless $variable is set */
	const char *servers_key; /* NULL if the file is TOML */
	const char *entry;	 /* JSON text, or the keys of a TOML table */
	const char *const *add, *const *remove; /* its own commands for that; or NULL */

	const char *hooks_file; /* or NULL */
	const char *permission; /* for permissions.allow in that file; or NULL */
	const char *advice;	/* what is left for the person to do */
};

/* Fails if there is none. */
const struct cli_setup *cli_setup_find(const char *name);

#endif
