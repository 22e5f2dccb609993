liberrand_a_SOURCES += \
	src/git/apply.c src/git/apply.h \
	src/git/checkout.c src/git/checkout.h \
	src/git/files.c src/git/files.h \
	src/git/include.c src/git/include.h \
	src/git/reflog.c src/git/reflog.h \
	src/git/repository.c src/git/repository.h \
	src/git/run.c src/git/run.h \
	src/git/scratch_index.c src/git/scratch_index.h \
	src/git/snapshot.c src/git/snapshot.h \
	src/git/submodule.c src/git/submodule.h \
	src/git/trust.c src/git/trust.h \
	src/git/work.c src/git/work.h \
	src/git/worktree.c src/git/worktree.h
