#include "agent/schema/decimal.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The magnitude digits × 10^exponent. The digits may hold a point, and no 0 starts or ends them. */
struct decimal {
	const char *digits, *end;
	double exponent;
};

static struct decimal split(const char *number)
{
	const char *end = number + strcspn(number, "eE"), *point = number + strcspn(number, ".eE");
	double exponent = *end ? strtod(end + 1, NULL) : 0;
	const char *digits = number + strspn(number, "-0.");

	while (end > digits && (end[-1] == '0' || end[-1] == '.'))
		end--;
	exponent += (double)(point - end) + (end > point);
	return (struct decimal){ digits, end, exponent };
}

/* The digits as a whole number, modulo `modulus`, which is at most 10^18. */
static uint64_t reduce(struct decimal number, uint64_t modulus)
{
	uint64_t rest = 0;

	for (const char *at = number.digits; at < number.end; at++)
		if (*at != '.')
			rest = (rest * 10 + (uint64_t)(*at - '0')) % modulus;
	return rest;
}

bool decimal_is_divisor(const char *number)
{
	struct decimal divisor = split(number);
	int count = 0;

	for (const char *at = divisor.digits; at < divisor.end; at++)
		count += isdigit((unsigned char)*at) != 0;
	return *number != '-' && count > 0 && count <= DECIMAL_DIGIT_LIMIT;
}

bool decimal_is_multiple(const char *number, const char *divisor)
{
	struct decimal top = split(number), bottom = split(divisor);
	uint64_t modulus = reduce(bottom, UINT64_C(1000000000000000000));

	if (top.digits == top.end)
		return true;
	if (top.exponent < bottom.exponent || !modulus)
		return false;

	uint64_t rest = reduce(top, modulus);

	/* A modulus has fewer than 64 factors of 2 or 5, so further tens would change nothing. */
	for (int tens = 0; tens < 64 && tens < top.exponent - bottom.exponent; tens++)
		rest = rest * 10 % modulus;
	return rest == 0;
}
