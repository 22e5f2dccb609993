liberrand_a_SOURCES += \
	src/job/ids.c src/job/ids.h \
	src/job/job.c src/job/job.h \
	src/job/notice.c src/job/notice.h \
	src/job/usage.c src/job/usage.h \
	src/job/words.c src/job/words.h
