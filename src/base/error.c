#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

static char *message;

static const char *remedy(int number)
{
	switch (number) {
	case ENOSPC:
	case EDQUOT:
		return "; free some space and try again";
	case EACCES:
	case EPERM:
	case EROFS:
		return "; check its permissions";
	case EMFILE:
		return "; raise ulimit -n";
	default:
		return "";
	}
}

/* The old message is freed last, since an argument or `cause` may point into it. */
static int replace(const char *format, va_list arguments, const char *cause, const char *advice)
{
	int saved = errno;
	struct buffer text = { 0 };

	buffer_vprintf(&text, format, arguments);
	if (cause)
		buffer_printf(&text, ": %s%s", cause, advice);
	free(message);
	message = buffer_take(&text);
	errno = saved;
	return -1;
}

int error_set(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	replace(format, arguments, NULL, "");
	va_end(arguments);
	return -1;
}

int error_system(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	replace(format, arguments, strerror(errno), remedy(errno));
	va_end(arguments);
	return -1;
}

int error_wrap(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	replace(format, arguments, error_message(), "");
	va_end(arguments);
	return -1;
}

const char *error_message(void)
{
	return message ? message : "unknown error";
}
