#include "config/access.h"

#include "base/error.h"
#include "base/text.h"

const char *const access_names[ACCESS_COUNT] = {
	[ACCESS_READ] = "read",
	[ACCESS_EDIT] = "edit",
	[ACCESS_FULL] = "full",
};

int access_parse(const char *text, enum access *access)
{
	int found = text_find(access_names, ACCESS_COUNT, text);

	if (found < 0)
		return error_set("'%s' is not an access level; use read, edit or full", text);
	*access = (enum access)found;
	return 0;
}
