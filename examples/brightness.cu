// SPDX-License-Identifier: MIT
/*
 * Prints the mean byte of ten frames, summed by a kernel that reads them where they lie.
 *
 *	nvcc brightness.cu $(pkg-config --cflags --libs camring) -o brightness
 *	./brightness front
 */
#include <camring.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

constexpr int FRAMES = 10;

static void check_camring(int err)
{
	if (err < 0) {
		fprintf(stderr, "%s\n", camring_last_error());
		exit(1);
	}
}

static void check_cuda(cudaError_t err)
{
	if (err != cudaSuccess) {
		fprintf(stderr, "%s\n", cudaGetErrorString(err));
		exit(1);
	}
}

/* The GPU does not cache mapped memory, so read each byte once, and 16 at a time. */
__global__ void add_bytes(const uint4 *vectors, size_t size, unsigned long long *total)
{
	size_t first = blockIdx.x * blockDim.x + threadIdx.x;
	unsigned long long sum = 0;

	for (size_t i = first; i < size / 16; i += gridDim.x * blockDim.x) {
		uint4 v = vectors[i];

		sum += __vsadu4(v.x, 0) + __vsadu4(v.y, 0) + __vsadu4(v.z, 0) + __vsadu4(v.w, 0);
	}
	if (first < size % 16)
		sum += reinterpret_cast<const uint8_t *>(vectors + size / 16)[first];
	atomicAdd(total, sum);
}

int main(int argc, char **argv)
{
	camring *ring;
	camring_frame seen[FRAMES];
	unsigned long long *totals, sums[FRAMES];
	cudaStream_t stream;

	check_camring(camring_open(argc > 1 ? argv[1] : "front", nullptr, &ring));
	check_cuda(cudaStreamCreate(&stream));
	check_cuda(cudaMalloc(&totals, sizeof(sums)));
	check_cuda(cudaMemsetAsync(totals, 0, sizeof(sums), stream));
	for (int i = 0; i < FRAMES; i++) {
		const camring_frame *frame;
		camring_cuda cuda;

		check_camring(camring_acquire(ring, 10000, &frame));
		check_camring(camring_frame_cuda(ring, frame, &cuda));
		seen[i] = *frame;
		add_bytes<<<64, 256, 0, stream>>>(static_cast<const uint4 *>(cuda.data),
						  frame->size, &totals[i]);
		check_cuda(cudaGetLastError());
		/* The kernel may not even have started, so camring_release() would be too soon. */
		check_camring(camring_release_after(ring, frame, stream));
	}
	check_cuda(cudaMemcpyAsync(sums, totals, sizeof(sums), cudaMemcpyDeviceToHost, stream));
	check_cuda(cudaStreamSynchronize(stream));
	for (int i = 0; i < FRAMES; i++)
		printf("frame %" PRIu64 ": mean %.1f\n", seen[i].sequence,
		       double(sums[i]) / seen[i].size);
	camring_close(ring);
}
