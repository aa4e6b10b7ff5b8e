// SPDX-License-Identifier: MIT
#include "tests/support/support.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>

#include "common/cleanup.h"

struct kept {
	struct kept *next;
	void *memory;
};

static struct kept *volatile all_kept;
static thread_local uint64_t random_state = 1;

void *keep(void *memory)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct kept *kept = malloc(sizeof(*kept));

	if (!memory || !kept)
		abort();
	pthread_mutex_lock(&lock);
	*kept = (struct kept){ all_kept, memory };
	all_kept = kept;
	pthread_mutex_unlock(&lock);
	return memory;
}

char *text_printf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		abort();
	va_end(arguments);
	return keep(text);
}

void assert_contains_at(const char *file, int line, const char *text, const char *part)
{
	ck_assert_msg(strstr(text, part), "%s:%d: '%s' is not in:\n%.8000s", file, line, part,
		      text);
}

unsigned count_occurrences(const char *text, const char *part)
{
	unsigned count = 0;

	for (; (text = strstr(text, part)); text += strlen(part))
		count++;
	return count;
}

void sleep_ms(unsigned duration_ms)
{
	struct timespec left = { duration_ms / 1000, duration_ms % 1000 * NS_PER_MS };

	while (nanosleep(&left, &left) < 0 && errno == EINTR)
		;
}

void write_file(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "we");

	ck_assert_msg(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0,
		      "cannot write %s", path);
}

char *temp_file(const char *name, const char *text)
{
	char *path = text_printf("%s/%s", temp_dir(), name);

	write_file(path, text, strlen(text));
	return path;
}

char *read_file_if_there(const char *path, size_t *size)
{
	CAMRING_AUTO_FCLOSE FILE *file = fopen(path, "re");
	char *bytes, piece[16384];
	size_t total, length;

	if (!file)
		return NULL;

	FILE *memory = open_memstream(&bytes, &total);

	while ((length = fread(piece, 1, sizeof(piece), file)) > 0)
		fwrite(piece, 1, length, memory);
	fclose(memory);
	if (size)
		*size = total;
	return keep(bytes);
}

char *read_file(const char *path, size_t *size)
{
	char *bytes = read_file_if_there(path, size);

	ck_assert_msg(bytes, "cannot read %s", path);
	return bytes;
}

static char executable[PATH_MAX];

/* At once: in a chroot, the link leads nowhere after a test has taken a mount namespace. */
[[gnu::constructor]] static void find_executable(void)
{
	if (!realpath("/proc/self/exe", executable))
		abort();
}

static char *find_above_executable(const char *name)
{
	char *directory = text_printf("%s", executable);

	for (char *slash; (slash = strrchr(directory, '/'));) {
		*slash = '\0';

		char *path = text_printf("%s/%s", directory, name);

		if (access(path, F_OK) == 0)
			return path;
	}
	return NULL;
}

static char *find(const char *variable, const char *name)
{
	const char *root = getenv(variable);
	char *path = root ? realpath(text_printf("%s/%s", root, name), NULL) : NULL;

	path = path ? keep(path) : find_above_executable(name);
	ck_assert_msg(path, "cannot find %s: build it, or set $%s", name, variable);
	return path;
}

char *built_path(const char *name)
{
	return find("CAMRING_BUILD_DIR", name);
}

char *source_path(const char *name)
{
	return find("srcdir", name);
}

void random_seed(uint64_t seed)
{
	random_state = seed;
}

/* SplitMix64. */
uint64_t random_next(void)
{
	uint64_t mixed = random_state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return mixed ^ mixed >> 31;
}

uint32_t random_below(uint32_t bound)
{
	return (uint32_t)((random_next() >> 32) * bound >> 32);
}

void random_fill(void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = random_next();

		memcpy((char *)bytes + at, &word, MIN(sizeof(word), size - at));
	}
}

int64_t processor_time_ns(pid_t pid)
{
	clockid_t clock;

	ck_assert_int_eq(clock_getcpuclockid(pid, &clock), 0);
	return clock_ns(clock);
}
