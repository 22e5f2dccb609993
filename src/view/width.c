#include "view/width.h"

#include <locale.h>
#include <stdint.h>
#include <wchar.h>

struct span {
	size_t length, width;
};

/*
 * Measures one non-ASCII character, as UTF-8 whatever the caller's locale. Loading a locale is
 * slow, so it is put off until such a character is met.
 */
static struct span measure_wide(const char *text, size_t length)
{
	static locale_t utf8;
	mbstate_t state = { 0 };
	wchar_t character = 0;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

	locale_t previous = uselocale(utf8);

	mbrtowc(&character, text, length, &state);

	int width = character ? wcwidth(character) : -1;
	struct span span = { 1, width < 0 ? 1 : (size_t)width };

	uselocale(previous);
	while (span.length < length && (text[span.length] & 0xc0) == 0x80)
		span.length++;
	return span;
}

/* The longest start of the text that fits. */
static struct span measure(const char *text, size_t length, size_t columns)
{
	struct span span = { 0 };

	while (span.length < length) {
		struct span next = { 1, 1 };

		if (text[span.length] & 0x80)
			next = measure_wide(text + span.length, length - span.length);
		if (span.width + next.width > columns)
			break;
		span.length += next.length;
		span.width += next.width;
	}
	return span;
}

size_t width_of(const char *text, size_t length)
{
	return measure(text, length, SIZE_MAX).width;
}

size_t width_fit(const char *text, size_t length, size_t columns)
{
	return measure(text, length, columns).length;
}

size_t width_add(struct buffer *out, const char *text, size_t length, size_t columns)
{
	struct span span = measure(text, length, columns);
	size_t dots = span.length < length && columns >= sizeof(WIDTH_ELLIPSIS)
			      ? sizeof(WIDTH_ELLIPSIS) - 1
			      : 0;

	if (dots)
		span = measure(text, length, columns - dots);
	buffer_add(out, text, span.length);
	buffer_add(out, WIDTH_ELLIPSIS, dots);
	return span.width + dots;
}
