liberrand_a_SOURCES += \
	src/keeper/check.c src/keeper/check.h \
	src/keeper/confine.c src/keeper/confine.h \
	src/keeper/confine_paths.c src/keeper/confine_paths.h \
	src/keeper/input.c src/keeper/input.h \
	src/keeper/keeper.c src/keeper/keeper.h \
	src/keeper/launch.c src/keeper/launch.h \
	src/keeper/launcher.c src/keeper/launcher.h \
	src/keeper/loop.c src/keeper/loop.h \
	src/keeper/monitor.c src/keeper/monitor.h \
	src/keeper/output.c src/keeper/output.h \
	src/keeper/pane.c src/keeper/pane.h \
	src/keeper/recover.c src/keeper/recover.h \
	src/keeper/results.c src/keeper/results.h \
	src/keeper/slurm.c src/keeper/slurm.h \
	src/keeper/verdict.c src/keeper/verdict.h \
	src/keeper/worktree.c src/keeper/worktree.h
