# SPDX-License-Identifier: MIT
EXTRA_DIST += tests/fake-camera/README.md

fake_camera_sources = \
	tests/fake-camera/content.c \
	tests/fake-camera/controls.c \
	tests/fake-camera/description.c \
	tests/fake-camera/fake.h \
	tests/fake-camera/formats.c \
	tests/fake-camera/preload.c \
	tests/fake-camera/queue.c

# A test may link this, and have the cameras in its own process.
check_LTLIBRARIES += libfakecamera.la
libfakecamera_la_SOURCES = $(fake_camera_sources)
libfakecamera_la_LIBADD = -ldl -lm

# Without -rpath, libtool would make no shared object of it.
check_LTLIBRARIES += tests/fake-camera/fake-camera.la
tests_fake_camera_fake_camera_la_SOURCES = daemon/capture/bars.c daemon/image/jpeg-stream.c
tests_fake_camera_fake_camera_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_fake_camera_fake_camera_la_LIBADD = libfakecamera.la libcommon.la

check_LTLIBRARIES += libfakescript.la
libfakescript_la_SOURCES = tests/fake-camera/script.c tests/fake-camera/script.h
