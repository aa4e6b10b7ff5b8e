/* SPDX-License-Identifier: MIT */
/*
 * A test's hold on the fake libcuda.so.1, which needs neither a GPU nor nvcc.
 *
 * Its launches convert, with the portable CPU code. It is as strict as a real driver may be: work
 * is done only when someone waits for it, the CPU cannot touch device memory, and registered
 * memory has another address on the device.
 */
#pragma once

#include <stdint.h>

enum { FAKE_CUDA_SHM = 1, FAKE_CUDA_OTHER = 2 }; /* mappings of /dev/shm, and the rest */

/* In a file that $FAKE_CUDA_STATE names, so a test can use it while another process runs. */
struct fake_cuda {
	/* What the test sets. All zero is a healthy discrete GPU. */
	_Atomic int init_result, module_result; /* of cuInit and cuModuleLoadData */
	_Atomic int refused_registrations;	/* FAKE_CUDA_SHM, FAKE_CUDA_OTHER or both */
	_Atomic uint64_t failing_call;		/* fails when @calls reaches it */
	_Atomic bool sticky;			/* and so does all that follows in that process */
	_Atomic bool integrated;
	_Atomic bool little_shared_memory;
	_Atomic bool awaited_stream_leads; /* of two streams that run side by side until one awaits
					      the other */
	_Atomic unsigned kernel_us;
	_Atomic int uuid; /* another value is another GPU */

	/* What the driver counts. A test may zero them. */
	_Atomic uint64_t calls, launches, polls, copies;
	_Atomic uint64_t uploaded_bytes, downloaded_bytes;	  /* by copies */
	_Atomic uint64_t mapped_read_bytes, mapped_written_bytes; /* by kernels, in host memory */
	char failed[48];					  /* the name of @failing_call */

	/* What the latest process holds: context references, and all else that must be freed. */
	_Atomic int contexts, objects;
	char misuse[256]; /* the first leak, stray access or wrong argument; also on stderr */
};

/* A new, zeroed state, for the fake drivers that start from now on. */
struct fake_cuda *fake_cuda_new(void);

/* "LD_LIBRARY_PATH=...", for the environment of a program. */
char *fake_cuda_environment(void);

/* A new state, and the fake as this process's driver. Once in a test, before any use of CUDA. */
struct fake_cuda *fake_cuda_load(void);

/* No misuse, and nothing left held. */
void fake_cuda_assert_clean(const struct fake_cuda *fake);
