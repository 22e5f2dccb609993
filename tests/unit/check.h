/* Tests of pure code. TEST(name) { ... } registers itself; a failed CHECK ends the run. */
#ifndef UNIT_CHECK_H
#define UNIT_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#define TEST(name)                                                                                 \
	static void test_##name(void);                                                             \
	__attribute__((constructor)) static void register_##name(void)                             \
	{                                                                                          \
		check_register(#name, test_##name);                                                \
	}                                                                                          \
	static void test_##name(void)

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, #condition))
#define CHECK_NUMBER(got, want)                                                                    \
	check_number(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(want))
#define CHECK_TEXT(got, want) check_text(__FILE__, __LINE__, #got, got, want)
#define CHECK_HOLDS(got, part) check_holds(__FILE__, __LINE__, #got, got, part)

/* A number below `bound`. Every test starts from the same seed: $SEED, or 1. */
uint64_t check_random(uint64_t bound);

void check_register(const char *name, void (*test)(void));
_Noreturn void check_fail(const char *file, int line, const char *what);
void check_number(const char *file, int line, const char *what, int64_t got, int64_t want);
void check_text(const char *file, int line, const char *what, const char *got, const char *want);
void check_holds(const char *file, int line, const char *what, const char *got, const char *part);

#endif
