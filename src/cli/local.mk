liberrand_a_SOURCES += \
	src/cli/ask.c src/cli/ask.h \
	src/cli/call.c src/cli/call.h \
	src/cli/cancelled.c src/cli/cancelled.h \
	src/cli/command.h \
	src/cli/log_printer.c src/cli/log_printer.h \
	src/cli/printer.c src/cli/printer.h \
	src/cli/progress_line.c src/cli/progress_line.h \
	src/cli/revision.c src/cli/revision.h \
	src/cli/run_hints.c src/cli/run_hints.h \
	src/cli/run_wait.c src/cli/run_wait.h \
	src/cli/stdin.c src/cli/stdin.h \
	src/cli/stdout.c src/cli/stdout.h \
	src/cli/terminals.c src/cli/terminals.h
