/* A driver's YAML; then, after a NUL, events for its rules to read. */
#include "fuzz.h"

#include "agent/driver/driver.h"
#include "base/memory.h"

static void use(const struct driver *driver, enum access access)
{
	struct driver_request request = { .access = access,
					  .model = "model",
					  .session = access == ACCESS_FULL ? "session" : NULL,
					  .system = "system",
					  .schema = "{}",
					  .directory = "/directory",
					  .scratch = "/scratch" };
	struct driver_command command = { 0 };
	struct buffer message = { 0 };

	REQUIRE(driver_command(driver, &request, &command) < 0 || command.argv.count > 0);
	driver_command_free(&command);
	driver_encode(driver, "text", strlen("text"), true, &message);
	buffer_free(&message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct driver *driver = driver_restore("fuzz", text);
	size_t used = strlen(text) + (strlen(text) < size);

	if (driver) {
		use(driver, ACCESS_READ);
		use(driver, ACCESS_FULL);
		fuzz_events(driver, (const char *)data + used, size - used);
		driver_free(driver);
	}
	free(text);
	return 0;
}
