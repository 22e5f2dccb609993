#include "mcp/intake.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
	CHUNK = 64 * 1024
};

int intake_read(struct intake *intake, int fd)
{
	struct buffer *bytes = &intake->bytes;

	if (intake->start)
		buffer_consume(bytes, intake->start);
	intake->searched -= intake->start;
	intake->start = 0;

	ssize_t got = read(fd, buffer_reserve(bytes, CHUNK), CHUNK);

	if (got < 0 && errno != ECONNRESET)
		return errno == EINTR || errno == EAGAIN ? 0 : error_system("cannot read stdin");
	intake->ended = got <= 0;
	if (intake->ended)
		buffer_add_char(bytes, '\n');
	else
		buffer_truncate(bytes, bytes->length + (size_t)got);
	return 0;
}

bool intake_next(struct intake *intake, struct parcel *parcel)
{
	const char *bytes = intake->bytes.data;

	while (intake->searched < intake->bytes.length) {
		const char *newline = memchr(bytes + intake->searched, '\n',
					     intake->bytes.length - intake->searched);
		size_t start = intake->start;
		size_t end = newline ? (size_t)(newline - bytes) : intake->bytes.length;
		bool skipped = intake->skipping;

		intake->searched = end + (newline != NULL);
		if (!newline && !skipped && end - start <= RPC_LINE_LIMIT)
			break;
		intake->start = intake->searched;
		intake->skipping = !newline;
		if (!skipped) {
			message_parse(parcel, bytes + start, end - start);
			return true;
		}
	}
	return false;
}

void intake_free(struct intake *intake)
{
	buffer_free(&intake->bytes);
}
