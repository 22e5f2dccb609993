#include "cli/stdin.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "spool/files.h"

int stdin_read(struct buffer *into, size_t limit, const char *what)
{
	while (file_read_all(STDIN_FILENO, into, limit) < 0) {
		if (errno == EFBIG)
			return error_set(
				"%s is limited to %s; put the text in a file and name that", what,
				units_size((int64_t)limit).text);
		if (errno != EAGAIN)
			return error_system("cannot read stdin");
		clock_poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, NEVER);
	}
	return 0;
}

int stdin_message(struct buffer *into, struct list_view words, size_t first)
{
	bool piped = words.count > first && strcmp(words.items[words.count - 1], "-") == 0;

	for (size_t i = first; i < words.count - piped; i++)
		buffer_printf(into, "%s%s", i > first ? " " : "", words.items[i]);
	if (piped && into->length)
		buffer_add_text(into, "\n\n");
	return piped ? stdin_read(into, MESSAGE_LIMIT, "a prompt") : 0;
}
