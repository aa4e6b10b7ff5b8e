// SPDX-License-Identifier: MIT
/* The entry points, which the host code finds by name. */
#include "cuda/device/compose.cuh"
#include "cuda/device/tile.cuh"

#define KERNEL(name, blocks) \
	extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, blocks) name(const launch job)

KERNEL(tile_any, 3)
{
	convert_tiles<path<ANY, ANY, ANY, ANY>>(job);
}

#define X(source, toned, in, in_sample, out, out_sample)                                 \
	KERNEL(TILE_KERNEL(source, toned, in, in_sample, out, out_sample), 4)            \
	{                                                                                \
		convert_tiles<path<SOURCE_##source, toned, STORAGE_NAMED(in, in_sample), \
				   STORAGE_NAMED(out, out_sample)>>(job);                \
	}
HOT_TILE_PATHS(X)
#undef X

KERNEL(compose_any, 3)
{
	compose_tile<false>(job);
}

KERNEL(compose_hot, 4)
{
	compose_tile<true>(job);
}
