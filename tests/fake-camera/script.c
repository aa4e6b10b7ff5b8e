// SPDX-License-Identifier: MIT
#include "tests/fake-camera/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/program.h"

const char *fake_camera_directory(void)
{
	static const char *directory;

	if (!directory) {
		directory = temp_dir();
		setenv("FAKE_CAMERA_DIR", directory, 1);
	}
	return directory;
}

char *fake_camera_preload(void)
{
	fake_camera_directory();
	return preload_setting("tests/fake-camera/.libs/fake-camera.so");
}

static char *path_of(const char *node, const char *ending)
{
	return text_printf("%s/%s%s", fake_camera_directory(), node, ending);
}

static void append(const char *path, const char *text, const char *end)
{
	FILE *file = fopen(path, "ae");

	ck_assert_ptr_ne(file, NULL);
	fprintf(file, "%s%s", text, end);
	ck_assert_int_eq(fclose(file), 0);
}

char *fake_camera_plug(const char *node, const char *description)
{
	append(path_of(node, ".log"), "", "");
	append(path_of(node, ".new"), description, "\n");
	ck_assert_int_eq(rename(path_of(node, ".new"), path_of(node, "")), 0);
	return path_of(node, "");
}

void fake_camera_unplug(const char *node)
{
	ck_assert_int_eq(unlink(path_of(node, "")), 0);
}

void fake_camera_tell(const char *node, const char *lines)
{
	append(path_of(node, ""), lines, "\n");
}

char *fake_camera_log(const char *node)
{
	return read_file(path_of(node, ".log"), NULL);
}

int64_t fake_camera_control(const char *node, const char *name)
{
	const char *start = text_printf("\n%s=", name), *last = NULL;

	for (const char *at = fake_camera_log(node); (at = strstr(at, start)); at++)
		last = at;
	ck_assert_msg(last, "%s has no control %s", node, name);
	return strtoll(last + strlen(start), NULL, 10);
}
