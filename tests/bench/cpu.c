// SPDX-License-Identifier: MIT
/* One thread of each vector instruction set. The limit is memcpy() and memset() of the same bytes.
 */
#include <string.h>

#include "cpu-peers.h"

static struct {
	const char *name;
	double yuv_lead; /* the target, over the fastest peer */
	struct camring_engine *engine;
} instruction_sets[] = { { "avx512", 2 }, { "avx2", 1.2 }, { "neon", 1 }, { "portable", 1 } };

static void *page_alloc(size_t size)
{
	void *memory;

	/* swscale reads and writes a little past the last row. */
	return posix_memalign(&memory, 4096, size + 256) == 0 ? memory : NULL;
}

static void copy(void *to, const void *from, size_t size)
{
	memcpy(to, from, size);
}

/* Input beyond the output's size is copied over it again: it must be read, but needs no room. */
static bool run_yardstick(struct race *race, [[maybe_unused]] const struct entrant *entrant,
			  int slot)
{
	const uint8_t *from = race->buffers[CAMRING_INPUT][slot];
	uint8_t *to = race->buffers[CAMRING_OUTPUT][slot];
	size_t written = race->pictures[CAMRING_OUTPUT].size, both = MIN(written, race->read_bytes);
	size_t piece = MIN(both, 8192);

	memcpy(to, from, both);
	memset(to + both, 0x80, written - both);
	for (size_t at = both; at < race->read_bytes; at += piece)
		memcpy(to, from + at, MIN(piece, race->read_bytes - at));
	return true;
}

static bool enter(struct race *race)
{
	for (size_t i = 0; i < ARRAY_SIZE(instruction_sets); i++) {
		const double of_peer[ROW_KINDS] = {
			[ROW_YUV] = 1 / instruction_sets[i].yuv_lead,
			[ROW_BILINEAR] = 0.5,
			[ROW_DEVELOP] = 5,
			[ROW_TENSOR] = 1.0 / 3,
			[ROW_OTHER] = 1,
		};

		if (instruction_sets[i].engine &&
		    !race_enter_camring(race, instruction_sets[i].name, instruction_sets[i].engine,
					(struct target){ of_peer[race->row->kind] }))
			return false;
	}
#ifdef HAVE_LIBYUV
	libyuv_enter(race);
#endif
#ifdef HAVE_OPENCV
	opencv_enter(race);
#endif
#ifdef HAVE_SWSCALE
	swscale_enter(race);
#endif
	race_enter(race, (struct entrant){ "memcpy and memset", ROLE_LIMIT, run_yardstick });
	return true;
}

static void name_the_hardware(void)
{
	CAMRING_AUTO_FCLOSE FILE *info = fopen("/proc/cpuinfo", "re");
	char line[256];

	while (info && fgets(line, sizeof(line), info) && line[0] != '\n')
		if (strstr(line, "model name") || strstr(line, "cpu family") ||
		    strstr(line, "CPU part"))
			fputs(line, stdout);
#ifdef HAVE_LIBYUV
	printf("libyuv %d\n", libyuv_version());
#endif
#ifdef HAVE_OPENCV
	printf("OpenCV %s\n", opencv_version());
#endif
#ifdef HAVE_SWSCALE
	printf("swscale %s\n", swscale_release());
#endif
}

const struct track *const *bench_start(void)
{
	static const struct track cpu = { "cpu", page_alloc, free, copy, 0, enter };
	static const struct track *const tracks[] = { &cpu, NULL };
	bool found = false;

	/* The portable code is timed only where nothing else runs. */
	for (size_t i = 0; i < ARRAY_SIZE(instruction_sets) - found; i++)
		found |= engine_new_cpu(instruction_sets[i].name, 1, &instruction_sets[i].engine) ==
			 0;
	name_the_hardware();
	return tracks;
}
