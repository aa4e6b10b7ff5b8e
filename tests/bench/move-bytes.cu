// SPDX-License-Identifier: MIT
#include <algorithm>

constexpr int THREADS = 256, VECTORS_PER_THREAD = 4;

/* Every block takes an equal share of each side, so reads and writes stay mixed. */
__global__ void move_vectors(uint4 *to, unsigned written, const uint4 *from, unsigned read)
{
	unsigned read_share = (read + gridDim.x - 1) / gridDim.x;
	unsigned write_share = (written + gridDim.x - 1) / gridDim.x;
	uint4 mix = {};

#pragma unroll
	for (unsigned k = 0, i = threadIdx.x; k < VECTORS_PER_THREAD; k++, i += THREADS) {
		unsigned at = blockIdx.x * read_share + i;
		uint4 vector = i < read_share && at < read ? from[at] : uint4{};

		mix = { mix.x ^ vector.x, mix.y ^ vector.y, mix.z ^ vector.z, mix.w ^ vector.w };
	}
#pragma unroll
	for (unsigned k = 0, i = threadIdx.x; k < VECTORS_PER_THREAD; k++, i += THREADS) {
		unsigned at = blockIdx.x * write_share + i;

		if (i < write_share && at < written)
			to[at] = mix;
	}
	/* Without a use, the loads of a thread that stores nothing would be dropped. */
	if (mix.x == 1 && mix.y == 2 && mix.z == 3 && mix.w == 4)
		*to = mix;
}

extern "C" cudaError_t move_bytes(void *to, size_t written, const void *from, size_t read,
				  cudaStream_t stream)
{
	size_t block_bytes = THREADS * VECTORS_PER_THREAD * sizeof(uint4);
	unsigned blocks = (std::max(written, read) + block_bytes - 1) / block_bytes;

	move_vectors<<<blocks, THREADS, 0, stream>>>((uint4 *)to, written / sizeof(uint4),
						     (const uint4 *)from, read / sizeof(uint4));
	return cudaGetLastError();
}
