liberrand_a_SOURCES += \
	src/keeper/burial.c src/keeper/burial.h \
	src/keeper/feed.c src/keeper/feed.h \
	src/keeper/keeper.c src/keeper/keeper.h \
	src/keeper/launch.c src/keeper/launch.h \
	src/keeper/loop.c src/keeper/loop.h \
	src/keeper/monitor.c src/keeper/monitor.h \
	src/keeper/pane.c src/keeper/pane.h \
	src/keeper/sink.c src/keeper/sink.h \
	src/keeper/slurm.c src/keeper/slurm.h \
	src/keeper/verdict.c src/keeper/verdict.h
