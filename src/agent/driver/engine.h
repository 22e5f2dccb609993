/* A loaded driver, as the modules behind driver.h and stream.h share it. */
#ifndef AGENT_DRIVER_ENGINE_H
#define AGENT_DRIVER_ENGINE_H

#include "agent/driver/driver.h"
#include "agent/driver/rule.h"

/* One of the CLI's tools. Two entries may have the same common name, or the same own name. */
struct driver_tool {
	const char *common; /* as definitions call it */
	const char *own;    /* as the CLI does */
	enum access access; /* the lowest level that has the tool */
};

struct driver {
	struct arena arena;
	struct driver_traits traits;
	const char *override;
	const struct yaml *version_arguments;
	struct list logins, protected;
	const char *escape; /* first characters that make a message a command of the CLI */
	const struct template *greeting, *message;
	struct driver_tool *tools;
	size_t tool_count;
	struct protocol_settings ask; /* for a job with --ask; PROTOCOL_STREAM if it cannot ask */
	bool needs_mode; /* it always speaks ACP, so only `modes` says that it keeps to a level */
	bool confirms;	 /* its rules say when a message is taken */
	struct rule *command, *attach, *events, *faults;
	struct rule *protocol_events; /* run after `events`, unless those say `skip` */
	struct json_filter filter;    /* what `events` can look at */
};

extern const struct grammar command_grammar, attach_grammar, events_grammar, diagnosis_grammar;

/* The build makes these from the YAML and TypeScript in src/agent. Each ends with no name. */
extern const struct driver_source {
	const char *name;
	const unsigned char *text;
} driver_sources[], driver_scripts[], protocol_sources[];

#endif
