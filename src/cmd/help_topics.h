/* What --help says of a command beyond its descriptor: where it is listed, and its examples. */
#ifndef CMD_HELP_TOPICS_H
#define CMD_HELP_TOPICS_H

enum help_section {
	SECTION_START,
	SECTION_LOOK,
	SECTION_DIRECT,
	SECTION_CHANGES,
	SECTION_UPKEEP,
	SECTION_PARENTS,
	SECTION_COUNT
};

struct help_topic {
	const char *command;
	enum help_section section;
	const char *examples; /* shell commands, one a line */
};

extern const char *const help_section_headings[SECTION_COUNT];

/* In the order of --help. The last has a NULL command. */
extern const struct help_topic help_topics[];

/* Returns NULL if the command has no topic. */
const struct help_topic *help_topic_of(const char *command);

/* The command that does what `word` does in other tools, such as "jobs" for "ls"; or NULL. */
const char *help_command_for(const char *word);

#endif
