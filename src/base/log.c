#include "base/log.h"

#include <bsd/unistd.h>
#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

static struct buffer role;

void log_role(const char *format, ...)
{
	va_list arguments;

	buffer_truncate(&role, 0);
	va_start(arguments, format);
	buffer_vprintf(&role, format, arguments);
	va_end(arguments);
	setproctitle("-" PROCESS_TITLE "%s", role.data);
}

void log_say(const char *format, ...)
{
	struct buffer text = { 0 }, line = { 0 };
	va_list arguments;
	int saved = errno;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	if (role.length)
		buffer_printf(&line, "%s %s: ", units_time(clock_wall()).text, role.data);
	else
		buffer_add_text(&line, "errand: ");
	text_add_clean(&line, text.data, text.length, false);
	buffer_add_char(&line, '\n');
	file_write_all(STDERR_FILENO, line.data, line.length);
	buffer_free(&text);
	buffer_free(&line);
	errno = saved;
}

void log_each(const struct list *lines)
{
	for (size_t i = 0; i < lines->count; i++)
		log_say("%s", lines->items[i]);
}

void log_error(void)
{
	log_say("%s", error_message());
}
