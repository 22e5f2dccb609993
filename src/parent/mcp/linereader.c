#include "parent/mcp/linereader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

enum {
	CHUNK = 64 * 1024
};

int linereader_read(struct linereader *reader, int fd)
{
	struct buffer *bytes = &reader->bytes;

	if (reader->start)
		buffer_consume(bytes, reader->start);
	reader->searched -= reader->start;
	reader->start = 0;

	ssize_t got = read(fd, buffer_reserve(bytes, CHUNK), CHUNK);

	if (got < 0 && errno != ECONNRESET)
		return errno == EINTR || errno == EAGAIN ? 0 : error_system("cannot read stdin");
	reader->ended = got <= 0;
	if (reader->ended)
		buffer_add_char(bytes, '\n');
	else
		buffer_truncate(bytes, bytes->length + (size_t)got);
	return 0;
}

bool linereader_next(struct linereader *reader, struct message_line *parsed)
{
	const char *bytes = reader->bytes.data;

	while (reader->searched < reader->bytes.length) {
		const char *newline = memchr(bytes + reader->searched, '\n',
					     reader->bytes.length - reader->searched);
		size_t start = reader->start;
		size_t end = newline ? (size_t)(newline - bytes) : reader->bytes.length;
		bool skipped = reader->skipping;

		reader->searched = end + (newline != NULL);
		if (!newline && !skipped && end - start <= RPC_LINE_LIMIT)
			break;
		reader->start = reader->searched;
		reader->skipping = !newline;
		if (!skipped) {
			message_parse(parsed, bytes + start, end - start);
			return true;
		}
	}
	return false;
}

void linereader_free(struct linereader *reader)
{
	buffer_free(&reader->bytes);
}
