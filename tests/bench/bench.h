/* SPDX-License-Identifier: MIT */
/*
 * The benchmarks' harness. A race times one row of the table at one size, on one track: camring,
 * its peers and the physical limit take turns on the same buffers, and then their output is
 * checked.
 */
#pragma once

#include "engine.h"
#include "tests/kernels/reference/compare.h"

#define MAX_SLOTS 32
#define MAX_ENTRANTS 8

/* Each kind has its own targets. */
enum row_kind {
	ROW_YUV,      /* 8-bit YUV to 8-bit RGB or gray */
	ROW_BILINEAR, /* the plain demosaic */
	ROW_DEVELOP,  /* the quality demosaic and the raw pipeline; peers only demosaic */
	ROW_TENSOR,   /* letterboxed and normalised */
	ROW_OTHER,
	ROW_KINDS
};

struct row {
	enum row_kind kind;
	const char *input, *output; /* formats */
	const char *label;	    /* for @keys */
	const char *keys;	    /* of the output */
	const char *operation;	    /* what peers know it by, if not by its output */
	const char *camera;	    /* further keys of the input, or NULL */
	bool unproven;		    /* the reference has no formula for it */
};

/* The longest that camring should take, as a multiple of the fastest peer or else of the limit. */
struct target {
	double of_peer, of_limit;
};

struct race;

struct entrant {
	const char *name;
	enum role { ROLE_CAMRING, ROLE_PEER, ROLE_LIMIT } role;
	/* Converts the frame in @slot. False if that failed, with the reason in the race's error.
	 */
	bool (*run)(struct race *race, const struct entrant *entrant, int slot);
	const void *data;
	struct camring_pipeline *pipeline; /* camring's */
	struct target target;		   /* camring's */
	bool unchecked;			   /* a peer that does like work, with another result */
	double median_us;
};

struct track {
	const char *name;
	void *(*alloc)(size_t size);
	void (*free)(void *memory);
	void (*copy)(void *to, const void *from, size_t size);
	size_t rotated_bytes; /* use more slots, if need be, to cover this much memory */
	/* Adds the entrants. False as for an entrant's run. */
	bool (*enter)(struct race *race);
	/* Microseconds for a frame, or less than 0 on failure. NULL times one run by the clock. */
	double (*lap)(struct race *race, size_t entrant);
	void (*leave)(struct race *race); /* may be NULL */
};

struct race {
	const struct track *track;
	const struct row *row;
	struct recipe recipe;
	struct conversion conversion;
	struct camring_picture pictures[2]; /* by side, like the two below */
	struct frame *frames[2];
	void *buffers[2][MAX_SLOTS];
	int slots;
	size_t read_bytes;	  /* of the input, that the conversion cannot do without */
	struct ref_box letterbox; /* the part of the output that the picture fills */
	struct entrant entrants[MAX_ENTRANTS];
	size_t entrant_count;
	struct camring_error error;
};

/* rows.c: the main rows, or with @all every input, output and operation too. NULL past the last. */
const struct row *row_get(size_t index, bool all);

/* As ref_format_find(), with the two that the reference cannot convert. */
const struct ref_format *row_format(const char *name);

/* race.c */
void race_enter(struct race *race, struct entrant entrant);
bool race_enter_camring(struct race *race, const char *name, struct camring_engine *engine,
			struct target target);
struct camring_image race_image(const struct race *race, enum camring_side side, int slot);

/* Whether a peer's table row is for this race. Both may list several formats, between spaces. */
bool race_is(const struct race *race, const char *inputs, const char *outputs);

/* Needs the track, row and recipe. Takes about @budget_ms. False, with the error, on failure. */
bool race_run(struct race *race, int budget_ms);

/* For a peer: where each pixel of the output lies in the input, as two planes of floats. For
 * free(). */
float *race_map(const struct race *race);

/* check.c: what the entrant left in the output frame. False, with the race's error, if wrong. */
bool race_check(struct race *race, const struct entrant *entrant);

/* main.c. Each program defines bench_start(), which names its hardware and lists its tracks. */
const struct track *const *bench_start(void);
