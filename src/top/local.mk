liberrand_a_SOURCES += \
	src/top/dashboard.c src/top/dashboard.h \
	src/top/diff_page.c src/top/diff_page.h \
	src/top/footer.c src/top/footer.h \
	src/top/preview.c src/top/preview.h \
	src/top/screen.c src/top/screen.h \
	src/top/tree.c src/top/tree.h \
	src/top/wrap.c src/top/wrap.h
