#include "parent/mcp/linereader.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"

enum {
	CHUNK = 64 * 1024
};

int linereader_read(struct linereader *reader, int fd)
{
	char bytes[CHUNK];
	ssize_t got = read(fd, bytes, sizeof(bytes));

	if (got < 0 && errno != ECONNRESET)
		return errno == EINTR || errno == EAGAIN ? 0 : error_system("cannot read stdin");
	reader->ended = got <= 0;
	if (reader->ended)
		jsonrpc_reader_add(&reader->lines, "\n", 1);
	else
		jsonrpc_reader_add(&reader->lines, bytes, (size_t)got);
	return 0;
}

bool linereader_next(struct linereader *reader, struct message_line *parsed)
{
	const char *line;
	size_t length;

	if (!jsonrpc_reader_next(&reader->lines, &line, &length))
		return false;
	message_parse(parsed, line, length);
	return true;
}

void linereader_free(struct linereader *reader)
{
	jsonrpc_reader_free(&reader->lines);
}
