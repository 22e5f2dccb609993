/* unit [PREFIX] runs the tests whose names start so, and fails if there are none. */
#include "check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static struct test {
	const char *name;
	void (*run)(void);
} * tests;
static size_t test_count;
static uint64_t random_state;

void check_register(const char *name, void (*test)(void))
{
	*APPEND(tests, test_count) = (struct test){ name, test };
}

uint64_t check_random(uint64_t bound)
{
	random_state = random_state * UINT64_C(6364136223846793005) + 1;
	return (random_state >> 24) % bound;
}

void check_fail(const char *file, int line, const char *what)
{
	printf("%s:%d: failed: %s\n", file, line, what);
	fflush(stdout);
	_Exit(1);
}

void check_number(const char *file, int line, const char *what, int64_t got, int64_t want)
{
	if (got != want)
		check_fail(file, line,
			   xasprintf("%s is %" PRId64 ", not %" PRId64, what, got, want));
}

static const char *shown(const char *text)
{
	return text ? text : "(NULL)";
}

void check_text(const char *file, int line, const char *what, const char *got, const char *want)
{
	if (!text_equal(got, want))
		check_fail(file, line,
			   xasprintf("%s is '%s', not '%s'", what, shown(got), shown(want)));
}

void check_holds(const char *file, int line, const char *what, const char *got, const char *part)
{
	if (!got || !strstr(got, part))
		check_fail(file, line,
			   xasprintf("%s is '%s', without '%s'", what, shown(got), part));
}

int main(int argc, char **argv)
{
	const char *prefix = argc > 1 ? argv[1] : "", *seed = getenv("SEED");
	size_t ran = 0;

	for (size_t i = 0; i < test_count; i++) {
		if (!text_after(tests[i].name, prefix))
			continue;
		puts(tests[i].name);
		random_state = seed ? strtoull(seed, NULL, 10) : 1;
		tests[i].run();
		ran++;
	}
	return ran == 0;
}
