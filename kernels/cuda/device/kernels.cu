// SPDX-License-Identifier: MIT
/* The entry points, which the host code finds by name. */
#include "cuda/device/tensor.cuh"

/* Of BLOCK_THREADS, on one SM. Turing holds fewer threads than the others. */
#if __CUDA_ARCH__ == 750
#define MOST_BLOCKS 4
#else
#define MOST_BLOCKS 6
#endif

#define KERNEL(name, blocks) \
	extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, blocks) name(const launch job)

KERNEL(tile_any, 3)
{
	convert_tiles<path<ANY, ANY, ANY, ANY>>(job);
}

#define X(source, shading, in, in_sample, out, out_sample)                                         \
	KERNEL(TILE_KERNEL(source, shading, in, in_sample, out, out_sample), 4)                    \
	{                                                                                          \
		convert_tiles<path<SOURCE_##source, SHADING_##shading,                             \
				   STORAGE_NAMED(in, in_sample), STORAGE_NAMED(out, out_sample)>>( \
			job);                                                                      \
	}
HOT_TILE_PATHS(X)
#undef X

KERNEL(compose_any, 3)
{
	compose_tile<style<ANY, ANY, true, 1>>(job);
}

#define X(walk, method, filters, batch, blocks)                                                \
	KERNEL(COMPOSE_KERNEL(walk, method, filters), MIN(blocks, MOST_BLOCKS))                \
	{                                                                                      \
		compose_tile<style<WALK_##walk, INTERPOLATION_##method, filters, batch>>(job); \
	}
HOT_COMPOSE_STYLES(X)
#undef X

KERNEL(tensor_from_quality, 3)
{
	compose_tensor(job);
}
