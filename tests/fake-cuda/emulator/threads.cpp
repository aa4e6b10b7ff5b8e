// SPDX-License-Identifier: MIT
/*
 * A block's threads, as coroutines. Each runs as far ahead of the others as its barriers allow,
 * from the first thread up in one launch and from the last down in the next, so that a missing
 * barrier gives a wrong picture.
 */
#include <algorithm>
#include <dlfcn.h>
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#include "emulator.h"
#include "intrinsics.h"

constexpr unsigned WARP = 32, STACK_BYTES = 128 << 10, MOST_SHARED_BYTES = 164 << 10;
constexpr uint8_t UNWRITTEN = 0xff; /* makes NaNs */

uint2 threadIdx, blockIdx, gridDim;
__shared__ uint4 dynamic_shared[MOST_SHARED_BYTES / sizeof(uint4)];

enum state { READY, AT_WARP_BARRIER, AT_BLOCK_BARRIER, DONE };

static struct thread {
	enum state state;
	bool vote, started;
	jmp_buf place;
	alignas(16) char stack[STACK_BYTES];
} threads[BLOCK_THREADS];

static jmp_buf scheduler;
static void (*kernel)(launch);
static const launch *argument;
static bool strayed;

static bool lies_in(const void *address, size_t size, const void *block, size_t block_size)
{
	return block && size <= block_size &&
	       (uintptr_t)address - (uintptr_t)block <= block_size - size;
}

/* A frame can end where its mapping does, so one byte more would stop a GPU. */
bool may_load(const void *address, size_t size)
{
	const plan_side &in = argument->plan.in;
	const plan_effects &effects = argument->plan.effects;

	for (int plane = 0; plane < in.planes; plane++)
		if (lies_in(address, size, argument->input.data[plane],
			    (size_t)side_row(&in, plane, in.height - 1) *
					    argument->input.stride[plane] +
				    side_bytes(&in, plane, in.width)))
			return true;
	for (const plan_sprite *sprite = effects.sprite; sprite < effects.sprite + effects.sprites;
	     sprite++)
		if (lies_in(address, size, sprite->pixels,
			    sizeof(uint32_t) * sprite->place.width * sprite->place.height))
			return true;
	strayed |= !lies_in(address, size, effects.palette, sizeof(uint32_t) * PALETTE_SIZE);
	return !strayed;
}

static void pause_as(enum state state)
{
	threads[threadIdx.x].state = state;
	if (!_setjmp(threads[threadIdx.x].place))
		_longjmp(scheduler, 1);
}

void __syncthreads()
{
	pause_as(AT_BLOCK_BARRIER);
}

void __syncwarp()
{
	pause_as(AT_WARP_BARRIER);
}

unsigned __ballot_sync(unsigned lanes, bool vote)
{
	unsigned votes = 0;

	threads[threadIdx.x].vote = vote;
	__syncwarp();
	for (unsigned lane = 0; lane < WARP; lane++)
		votes |= (unsigned)threads[threadIdx.x / WARP * WARP + lane].vote << lane;
	__syncwarp();
	return votes & lanes;
}

static void serve_blocks()
{
	for (;;) {
		kernel(*argument);
		pause_as(DONE);
	}
}

/* swapcontext() would make a system call each time, so contexts only start the threads. */
static void resume(unsigned index)
{
	static ucontext_t start;
	thread &thread = threads[threadIdx.x = index];

	if (_setjmp(scheduler))
		return;
	if (thread.started)
		_longjmp(thread.place, 1);
	thread.started = true;
	getcontext(&start);
	start.uc_stack = { thread.stack, 0, STACK_BYTES };
	makecontext(&start, serve_blocks, 0);
	setcontext(&start);
}

static bool any_is(enum state state, unsigned first, unsigned count)
{
	return std::any_of(threads + first, threads + first + count,
			   [=](const thread &thread) { return thread.state == state; });
}

/* Up to the block's next barrier. False if only some of its lanes reach one of the warp's. */
static bool run_warp(unsigned first, bool backwards)
{
	for (;;) {
		for (unsigned lane = 0; lane < WARP; lane++) {
			unsigned index = first + (backwards ? WARP - 1 - lane : lane);

			if (threads[index].state != DONE)
				resume(index);
		}
		if (!any_is(AT_WARP_BARRIER, first, WARP))
			return true;
		if (any_is(AT_BLOCK_BARRIER, first, WARP))
			return false;
	}
}

static const char *run_block(unsigned shared_bytes, bool backwards)
{
	uint8_t *shared = (uint8_t *)dynamic_shared;
	unsigned guarded = std::min(shared_bytes + 4096, MOST_SHARED_BYTES);

	memset(shared, UNWRITTEN, guarded);
	for (thread &thread : threads)
		thread.state = READY;
	do {
		for (unsigned first = 0; first < BLOCK_THREADS; first += WARP)
			if (!run_warp(backwards ? BLOCK_THREADS - WARP - first : first, backwards))
				return "a warp's threads wait at different barriers";
	} while (any_is(AT_BLOCK_BARRIER, 0, BLOCK_THREADS));
	return std::all_of(shared + shared_bytes, shared + guarded,
			   [](uint8_t byte) { return byte == UNWRITTEN; })
		       ? NULL
		       : "a block writes past its shared memory";
}

extern "C" __global__ const char *emulate(const grid *grid, const launch *launch)
{
	static bool backwards;
	const char *fault = NULL;

	if (!(kernel = (decltype(kernel))dlsym(RTLD_DEFAULT, grid->kernel)))
		return "there is no such kernel";
	if (grid->threads != BLOCK_THREADS || grid->shared_bytes > MOST_SHARED_BYTES)
		return "the block is too large or too small";
	argument = launch;
	strayed = false;
	backwards = !backwards;
	gridDim = { grid->columns, grid->rows };
	for (unsigned i = 0; !fault && i < grid->columns * grid->rows; i++) {
		blockIdx = { i % grid->columns, i / grid->columns };
		fault = run_block(grid->shared_bytes, backwards);
	}
	return strayed ? "a thread loads from outside its input, sprites and palette" : fault;
}
