#include "keeper/slurm.h"

#include <string.h>
#include <sys/wait.h>

#include "check.h"

#define KILLED "srun: error: node: task 0: Killed\n"
#define EXITED(code) "srun: error: node: task 0: Exited with exit code " #code "\n"

/* However stderr is cut into reads, srun's `code` means `status`, and `rest` is left of it. */
static void expect(const char *said, int code, int status, const char *rest)
{
	size_t length = strlen(said);

	for (size_t step = 1; step <= length; step++) {
		struct job_spec spec = { .launcher = { (char *[]){ "srun" }, 1 } };
		struct launcher slurm;
		struct buffer tail = { 0 };

		launcher_begin(&slurm, &spec, "token", NULL);
		for (size_t at = 0; at < length; at += step) {
			buffer_add(&tail, said + at, strnlen(said + at, step));
			launcher_read_stderr(&slurm, &tail);
		}
		CHECK_NUMBER(launcher_finish(&slurm, W_EXITCODE(code, 0)), status);
		CHECK_TEXT(buffer_text(&tail), rest);
		buffer_free(&tail);
		launcher_free(&slurm);
	}
}

TEST(slurm_remark_may_come_anywhere)
{
	expect("one\ntwo" KILLED, 137, SIGKILL, "one\ntwo");
	expect("one\nt" KILLED "wo", 137, SIGKILL, "one\ntwo");
	expect(KILLED "one\ntwo", 137, SIGKILL, "one\ntwo");
	expect(EXITED(137) "one\n", 137, W_EXITCODE(137, 0), "one\n");
	expect(EXITED(3) "one\n", 3, W_EXITCODE(3, 0), "one\n");
}

TEST(slurm_other_errors_are_kept_and_are_no_signal)
{
	const char *said = "srun: error: no such partition\nmine: task 0: Killed\n";

	expect(said, 137, W_EXITCODE(137, 0), said);
}

TEST(slurm_remarks_of_an_srun_within_the_job_do_not_count)
{
	expect(KILLED EXITED(137), 137, W_EXITCODE(137, 0), "");
	expect(EXITED(137) KILLED, 137, W_EXITCODE(137, 0), "");
	expect(KILLED EXITED(1), 137, SIGKILL, "");
	expect(KILLED, 0, 0, "");
}
