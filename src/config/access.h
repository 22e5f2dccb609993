/* What an agent may do. Each level includes those before it. */
#ifndef CONFIG_ACCESS_H
#define CONFIG_ACCESS_H

enum access {
	ACCESS_UNSET,
	ACCESS_READ,
	ACCESS_EDIT,
	ACCESS_FULL,
	ACCESS_COUNT
};

extern const char *const access_names[ACCESS_COUNT];

int access_parse(const char *text, enum access *access);

#endif
