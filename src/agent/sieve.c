#include "agent/sieve.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"

/* `out` has room for all of the text, and is never ahead of `at`. */
struct sifting {
	const char *at, *end;
	char *out;
	int depth;
};

static struct sieve *find_member(const struct sieve *sieve, const char *name, size_t length)
{
	struct sieve *member = sieve->members;

	while (member && (member->length != length || memcmp(member->name, name, length) != 0))
		member = member->next;
	return member;
}

struct sieve *sieve_below(struct sieve *sieve, struct arena *arena, const char *name)
{
	struct sieve *below = name ? find_member(sieve, name, strlen(name)) : sieve->every;

	if (below)
		return below;
	below = arena_alloc(arena, sizeof(*below));
	if (name) {
		*below = (struct sieve){ .name = name,
					 .length = strlen(name),
					 .next = sieve->members };
		sieve->members = below;
	} else {
		sieve->every = below;
	}

	/* One member could now be wanted in two ways. */
	sieve->whole = sieve->whole || (sieve->members && sieve->every);
	return below;
}

static bool pass(struct sifting *sifting, char byte)
{
	if (sifting->at == sifting->end || *sifting->at != byte)
		return false;
	sifting->at++;
	return true;
}

static void pass_blanks(struct sifting *sifting)
{
	while (pass(sifting, ' ') || pass(sifting, '\t') || pass(sifting, '\r'))
		;
}

static bool pass_mark(struct sifting *sifting, char mark)
{
	if (pass(sifting, mark))
		return true;
	pass_blanks(sifting);
	return pass(sifting, mark);
}

static bool pass_word(struct sifting *sifting, const char *word)
{
	while (*word && pass(sifting, *word))
		word++;
	return !*word;
}

static bool pass_digits(struct sifting *sifting)
{
	const char *start = sifting->at;

	while (sifting->at < sifting->end && isdigit((unsigned char)*sifting->at))
		sifting->at++;
	return sifting->at > start;
}

static bool pass_number(struct sifting *sifting)
{
	pass(sifting, '-');
	if (!pass(sifting, '0') && !pass_digits(sifting))
		return false;
	if (pass(sifting, '.') && !pass_digits(sifting))
		return false;
	if (!pass(sifting, 'e') && !pass(sifting, 'E'))
		return true;
	if (!pass(sifting, '+'))
		pass(sifting, '-');
	return pass_digits(sifting);
}

/* From after the backslash; returns its end, or NULL. */
static const char *escape_end(const char *at, const char *end)
{
	if (at == end || !*at)
		return NULL;
	if (*at != 'u')
		return strchr("\"\\/bfnrt", *at) ? at + 1 : NULL;
	for (int i = 1; i <= 4; i++)
		if (at + i == end || !isxdigit((unsigned char)at[i]))
			return NULL;
	return at + 5;
}

/* From after its opening quote. */
static bool pass_string(struct sifting *sifting)
{
	for (const char *at = sifting->at; at && at < sifting->end && *at;) {
		if (*at == '"') {
			sifting->at = at + 1;
			return true;
		}
		at = *at == '\\' ? escape_end(at + 1, sifting->end) : at + 1;
	}
	return false;
}

static void keep(struct sifting *sifting, const char *start)
{
	memcpy(sifting->out, start, (size_t)(sifting->at - start));
	sifting->out += sifting->at - start;
}

static bool sift_value(struct sifting *sifting, const struct sieve *sieve);

/* Passes a member's name and colon, and sets *wanted to what is wanted of its value. */
static bool pass_name(struct sifting *sifting, const struct sieve *sieve,
		      const struct sieve **wanted)
{
	if (!pass_mark(sifting, '"'))
		return false;

	const char *name = sifting->at;

	if (!pass_string(sifting))
		return false;
	if (sieve && !sieve->every) {
		size_t length = (size_t)(sifting->at - 1 - name);

		/* With an escape in it, it could be any name. */
		if (memchr(name, '\\', length))
			return false;
		*wanted = find_member(sieve, name, length);
	}
	return pass_mark(sifting, ':');
}

/* From after the opening bracket. Elements all stay, since a rule can ask if there are any. */
static bool sift_items(struct sifting *sifting, const struct sieve *sieve, char closer)
{
	static const struct sieve presence;
	bool any = false;

	if (pass_mark(sifting, closer))
		return true;
	do {
		const struct sieve *wanted = !sieve	    ? NULL
					     : sieve->every ? sieve->every
							    : &presence;
		const char *start = sifting->at;

		if (closer == '}' && !pass_name(sifting, sieve, &wanted))
			return false;
		if (wanted) {
			if (any)
				*sifting->out++ = ',';
			any = true;
			keep(sifting, start);
		}
		if (!sift_value(sifting, wanted))
			return false;
	} while (pass_mark(sifting, ','));
	return pass(sifting, closer);
}

static bool pass_scalar(struct sifting *sifting)
{
	switch (*sifting->at) {
	case '"':
		sifting->at++;
		return pass_string(sifting);
	case 't':
		return pass_word(sifting, "true");
	case 'f':
		return pass_word(sifting, "false");
	case 'n':
		return pass_word(sifting, "null");
	default:
		return pass_number(sifting);
	}
}

/* With a NULL sieve, it is only passed. */
static bool sift_value(struct sifting *sifting, const struct sieve *sieve)
{
	pass_blanks(sifting);
	if (sifting->at == sifting->end || ++sifting->depth >= JSON_DEPTH_LIMIT)
		return false;

	const char *start = sifting->at;
	char closer = (char)(pass(sifting, '{') ? '}' : pass(sifting, '[') ? ']' : '\0');
	bool in_part = sieve && !sieve->whole && closer;

	if (in_part)
		keep(sifting, start);
	if (!(closer ? sift_items(sifting, in_part ? sieve : NULL, closer) : pass_scalar(sifting)))
		return false;
	if (sieve)
		keep(sifting, in_part ? sifting->at - 1 : start);
	sifting->depth--;
	return true;
}

bool sieve_sift(const struct sieve *sieve, const char *text, size_t length, struct buffer *out)
{
	struct sifting sifting = { text, text + length, buffer_reserve(out, length), 0 };
	bool sound = sift_value(&sifting, sieve);

	pass_blanks(&sifting);
	buffer_truncate(out, (size_t)(sifting.out - out->data));
	return sound && sifting.at == sifting.end;
}
